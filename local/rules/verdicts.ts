import type { Fate } from "../../core/policy/catch-up.js";
import { COALESCED, lostResult, missed, type Outcome } from "../../core/policy/outcomes.js";
import type { Reason, Run } from "../../core/resource/status.js";
import type { RunSummary } from "../../core/runner-contract.js";
import { truncate } from "../../core/text.js";
import { formatTime } from "../../core/time.js";
import type { Turn } from "./queue.js";
import { runIdOf } from "./run-id.js";
import type { StartedRun } from "./state.js";

export const NOT_IN_TIME = missed(
  "No scheduler started it in time: the machine may have been off, or too many runs were waiting.",
);

export const ABANDONED = lostResult(
  "The machine went down during the run, or what watched it was killed, so its result is not known. It is not run again.",
);

export const REQUEST_EXPIRED = missed("It could not start within its startingDeadlineSeconds.");

/** What can be seen of a run that the state has as running. */
export type Progress =
  | { is: "running" }
  | { is: "ended"; outcome: Outcome; endTime?: number }
  /** Someone outside the state, such as a run-job by hand, holds the job's lock. */
  | { is: "lockedOut"; holder: string }
  /** It has not begun, and never will. */
  | { is: "withdrawn" }
  | { is: "lost" };

/** Consecutive occurrences that did not start, for one cause. */
export interface Stretch {
  first: number;
  last: number;
  count: number;
  fate: Fate;
}

export function unstartedRun({ first, last, count, fate }: Stretch): Run {
  // The catch-up rule gives its own two fates without words.
  const outcome = [NOT_IN_TIME, COALESCED].find(({ reason }) => reason === fate.reason) ?? fate;
  const several = count > 1 && { count, firstScheduledTime: formatTime(first) };
  return { scheduledTime: formatTime(last), trigger: "Schedule", ...outcome, ...several };
}

/** What tells a run from the others, before it has ended. */
export function identityOf(id: string, turn: Turn): Omit<Run, "verdict"> & { jobName: string } {
  const { scheduledTime, trigger, by, payload } = turn;
  const hasOwnPayload = trigger === "Manual" ? payload !== undefined : undefined;
  return { scheduledTime: formatTime(scheduledTime), trigger, jobName: runIdOf(id, turn), by, hasOwnPayload };
}

export function endedRun(id: string, run: StartedRun, outcome: Outcome, endTime?: number): Run {
  return {
    ...identityOf(id, run),
    startTime: formatTime(run.startTime),
    endTime: endTime === undefined ? undefined : formatTime(endTime),
    ...outcome,
  };
}

export function outcomeOf(summary: Omit<RunSummary, "durationMs">): Outcome {
  const { exitCode, timedOut, stopped, outOfMemory, signal, error, leftovers } = summary;
  const failed = (reason: Reason, message: string): Outcome => ({ verdict: "Failed", reason, exitCode, message });
  // A job that is told to stop may well exit with 0.
  if (timedOut) return failed("Timeout", "The job ran for longer than its timeoutSeconds.");
  if (stopped) return failed("Evicted", "It was told to stop before it had ended.");
  if (exitCode === 0) {
    // Cron would have let them finish, so the work may not be done.
    const message = leftovers
      ? `What it left running was ended. To let that finish, have the job wait for it.`
      : undefined;
    return { verdict: "Succeeded", exitCode, message };
  }
  if (outOfMemory) return failed("OOMKilled", "The job ran out of memory.");
  if (error) return failed("ExitCode", truncate(error));
  return failed("ExitCode", signal ? `The job was ended by ${signal}.` : `The job exited with code ${exitCode}.`);
}
