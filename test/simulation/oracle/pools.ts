// No pool exceeds its size, no slot stands idle while a run waits, and slots go first come, first served.
import type { Json } from "../journal.js";
import { MINUTE, SECOND, timeOfDay } from "../time.js";
import { hasTimingChanged } from "./calendars.js";
import { IN_FLIGHT_MS, type Facts, type KubeJob, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate } from "./limits.js";
import { isScheduled, waveOf } from "./verdict-log.js";
import { isInherited } from "./waves.js";
import { REACTION_MS } from "./weather.js";

/** The slot of a deleted Job stays taken for a moment, in which its pod may still be made. */
const HANDOVER_MS = 2 * REACTION_MS;

/** A span for which the status said that a run waits for a slot. */
interface Wait {
  job: JobRecord;
  jobName: string;
  from: number;
  to: number;
}

export function* poolsHold(facts: Facts): Generator<Violation> {
  const kubeJobs = [...facts.kubeJobs.values()].filter((kubeJob) => poolOf(kubeJob) && !bypassedTheGate(kubeJob));
  yield* keepsItsSize(kubeJobs, facts);
  for (const wait of [...facts.jobs.values()].flatMap(waitsOf)) {
    const pool = firmPoolOf(wait.job, wait.from, wait.to);
    if (!pool) continue;
    yield* hasNoFreeSlot(wait, pool, facts);
    yield* isNotOvertaken(
      wait,
      kubeJobs.filter((kubeJob) => poolOf(kubeJob) === pool),
      facts,
    );
  }
}

function firmPoolOf(job: JobRecord, from: number, to: number): string | undefined {
  const names = new Set(job.specsDuring(from - IN_FLIGHT_MS, to).map(({ pool }) => pool?.name));
  return names.size === 1 ? [...names][0] : undefined;
}

/** A run that was let start while its job joined or left a pool may be of it or not, so nothing is asked of it. */
function poolOf({ job, releasedAt, wasGated }: KubeJob): string | undefined {
  return wasGated && releasedAt < Infinity ? firmPoolOf(job, releasedAt, releasedAt) : undefined;
}

/** The least and the most that the smallest size among the members may have been. */
function sizeDuring(pool: string, facts: Facts, from: number, to: number): { least: number; most: number } {
  const sizesOf = (job: JobRecord): number[] => {
    const sizes = job.specsDuring(from, to).map((spec) => (spec.pool?.name === pool ? spec.pool.size : Infinity));
    if (job.deletedAt < Infinity && facts.settledAfter(job.deletedAt) < from) return [Infinity];
    return job.statuses[0]?.time <= from && job.deletedAt > to ? sizes : [...sizes, Infinity];
  };
  const sizes = [...facts.everyJob.values()].map(sizesOf);
  return { least: Math.min(...sizes.flat()), most: Math.min(...sizes.map((own) => Math.max(...own))) };
}

/** A smaller size stops no run, so the size that counts is the one at the latest admission. */
function* keepsItsSize(kubeJobs: KubeJob[], facts: Facts): Generator<Violation> {
  for (const { from, kubeJob } of kubeJobs.flatMap(({ containers }) => containers)) {
    const pool = poolOf(kubeJob);
    const running = kubeJobs.filter(
      (other) =>
        poolOf(other) === pool && other.containers.some((container) => container.from <= from && from < container.to),
    );
    const sizeAt = ({ releasedAt, job }: KubeJob) => {
      const own = job.specsDuring(releasedAt - IN_FLIGHT_MS, releasedAt).map((spec) => spec.pool.size);
      return Math.min(Math.max(...own), sizeDuring(pool, facts, releasedAt - IN_FLIGHT_MS, releasedAt).most);
    };
    const last = running.toSorted((a, b) => a.releasedAt - b.releasedAt).at(-1);
    if (last && running.length > sizeAt(last))
      yield {
        kind: "pool: more runs than its size",
        detail: `[${running.map(({ name }) => name)}] at ${timeOfDay(from)}`,
      };
  }
}

function waitsOf(job: JobRecord): Wait[] {
  const waits: Wait[] = [];
  for (const [index, { time, status }] of job.statuses.entries()) {
    const to = job.statuses[index + 1]?.time ?? time + 60 * SECOND;
    for (const { jobName } of status.active.filter(({ waiting }) => waiting?.reason === "Pool")) {
      const known = waits.find((wait) => wait.jobName === jobName && wait.to === time);
      if (known) known.to = to;
      else waits.push({ job, jobName, from: time, to });
    }
  }
  return waits;
}

/** Each run that may have had a slot, from when it was let start until its Job and its pods had ended. */
function tenuresIn(pool: string, facts: Facts): { from: number; to: number }[] {
  return [...facts.kubeJobs.values()]
    .filter(({ job, createdAt, releasedAt }) =>
      job.specsDuring(createdAt - IN_FLIGHT_MS, releasedAt).some((spec) => spec.pool?.name === pool),
    )
    .map(({ job, name, releasedAt, endedAt, containers }) => ({
      from: Math.min(releasedAt, job.admittedAt.get(name) ?? Infinity),
      to: Math.max(endedAt, ...containers.map(({ to }) => to)),
    }));
}

function mayHaveBeenFull(pool: string, facts: Facts, from: number, to: number): boolean {
  const holders = tenuresIn(pool, facts).filter((tenure) => tenure.from <= to && tenure.to >= from);
  return holders.length >= sizeDuring(pool, facts, from, to).least;
}

