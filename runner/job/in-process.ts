import { join } from "node:path";
import { messageOf } from "../../core/errors.js";
import { lockKeyOf, resourceNameOf } from "../../core/job-options.js";
import { LOCAL_ENVIRONMENT, resultCodeError } from "../../core/runner-contract.js";
import { Declined, execute, type RunInputs } from "../api/execute.js";
import type { JobRequest } from "../arguments.js";
import { takeFileLock } from "../file-lock.js";
import { runsInPod } from "../in-pod.js";
import type { LoadedJob } from "../jobs-file/check.js";
import { log } from "../log.js";
import { endedBy, EXIT_CODE, exitCodeFor, type Outcome } from "../outcome.js";
import { residentMemoryOf } from "../process-tree.js";
import { onSignals, STOP_SIGNALS, wasToldToStop } from "../signals.js";
import { unlessStranded } from "../stranded.js";
import { logRunStart } from "../supervise.js";
import { inputsOf } from "./inputs.js";
import type { JobProcesses } from "./processes.js";
import { stopGraceMs } from "./stopping.js";

/** In characters. Even with each one escaped, the summary fits a termination message. */
const REASON_LIMIT = 500;

export interface RunStart {
  job: string;
  runId: string;
  timeoutSeconds?: number;
}

/** Hears of a run. One that is refused ends without having started. */
export interface Reporter {
  started(start: RunStart): void;
  /** Returns the exit code. */
  ended(outcome: Outcome): number;
}

/** Runs the job in this process, which must exit afterwards: it keeps the lock until then. */
export async function runInProcess(
  loaded: LoadedJob,
  request: JobRequest,
  reporter: Reporter,
  processes: JobProcesses,
): Promise<number> {
  const { name, options } = loaded;
  // In a pod the kubelet has set them, and here a variable from the shell wins.
  for (const { name, value } of options.env ?? []) if (value !== undefined) process.env[name] ??= value;
  const inputs = inputsOf(loaded, request.payload);

  const isLockedForUs = runsInPod() || process.env[LOCAL_ENVIRONMENT.lockedJob] === resourceNameOf(name);
  if (options.lock !== false && !isLockedForUs) {
    const key = lockKeyOf(resourceNameOf(name), { lockName: options.lockName, tenant: inputs.tenant });
    const lock = takeFileLock(join(request.stateDirectory, "locks"), key, inputs.runId);
    if ("heldBy" in lock) return reporter.ended({ exitCode: 0, lockHeldBy: lock.heldBy });
    process.once("exit", lock.release);
  }

  const end = (outcome: Outcome): number => reporter.ended({ ...outcome, peakMemoryBytes: ownPeakMemory() });
  const stop = new AbortController();
  let outcome: Outcome | undefined = undefined;
  // The listeners before this one have ended the job's processes, and then released the lock.
  const onExitByJob = (code: number): void => {
    process.exitCode = end(
      outcome ?? { ...(declineIn(stop) ?? outcomeOfCode(Number(code))), stopped: wasToldToStop() },
    );
  };

  reporter.started({ job: name, runId: inputs.runId, timeoutSeconds: options.timeoutSeconds });
  // Logged here, so that it precedes the job's output, and a paused reader cannot hold up a parent that keeps the time.
  logRunStart({ job: name, runId: inputs.runId });
  process.once("exit", onExitByJob);
  outcome = await executeUntilStopped(loaded, inputs, stop);

  // The outcome stands, whatever the job's handlers do when they see its processes end.
  process.on("uncaughtException", (error) => log("warn", "An error followed the job's end", { error }));
  await processes.end();
  process.off("exit", onExitByJob);
  return end(outcome);
}

async function executeUntilStopped(
  { job, options }: LoadedJob,
  inputs: Omit<RunInputs, "signal">,
  stop: AbortController,
): Promise<Outcome> {
  let stopped: Outcome | undefined;
  const graceIsOver = new Promise<Outcome>((resolve) => {
    onSignals(STOP_SIGNALS, (signal) => {
      stopped ??= endedBy(signal);
      setTimeout(resolve, stopGraceMs(), stopped);
      stop.abort(new DOMException(`The run was stopped by ${signal}`, "AbortError"));
    });
  });
  // With a timeout to come, a job that waits for nothing but its signal is not stranded.
  if (options.timeoutSeconds !== undefined) setInterval(() => {}, 60_000);

  const execution = execute(
    job,
    { ...inputs, signal: stop.signal },
    ({ level, message, fields }) => log(level, message, fields, "job"),
    (declined) => stop.abort(declined),
  );
  const failure = (error: unknown, resultCode: number): Outcome => {
    const decline = declineIn(stop);
    if (decline && !(error instanceof Declined)) log("warn", "An error followed the job's skip()", { error });
    return decline ?? outcomeOfError(error, resultCode);
  };
  const ended = unlessStranded(execution).then(
    (result) =>
      "error" in result
        ? failure(result.error, result.resultCode)
        : (declineIn(stop) ?? outcomeOfCode(result.resultCode || Number(process.exitCode ?? 0))),
    (error) => failure(error, EXIT_CODE.failure),
  );
  const outcome = await Promise.race([ended, graceIsOver]);
  // A job that returns early because it was asked to has not done its work.
  return { ...(stopped ?? outcome), stopped: wasToldToStop() };
}

/** The first reason to abort stands, so a job cannot decline once it has been told to stop. */
function declineIn({ signal }: AbortController): Outcome | undefined {
  if (!(signal.reason instanceof Declined)) return undefined;
  const { message } = signal.reason;
  const kept = [...message.slice(0, 2 * REASON_LIMIT)].slice(0, REASON_LIMIT).join("");
  return { exitCode: 0, declined: kept === message ? message : `${kept}…` };
}

function outcomeOfCode(code: number): Outcome {
  return code === 0 ? { exitCode: 0 } : { exitCode: exitCodeFor(code), error: resultCodeError(code) };
}

function outcomeOfError(error: unknown, resultCode: number): Outcome {
  log("error", "The job failed", { error });
  return { exitCode: exitCodeFor(resultCode), error: messageOf(error) };
}

function ownPeakMemory(): number {
  return residentMemoryOf(process.pid)?.peakBytes ?? process.resourceUsage().maxRSS * 1024;
}
