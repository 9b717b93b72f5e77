// The order in which jobs get a free lock. Each works it out for itself, so no write tells a job its place.
import { endedAt } from "../../cronjob/jobs.js";
import { isAwaited, isObstacle } from "../../resource/runs.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { OpenRun } from "../../resource/status.js";
import { SECOND } from "../../time.js";
import { currentEra } from "../ledger/eras.js";
import { firstUnaccounted } from "../ledger/watermark.js";
import type { LockObservation } from "../observation.js";

/** How long a free lock or slot is left to a job that should go first. */
export const COURTESY = 10 * SECOND;

/** Lower goes first: manual runs and reruns, and then the job that last ran longest ago, so that none starves. */
export function rankOf({ metadata, status }: ScheduledJob, runs: Pick<OpenRun, "trigger">[]): string {
  return `${runs.some(isAwaited) ? 0 : 1} ${status?.ledger?.lastAdmitted ?? "0"} ${metadata.name}`;
}

/** The rank of a job that wants its lock. One that could not use it just now is passed over. */
function claimOf(scheduledJob: ScheduledJob, now: number): string | undefined {
  const { active = [], ledger } = scheduledJob.status ?? {};
  if (!ledger) return undefined;
  const isAble = ({ waiting }: OpenRun): boolean =>
    !waiting || !(isObstacle(waiting) || ["Paused", "Pool"].includes(waiting.reason));
  const waiting = active.filter(({ admitted, awaitsParents }) => !admitted && !awaitsParents);
  const able = waiting.filter(isAble);
  if (able.length > 0) return rankOf(scheduledJob, able);
  // The Jobs of one tick arrive a moment apart.
  const isDue = waiting.length === 0 && !currentEra(ledger)?.pause && firstUnaccounted(ledger, now) !== undefined;
  return isDue ? rankOf(scheduledJob, []) : undefined;
}

/** Those of a lock's jobs that want it, the next one first. */
export function lineOf(sharers: ScheduledJob[], now: number): ScheduledJob[] {
  return sharers
    .flatMap((scheduledJob) => {
      const rank = claimOf(scheduledJob, now);
      return rank === undefined ? [] : { scheduledJob, rank };
    })
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ scheduledJob }) => scheduledJob);
}

/** How many other jobs go before a run of this rank. */
export function countAhead({ peers }: LockObservation, rank: string, now: number): number {
  return peers.filter(({ scheduledJob }) => (claimOf(scheduledJob, now) ?? rank) < rank).length;
}

/** When a run that has wanted the lock since some time stops giving way. */
export function courtesyEndOf({ jobs }: LockObservation, wantedSince: number): number {
  return Math.max(wantedSince, ...jobs.map(endedAt).filter(Number.isFinite)) + COURTESY;
}
