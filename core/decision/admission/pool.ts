// A job's share of its pool just now. Each job works it out for itself, so a handover costs the other waiters no write.
import { releasedAt } from "../../cronjob/jobs.js";
import { createdAt } from "../../kubernetes.js";
import { rankInPool, sizeOf } from "../../policy/pool.js";
import type { Effects } from "../effects.js";
import type { PoolObservation } from "../observation.js";
import type { Situation } from "../situation.js";
import type { WaitingRun } from "./admit.js";
import { holdersOf, jobNameOf, namesOf, type Holders, type HoldersInput } from "./holders.js";
import { COURTESY } from "./line.js";
import { claimsOf } from "./pool-line.js";
import { freeSlotIn, slotsTakenIn, type Slot } from "./slots.js";

export type PoolInput = HoldersInput & Pick<Situation, "scheduledJob" | "spec" | "poolOf" | "watchingSince">;

export interface Share extends Effects {
  name: string;
  /** How many of the job's waiting runs may have a slot. */
  room: number;
  /** The slots that are taken, also by those runs. */
  taken: Slot[];
  /** The one to take next. */
  free: Slot;
  /** For the first in line: the holder that started last. The pool has stood still since. */
  lastAdmitted?: { holder: string; time: number };
}

export function shareOf(input: PoolInput, waiting: WaitingRun[]): Share | undefined {
  const { scheduledJob, spec, watchingSince, now } = input;
  if (!spec.pool) return undefined;
  const { name } = spec.pool;
  const pool = input.poolOf(name);
  const size = sizeOf([scheduledJob, ...pool.peers]);
  const taken = slotsTakenIn(pool);
  const running = holdersOfPool(input, pool);
  const own = taken.filter(({ job }) =>
    waiting.some((run) => run.state !== "queued" && run.jobUid === job?.metadata.uid),
  );
  // Two admitted runs that a smaller size has left one slot must not each wait for the other.
  const admitted = own.find(({ job }) =>
    waiting.some((run) => run.state === "admitted" && run.jobUid === job?.metadata.uid),
  );
  const others = taken.filter((slot) => !own.includes(slot) && slot.number < (admitted?.number ?? Infinity));
  const vacant = size - new Set([...namesOf(running), ...others.flatMap(({ job }) => job?.metadata.name ?? [])]).size;

  const places = waiting.flatMap(({ inLineSince }) => inLineSince ?? []).sort();
  const lessees = new Set(taken.map(({ job }) => job?.metadata.uid));
  const claims = pool.peers.flatMap((peer) => claimsOf(peer, lessees));
  const countAhead = (place = ""): number => {
    const rank = rankInPool(scheduledJob.metadata.name, place);
    return claims.filter((claim) => claim < rank).length;
  };
  // A rival that leaves a free slot unused, because its status cannot be written, is passed over after a while.
  const calmSince = Math.max(pool.changedAt, watchingSince, Date.parse(places[0] ?? "") || now);
  const passedOver = Math.max(0, Math.floor((now - calmSince) / COURTESY));
  const rivalsAhead = (place?: string): number => Math.max(0, countAhead(place) - passedOver);
  const inTurn = places.filter((place, index) => index < vacant && index + rivalsAhead(place) < vacant).length;
  const isGivingWay = inTurn < Math.min(vacant, places.length);
  return {
    name,
    room: Math.max(inTurn, Math.min(own.length, vacant)),
    taken,
    // The jobs ahead in the line take the free slots with lower numbers, so no two race for the same Lease.
    free: freeSlotIn(pool, taken, vacant > 0 ? rivalsAhead(places[0]) : 0),
    lastAdmitted: vacant <= 0 && countAhead(places[0]) === 0 ? lastAdmittedOf(running) : undefined,
    lookups: running.lookups,
    wakeTimes: [...running.wakeTimes, isGivingWay ? calmSince + (passedOver + 1) * COURTESY : Infinity],
  };
}

/** Unlike with a lock, the job's own Jobs count only by their label: one from before it joined the pool has no slot. */
function holdersOfPool(input: HoldersInput, { jobs, pods }: PoolObservation): Holders {
  return holdersOf({ ...input, jobs: [], pods: [] }, { peers: [], jobs, pods });
}

function lastAdmittedOf({ jobs, pods }: Holders): Share["lastAdmitted"] {
  const ofJobs = jobs.map((job) => ({ holder: job.metadata.name, time: releasedAt(job) }));
  // A pod may outlast its Job.
  const ofPods = pods.map((pod) => ({ holder: jobNameOf(pod), time: createdAt(pod) }));
  return (jobs.length > 0 ? ofJobs : ofPods).sort((a, b) => b.time - a.time)[0];
}
