// The line for a pool's slots: first come, first served.
import { alertsOf } from "../../policy/alerts.js";
import { rankInPool } from "../../policy/pool.js";
import { ownStatusOf, type ScheduledJob } from "../../resource/scheduled-job.js";
import type { OpenRun } from "../../resource/status.js";
import { formatTime, SECOND } from "../../time.js";
import type { Effects } from "../effects.js";
import type { Blocking } from "../report/overrun.js";
import type { Situation } from "../situation.js";
import type { Answer, WaitingRun } from "./admit.js";
import { isAutomatic } from "./drops.js";
import type { Share } from "./pool.js";

interface Answered {
  run: WaitingRun;
  answer: Answer;
}

/** Gives a run its place. An occurrence counts from when it was due: the Jobs of one tick arrive in any order. */
export function inLine(run: WaitingRun, now: number): WaitingRun {
  const arrival = run.trigger === "Schedule" ? (run.dueTime ?? run.scheduledTime) : formatTime(now);
  return run.inLineSince ? run : { ...run, inLineSince: arrival };
}

export function withPlacesKept(answered: Answered[]): Answered[] {
  return withEarliestUsed(withPlaceInherited(answered));
}

/** An occurrence that displaces one which waited for the pool takes its place, or a frequent job would starve. */
function withPlaceInherited(answered: Answered[]): Answered[] {
  const occurrences = answered.filter(({ run }) => run.inLineSince && isAutomatic(run));
  // With catch-up, it waits in the job's queue from the next tick until that has its Job.
  const wasInLine = ({ waiting }: WaitingRun): boolean => waiting?.reason === "Pool" || waiting?.reason === "Queue";
  const displaced = occurrences.filter(({ run, answer }) => answer.type === "drop" && wasInLine(run));
  const heir = occurrences.find(({ answer }) => answer.type !== "drop");
  if (!heir || displaced.length === 0) return answered;
  const [inLineSince] = [heir, ...displaced].map(({ run }) => run.inLineSince).sort();
  return answered.with(answered.indexOf(heir), { ...heir, run: { ...heir.run, inLineSince } });
}

/**
 * Say that a job's older run has the best place, and a newer one, such as a trigger, takes the slot which that earned.
 * The two then swap places. Otherwise the older run would keep its place, and win slot after slot for the newer ones.
 */
function withEarliestUsed(answered: Answered[]): Answered[] {
  const placeOf = ({ run }: Answered): string => run.inLineSince ?? "";
  const unadmitted = answered.filter(({ run }) => run.inLineSince && run.state !== "admitted");
  const isNext = ({ run, answer }: Answered): boolean =>
    run.state === "atGate" && (answer.type === "admit" || (answer.type === "wait" && answer.isNext === true));
  const winner = unadmitted.find(isNext);
  const [first] = unadmitted
    .filter((one) => one.answer.type === "wait" && !isNext(one))
    .sort((a, b) => placeOf(a).localeCompare(placeOf(b)));
  if (!winner || !first || placeOf(winner) <= placeOf(first)) return answered;
  const inPlaceOf = (one: Answered, { run: { inLineSince } }: Answered): Answered => ({
    ...one,
    run: { ...one.run, inLineSince },
  });
  return answered
    .with(answered.indexOf(winner), inPlaceOf(winner, first))
    .with(answered.indexOf(first), inPlaceOf(first, winner));
}

/** The ranks of a job's runs that wait for nothing but a slot. With a lock, it can use only one. */
export function claimsOf(scheduledJob: ScheduledJob, lessees: ReadonlySet<unknown> = new Set()): string[] {
  const { metadata, spec } = scheduledJob;
  const active = ownStatusOf(scheduledJob)?.active ?? [];
  const hasSlot = ({ jobUid }: OpenRun): boolean => lessees.has(jobUid);
  if (spec.lock && active.some(hasSlot)) return [];
  const ranks = active
    .filter((run) => run.waiting?.reason === "Pool" && !hasSlot(run))
    .map(({ inLineSince = "" }) => rankInPool(metadata.name, inLineSince))
    .sort();
  return spec.lock ? ranks.slice(0, 1) : ranks;
}

/** Those of a pool's jobs that wait for a slot, the next one first. */
export function poolLineOf(members: ScheduledJob[]): ScheduledJob[] {
  return members
    .flatMap((member) =>
      claimsOf(member)
        .slice(0, 1)
        .map((rank) => ({ member, rank })),
    )
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ member }) => member);
}

/** A long line is what a pool is for. Only a pool in which no run has started for a long time is warned of. */
export function findStandstill(
  { spec, now }: Pick<Situation, "spec" | "now">,
  { lastAdmitted }: Share,
  answered: Answered[],
): Effects & { blockings?: Blocking[] } {
  const waiter = answered.find(({ answer }) => answer.type === "wait" && answer.wait.reason === "Pool");
  if (!waiter || !lastAdmitted) return {};
  const time = Math.max(lastAdmitted.time, Date.parse(waiter.run.inLineSince ?? "") || now);
  const warnAt = time + alertsOf(spec).overrunAfterSeconds * SECOND;
  return now < warnAt ? { wakeTimes: [warnAt] } : { blockings: [{ holder: lastAdmitted.holder, time }] };
}