/** The cause of PoolFull, and of Coalesced in a pool. */
export function wasPoolFull(job: JobRecord, facts: Facts, from: number, to: number): boolean {
  return job.specsDuring(from, to).some(({ pool }) => pool && mayHaveBeenFull(pool.name, facts, from, to));
}

function* hasNoFreeSlot({ jobName, from, to }: Wait, pool: string, facts: Facts): Generator<Violation> {
  const changes = [
    ...tenuresIn(pool, facts).map((tenure) => tenure.to + 1),
    ...facts.journal.all("step").map(({ time }) => time + SECOND),
  ];
  const idleFrom = [from, to - HANDOVER_MS - 1, ...changes].find((time) => {
    const end = time + HANDOVER_MS;
    return from <= time && end < to && facts.wasCalm(time, end) && !mayHaveBeenFull(pool, facts, time, end);
  });
  if (idleFrom)
    yield { kind: "pool: a run waited beside a free slot", detail: `${jobName} from ${timeOfDay(idleFrom)}` };
}

/** Of two runs that get a slot each at once, either may be the quicker. */
function* isNotOvertaken(wait: Wait, kubeJobs: KubeJob[], facts: Facts): Generator<Violation> {
  const rivals = kubeJobs.filter(({ job }) => job !== wait.job);
  const cameLater = ({ job, name, releasedAt }: KubeJob) =>
    placesOf(job, facts).get(name) > latestPlaceOf(wait, releasedAt) + SECOND;
  for (const { job, name, releasedAt } of rivals.filter(cameLater)) {
    const admittedAt = Math.min(releasedAt, job.admittedAt.get(name) ?? Infinity);
    // The slot that this one left for the waiter may go to a run that has just got its lock, and is ahead of both.
    const lostItsSlot = rivals
      .filter((other) => other.job !== job && Math.abs(other.releasedAt - releasedAt) < SECOND)
      .some((other) => hadJustGotItsLock(other) && !cameLater(other));
    // A waiter that is edited near a tick has its slot kept for a few seconds.
    const tick = Math.round(releasedAt / MINUTE) * MINUTE;
    const wasEdited =
      Math.abs(releasedAt - tick) <= 2 * REACTION_MS &&
      wait.job.keysDuring(releasedAt).some(Boolean) &&
      hasTimingChanged(wait.job, facts, tick - REACTION_MS, tick + REACTION_MS + SECOND);
    const startsBy = releasedAt + (wasEdited ? 3 : 1) * REACTION_MS;
    if (!lostItsSlot && startsBy < wait.to && facts.wasCalm(admittedAt, startsBy))
      yield { kind: "pool: a run was overtaken", detail: `${wait.jobName}, by ${name} at ${timeOfDay(releasedAt)}` };
  }
}

function hadJustGotItsLock({ job, name, releasedAt }: KubeJob): boolean {
  return job
    .statusesDuring(releasedAt - SECOND, releasedAt)
    .some(({ active }) => active.some(({ jobName, waiting }) => jobName === name && waiting?.reason === "Lock"));
}

/** It may have changed places with any later run of its own job that has gone before it. */
function latestPlaceOf({ job, jobName, from }: Wait, time: number): number {
  const arrivalOf = (name: string) => job.turnAt.get(waveOf(job.shownRuns.get(name))) ?? job.firstShownAt.get(name);
  const goneBefore = [...job.admittedAt].filter(([name, admittedAt]) => name !== jobName && admittedAt <= time);
  return Math.max(from, ...goneBefore.map(([name]) => Math.max(arrivalOf(name), job.firstShownAt.get(name))));
}

/**
 * By the name of its Job, the earliest place in line that a run can have had. An occurrence has the place of one that
 * it displaced, and a run that goes before another of its job changes places with it.
 */
function placesOf(job: JobRecord, facts: Facts): Map<string, number> {
  const places = new Map<string, number>();
  let waiting: Json[] = [];
  for (const { time, status } of job.statuses) {
    const open = status.active.filter(
      ({ jobName, awaitsParents }) => !awaitsParents && !(job.admittedAt.get(jobName) < time),
    );
    for (const run of open.filter(({ jobName }) => !places.has(jobName))) {
      const isTick = isScheduled(run) && !isInherited(run, job);
      places.set(
        run.jobName,
        isTick ? Date.parse(run.scheduledTime) : time - (facts.wasCalm(time, time) ? SECOND / 2 : IN_FLIGHT_MS),
      );
    }
    const earliestOf = (runs: Json[]) => Math.min(...runs.map(({ jobName }) => places.get(jobName)));
    const displaced = waiting.filter((run) => isScheduled(run) && !open.some(({ jobName }) => jobName === run.jobName));
    const heirs = open.filter((run) => run === open.find(isScheduled) || ["Manual", "Rerun"].includes(run.trigger));
    for (const heir of heirs) places.set(heir.jobName, earliestOf([heir, ...displaced]));

    waiting = open.filter(({ admitted }) => !admitted);
    for (const { jobName } of open.filter(({ admitted }) => admitted)) {
      const [own, first] = [places.get(jobName), waiting.find((run) => earliestOf([run]) === earliestOf(waiting))];
      if (first && earliestOf(waiting) < own) places.set(jobName, earliestOf(waiting)).set(first.jobName, own);
    }
  }
  return places;
}
