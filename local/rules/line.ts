// The order in which waiting runs start, and the run that keeps one from starting.
import { isAwaited } from "../../core/resource/runs.js";
import type { LocalJob } from "./job.js";
import { nextOccurrenceOf, requestsOf } from "./queue.js";
import { recordOf, type JobRecord, type StartedRun, type State, type Turn } from "./state.js";

/** A job that has a record. */
export interface KnownJob {
  job: LocalJob;
  record: JobRecord;
}

export function knownAmong(jobs: LocalJob[], state: State): KnownJob[] {
  return jobs.flatMap((job) => {
    const record = recordOf(state, job.id);
    return record ? { job, record } : [];
  });
}

/**
 * Every run that a user has asked for, and then the oldest occurrence of each job that is not paused. One that has had a
 * run stopped for its sake comes before them all.
 */
export function lineOf(
  known: KnownJob[],
  isDisabled: (job: LocalJob) => boolean,
  now: number,
): (KnownJob & { turn: Turn })[] {
  const longestFirst = known.toSorted((a, b) => a.record.queuedAt - b.record.queuedAt);
  const asked = longestFirst.flatMap(({ job, record }) => requestsOf(record).map((turn) => ({ job, record, turn })));
  const scheduled = longestFirst.flatMap(({ job, record }) => {
    const turn = nextOccurrenceOf(job, record, now);
    return turn && !job.options.suspend && !isDisabled(job) ? { job, record, turn } : [];
  });
  return [...asked, ...scheduled].sort((a, b) => Number(b.turn.isReplacing ?? 0) - Number(a.turn.isReplacing ?? 0));
}

export function blockerOf(
  job: LocalJob,
  turn: Turn,
  known: KnownJob[],
): { job: LocalJob; run: StartedRun } | undefined {
  const takesTurns = job.options.catchUp === "All" && !isAwaited(turn);
  const blocks = (other: LocalJob): boolean =>
    job.lockKey === undefined ? takesTurns && other === job : other.lockKey === job.lockKey;
  const holder = known.find((other) => other.record.running.length > 0 && blocks(other.job));
  return holder && { job: holder.job, run: holder.record.running[0]! };
}
