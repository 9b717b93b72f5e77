import { join } from "node:path";
import { messageOf } from "../../core/errors.js";
import { lockKeyOf, resourceNameOf } from "../../core/job-options.js";
import { LOCAL_ENVIRONMENT } from "../../core/runner-contract.js";
import { execute, type RunInputs } from "../api/execute.js";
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

export interface RunStart {
  job: string;
  runId: string;
  timeoutSeconds?: number;
}

/** Hears of a run. One that is declined ends without having started. */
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
  let outcome: Outcome | undefined = undefined;
  // The listeners before this one have ended the job's processes, and then released the lock.
  const onExitByJob = (code: number): void => {
    process.exitCode = end(outcome ?? { ...outcomeOfCode(Number(code)), stopped: wasToldToStop() });
  };

  reporter.started({ job: name, runId: inputs.runId, timeoutSeconds: options.timeoutSeconds });
  // Logged here, so that it precedes the job's output, and a paused reader cannot hold up a parent that keeps the time.
  logRunStart({ job: name, runId: inputs.runId });
  process.once("exit", onExitByJob);
  outcome = await executeUntilStopped(loaded, inputs);

  // The outcome stands, whatever the job's handlers do when they see its processes end.
  process.on("uncaughtException", (error) => log("warn", "An error followed the job's end", { error }));
  await processes.end();
  process.off("exit", onExitByJob);
  return end(outcome);
}

async function executeUntilStopped({ job, options }: LoadedJob, inputs: Omit<RunInputs, "signal">): Promise<Outcome> {
  const stop = new AbortController();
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

  const execution = execute(job, { ...inputs, signal: stop.signal }, ({ level, message, fields }) =>
    log(level, message, fields, "job"),
  );
  const ended = unlessStranded(execution).then(
    (result) =>
      "error" in result
        ? outcomeOfError(result.error, result.resultCode)
        : outcomeOfCode(result.resultCode || Number(process.exitCode ?? 0)),
    (error) => outcomeOfError(error, EXIT_CODE.failure),
  );
  const outcome = await Promise.race([ended, graceIsOver]);
  // A job that returns early because it was asked to has not done its work.
  return { ...(stopped ?? outcome), stopped: wasToldToStop() };
}

function outcomeOfCode(code: number): Outcome {
  return code === 0 ? { exitCode: 0 } : { exitCode: exitCodeFor(code), error: `The job's result code is ${code}` };
}

function outcomeOfError(error: unknown, resultCode: number): Outcome {
  log("error", "The job failed", { error });
  return { exitCode: exitCodeFor(resultCode), error: messageOf(error) };
}

function ownPeakMemory(): number {
  return residentMemoryOf(process.pid)?.peakBytes ?? process.resourceUsage().maxRSS * 1024;
}
