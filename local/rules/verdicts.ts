import { declineOf } from "../../core/policy/declined.js";
import { COALESCED, lostResult, missed, replaced, stopped, type Outcome } from "../../core/policy/outcomes.js";
import type { Reason, Run } from "../../core/resource/status.js";
import type { RunSummary } from "../../core/runner-contract.js";
import { truncate } from "../../core/text.js";
import { formatTime } from "../../core/time.js";
import { runIdOf } from "./run-id.js";
import type { Details, StartedRun, Turn } from "./state.js";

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
  /** Its last times: one more than any job could catch up, or all. */
  newest: number[];
  count: number;
  fate: Outcome;
  /** Only of a single one. */
  movedFrom?: number;
}

export function stretchOf({ scheduledTime, movedFrom }: Details, fate: Outcome): Stretch {
  return { first: scheduledTime, newest: [scheduledTime], count: 1, fate, movedFrom };
}

export function unstartedRun({ first, newest, count, fate, movedFrom }: Stretch): Run {
  // The catch-up rule gives its own two fates without words.
  const outcome = { ...[NOT_IN_TIME, COALESCED].find(({ reason }) => reason === fate.reason), ...fate };
  const several = count > 1 && { count, firstScheduledTime: formatTime(first) };
  return {
    scheduledTime: formatTime(newest.at(-1)!),
    trigger: "Schedule",
    ...outcome,
    ...several,
    ...moved(movedFrom),
  };
}

/** A verdict for each occurrence that a child could still run for, and one for all before those. */
export function partsOf(stretch: Stretch): Run[] {
  const { newest, count } = stretch;
  const oldest = { ...stretch, newest: newest.slice(0, 1), count: count - newest.length + 1 };
  return [oldest, ...newest.slice(1).map((scheduledTime) => stretchOf({ scheduledTime }, stretch.fate))].map(
    unstartedRun,
  );
}

/** What tells a run from the others, before it has ended. */
export function identityOf(id: string, turn: Turn): Omit<Run, "verdict"> & { jobName: string } {
  const { scheduledTime, trigger, by, payload, origin, movedFrom } = turn;
  const hasOwnPayload = trigger === "Manual" ? payload !== undefined : undefined;
  const jobName = runIdOf(id, turn);
  return { scheduledTime: formatTime(scheduledTime), trigger, jobName, by, hasOwnPayload, origin, ...moved(movedFrom) };
}

function moved(from: number | undefined): Pick<Run, "movedFrom"> {
  return from === undefined ? {} : { movedFrom: formatTime(from) };
}

export function endedRun(id: string, run: StartedRun, outcome: Outcome, endTime?: number): Run {
  return {
    ...identityOf(id, run),
    startTime: formatTime(run.startTime),
    endTime: endTime === undefined ? undefined : formatTime(endTime),
    ...outcome,
  };
}

/** Who has asked that a run stop, or else the occurrence that replaces it. */
export interface StopRequest {
  by?: string;
  replacedBy?: number;
}

export function outcomeOfStop({ by, replacedBy }: StopRequest, hasStarted: boolean): Outcome {
  return replacedBy === undefined ? stopped(by, hasStarted) : replaced(formatTime(replacedBy));
}

export function outcomeOf(summary: Omit<RunSummary, "durationMs">, skipExitCodes?: number[]): Outcome {
  const { exitCode, timedOut, stopped, outOfMemory, signal, error, leftovers } = summary;
  const failed = (reason: Reason, message: string): Outcome => ({ verdict: "Failed", reason, exitCode, message });
  // A job that is told to stop may well exit with 0.
  if (timedOut) return failed("Timeout", "The job ran for longer than its timeoutSeconds.");
  if (stopped) return failed("Evicted", "It was told to stop before it had ended.");
  const declined = declineOf(summary, skipExitCodes);
  if (declined) return declined;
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
