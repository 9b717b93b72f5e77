import type { Fate } from "../catch-up.js";
import { RUN_HISTORY_LIMIT, type Reason, type Run } from "../resource/status.js";
import type { RunSummary } from "../runner-contract.js";
import { truncate } from "../text.js";
import { formatTime } from "../time.js";
import type { StartedRun } from "./state.js";

export type Ending = Fate & Pick<Run, "message" | "exitCode">;

const WHY_NOT_STARTED: Partial<Record<Reason, string>> = {
  DeadlinePassed: "No scheduler started it in time: the machine may have been off, or too many runs were waiting.",
  Coalesced: "It merged with a later occurrence.",
  LockHeld: "Another run held the lock.",
  Suspended: "The job is suspended.",
  SchedulingDisabled: "Scheduling was disabled.",
};

export const skipped = (reason: Reason): Fate => ({ verdict: "Skipped", reason });

export const ABANDONED: Ending = {
  verdict: "Failed",
  reason: "Evicted",
  message: "The scheduler was killed during the run, so its result is not known. It is not run again.",
};

/** @param count How many consecutive occurrences, up to this one, share the fate. */
export function unstartedRun(time: number, fate: Fate, count = 1): Run {
  const message = fate.reason && WHY_NOT_STARTED[fate.reason];
  return { scheduledTime: formatTime(time), trigger: "Schedule", ...fate, message, ...(count > 1 && { count }) };
}

export function endedRun({ scheduledTime, trigger, startTime }: StartedRun, ending: Ending, endTime?: number): Run {
  return {
    scheduledTime: formatTime(scheduledTime),
    trigger,
    startTime: formatTime(startTime),
    endTime: endTime === undefined ? undefined : formatTime(endTime),
    ...ending,
  };
}

export function endingOf({ exitCode, timedOut, outOfMemory, signal, error }: Omit<RunSummary, "durationMs">): Ending {
  if (exitCode === 0) return { verdict: "Succeeded", exitCode };
  const failed = (reason: Reason, message: string): Ending => ({ verdict: "Failed", reason, exitCode, message });
  if (timedOut) return failed("Timeout", "The job ran for longer than its timeoutSeconds.");
  if (outOfMemory) return failed("OOMKilled", "The job ran out of memory.");
  if (error) return failed("ExitCode", truncate(error));
  return failed("ExitCode", signal ? `The job was ended by ${signal}.` : `The job exited with code ${exitCode}.`);
}

/** Consecutive skips or misses for one reason fold into one entry. */
export function addToHistory(history: Run[], run: Run): Run[] {
  const later = history.filter(({ scheduledTime }) => scheduledTime > run.scheduledTime);
  const earlier = history.slice(later.length);
  const [previous] = earlier;
  const folds = previous && !run.startTime && !previous.startTime && previous.reason === run.reason;
  const rest = folds ? earlier.with(0, { ...run, count: (previous.count ?? 1) + (run.count ?? 1) }) : [run, ...earlier];
  return [...later, ...rest].slice(0, RUN_HISTORY_LIMIT);
}
