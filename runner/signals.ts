export const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;

/**
 * Ends run-job and its work at once. SIGKILL could fall between a command's start and its guard's, and leave the command
 * running. Like it, this signal ends a process that does not listen for it.
 */
export const ABORT_SIGNAL = "SIGVTALRM";

let hasStopSignalCome = false;

/** Whether a stop signal has come while `onSignals` listened for it. */
export function wasToldToStop(): boolean {
  return hasStopSignalCome;
}

function noteStopSignal(): void {
  hasStopSignalCome = true;
}

/** Handles the signals until the returned function is called. PID 1 gets no signal that it does not handle. */
export function onSignals(signals: readonly NodeJS.Signals[], handle: (signal: NodeJS.Signals) => void): () => void {
  const stopSignals = STOP_SIGNALS.filter((signal) => signals.includes(signal));
  // First in line, since a job's own handler may exit at once.
  for (const signal of stopSignals) process.prependListener(signal, noteStopSignal);
  for (const signal of signals) process.on(signal, handle);
  return () => {
    for (const signal of stopSignals) process.off(signal, noteStopSignal);
    for (const signal of signals) process.off(signal, handle);
  };
}
