/** As PID 1, a process ignores a signal that has no handler. So call this before loading the rest. */
export function listenForStop(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop.abort(new Error(signal)));
  return stop.signal;
}
