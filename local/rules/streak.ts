import { newestCounted, type Streak } from "../../core/policy/alerts.js";
import { isFailure } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import type { JobRecord } from "./state.js";

/** The history stands in for what an earlier release did not store, and for times from when the clock was ahead. */
export function streakOf({ streak = {}, runs }: Pick<JobRecord, "streak" | "runs">, now: number): Streak {
  const unlessAhead = (time?: string): string | undefined => (Date.parse(time ?? "") <= now ? time : undefined);
  const past = runs.filter(({ scheduledTime }) => unlessAhead(scheduledTime));
  const countedUpTo = unlessAhead(streak.countedUpTo);
  if (countedUpTo && streak.lastSuccessTime === unlessAhead(streak.lastSuccessTime)) return streak;
  return {
    ...streak,
    consecutiveFailures: streak.consecutiveFailures ?? failuresInARow(past),
    countedUpTo: countedUpTo ?? newestCounted(past),
    lastFailure: streak.lastFailure ?? past.find(isFailure),
    lastSuccessTime:
      unlessAhead(streak.lastSuccessTime) ?? past.find(({ verdict }) => verdict === "Succeeded")?.endTime,
  };
}

function failuresInARow(newestFirst: Run[]): number {
  const success = newestFirst.findIndex(({ verdict }) => verdict === "Succeeded");
  const since = success < 0 ? newestFirst : newestFirst.slice(0, success);
  return since.filter(isFailure).reduce((sum, { count = 1 }) => sum + count, 0);
}
