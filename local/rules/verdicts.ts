import type { Fate } from "../../core/policy/catch-up.js";
import { COALESCED, lostResult, missed, type Outcome } from "../../core/policy/outcomes.js";
import type { Reason, Run } from "../../core/resource/status.js";
import type { RunSummary } from "../../core/runner-contract.js";
import { truncate } from "../../core/text.js";
import { formatTime } from "../../core/time.js";
import type { StartedRun } from "./state.js";

export const NOT_IN_TIME = missed(
  "No scheduler started it in time: the machine may have been off, or too many runs were waiting.",
);

export const ABANDONED = lostResult(
  "The scheduler was killed during the run, so its result is not known. It is not run again.",
);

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

export function endedRun({ scheduledTime, trigger, startTime }: StartedRun, outcome: Outcome, endTime?: number): Run {
  return {
    scheduledTime: formatTime(scheduledTime),
    trigger,
    startTime: formatTime(startTime),
    endTime: endTime === undefined ? undefined : formatTime(endTime),
    ...outcome,
  };
}

export function outcomeOf({ exitCode, timedOut, outOfMemory, signal, error }: Omit<RunSummary, "durationMs">): Outcome {
  if (exitCode === 0) return { verdict: "Succeeded", exitCode };
  const failed = (reason: Reason, message: string): Outcome => ({ verdict: "Failed", reason, exitCode, message });
  if (timedOut) return failed("Timeout", "The job ran for longer than its timeoutSeconds.");
  if (outOfMemory) return failed("OOMKilled", "The job ran out of memory.");
  if (error) return failed("ExitCode", truncate(error));
  return failed("ExitCode", signal ? `The job was ended by ${signal}.` : `The job exited with code ${exitCode}.`);
}
