import { once } from "node:events";
import { InputError } from "../../core/errors.js";
import { timerDelayOf } from "../../core/time.js";
import { HELPER_FLAG, type JobRequest } from "../arguments.js";
import { guardGroup } from "../guard.js";
import { endWithParent, startHelper, tellParent } from "../jobs-file/helper-process.js";
import { endedBy, EXIT_CODE, refusal, type Exit, type Outcome } from "../outcome.js";
import { watchPeakMemory } from "../peak-memory.js";
import { ProcessGroup } from "../process-group.js";
import { onSignals, STOP_SIGNALS } from "../signals.js";
import { findJob } from "./find.js";
import { runInProcess, type Reporter, type RunStart } from "./in-process.js";
import { JobProcesses } from "./processes.js";
import { stopGraceMs } from "./stopping.js";

/** After its grace, a child that still answers ends the run itself. */
const KILL_MARGIN_MS = 500;

type Report = { runStarted?: RunStart; runEnded?: Outcome };

/** Runs the job in a child process, which holds the lock. This one keeps the time, and stops it by force if need be. */
export async function runInChild(request: JobRequest, reporter: Reporter): Promise<number> {
  const child = startHelper(__filename, request.jobsFile, [HELPER_FLAG.execute, JSON.stringify(request)], "inherit");
  await once(child, "spawn");
  const dismissGuard = guardGroup(child.pid!);
  const timers: NodeJS.Timeout[] = [];
  let reported: Outcome | undefined;
  let stopped: Outcome | undefined;

  function stop(signal: NodeJS.Signals, outcome: Outcome): void {
    if (!reported) stopped ??= outcome;
    if (child.kill(signal)) timers.push(setTimeout(() => child.kill("SIGKILL"), stopGraceMs() + KILL_MARGIN_MS));
  }

  function stopAfter(seconds: number): void {
    const outcome: Outcome = { exitCode: EXIT_CODE.timedOut, timedOut: true, error: `Timed out after ${seconds} s` };
    timers.push(setTimeout(stop, timerDelayOf(seconds), "SIGTERM", outcome));
  }

  onSignals(STOP_SIGNALS, (signal) => stop(signal, { ...endedBy(signal), stopped: true }));
  child.on("message", (report: Report | null) => {
    reported ??= report?.runEnded;
    if (!report?.runStarted) return;
    reporter.started(report.runStarted);
    if (report.runStarted.timeoutSeconds) stopAfter(report.runStarted.timeoutSeconds);
  });

  const memory = watchPeakMemory(child.pid!);
  const exit = (await once(child, "close")) as Exit;
  timers.forEach(clearTimeout);
  const peakMemoryBytes = Math.max(memory.stop() ?? 0, reported?.peakMemoryBytes ?? 0) || undefined;
  // A child that was killed has lost the lock, so its processes get no time in which to meet the next run's.
  await new ProcessGroup(child.pid!).clear(reported ? "SIGTERM" : "SIGKILL");
  await dismissGuard();
  return reporter.ended({ ...(stopped ?? reported ?? unreportedOutcome(exit)), peakMemoryBytes });
}

function unreportedOutcome([code, signal]: Exit): Outcome {
  const error = `the job's process ended unexpectedly (${signal ?? `exit code ${code}`})`;
  return { ...(signal === null ? { exitCode: code || EXIT_CODE.failure } : endedBy(signal)), error };
}

/** The other end of `runInChild`. */
export async function executeForParent(request: JobRequest): Promise<number> {
  endWithParent();
  const reporter: Reporter = {
    started: (start) => void tellParent({ runStarted: start } satisfies Report),
    ended(outcome) {
      // This may be the process's last act, and only a short message is sure to be written at once.
      void tellParent({ runEnded: { ...outcome, error: outcome.error?.slice(0, 2000) } } satisfies Report);
      return outcome.exitCode;
    },
  };
  const processes = new JobProcesses();
  try {
    return await runInProcess(await findJob(request), request, reporter, processes);
  } catch (error) {
    if (error instanceof InputError) return reporter.ended(refusal(error));
    throw error;
  }
}
