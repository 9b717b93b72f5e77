// whenLocked: Replace. An occurrence stops the job's own older run, and waits for the lock until its pods have stopped.
import { transition, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import type { WaitingRun } from "./admit.js";

/** @param holders The names of the Jobs that hold the lock. */
export function isReplacing(
  { spec, jobs }: Pick<Situation, "spec" | "jobs">,
  run: WaitingRun,
  holders: string[],
  runs: RunState[],
): boolean {
  if (spec.whenLocked !== "Replace" || run.trigger !== "Schedule" || holders.length === 0) return false;
  // Having cost the older run its work, it is not skipped for another job that gets the lock first.
  if (run.waiting?.reason === "Replacing") return true;
  const isOwn = (holder: string): boolean => jobs.some(({ metadata }) => metadata.name === holder);
  const isNewer = (holder: string): boolean =>
    runs.some((other) => other.state !== "ended" && other.jobName === holder && !isOlder(other, run));
  return holders.every((holder) => isOwn(holder) && !isNewer(holder));
}

export function stopOlderRuns(runs: RunState[], successor: WaitingRun, now: number): RunState[] {
  const stop = { type: "stop", replacedBy: successor.scheduledTime, now } as const;
  return runs.map((run) =>
    (run.state === "started" || run.state === "admitted") && isOlder(run, successor) ? transition(run, stop) : run,
  );
}

function isOlder(run: RunState, than: RunState): boolean {
  return run.scheduledTime < than.scheduledTime;
}
