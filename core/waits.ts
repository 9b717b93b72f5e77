// Why a job does not run, as the commands and the dashboard tell it.
import { groupBy } from "./group-by.js";
import { lockKeyOf } from "./job-options.js";
import { isObserved } from "./observing.js";
import { poolJobOf, poolViewOf, type PoolView } from "./pool-view.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import type { Condition, OpenRun, Wait } from "./resource/status.js";

export interface WaitingRun extends Wait, Pick<OpenRun, "jobName" | "scheduledTime"> {
  /** For a wait for a lock: the Jobs that hold it, if any is known. */
  heldBy?: string[];
  /** For a wait for a pool: its place in the line, from 1. */
  position?: number;
}

/** The API server gives an observed job the default too, where it means nothing. */
export function hasLock(job: ScheduledJob): boolean {
  return job.spec.lock && !isObserved(job);
}

function lockOf(job: ScheduledJob): string | undefined {
  const { metadata, spec } = job;
  return hasLock(job) ? `${metadata.namespace}/${lockKeyOf(metadata.name, spec)}` : undefined;
}

export function holdsLock({ admitted, bypassedGate, waiting }: OpenRun): boolean {
  return Boolean(admitted || bypassedGate) && waiting?.reason !== "Lock";
}

/** Each pool among the jobs, which may be of several namespaces. */
export function poolsAmong(jobs: ScheduledJob[]): { namespace: string; pool: PoolView }[] {
  const members = jobs.flatMap((job) =>
    job.spec.pool ? { namespace: job.metadata.namespace, name: job.spec.pool.name, job } : [],
  );
  return [...groupBy(members, ({ namespace, name }) => `${namespace}/${name}`).values()].map((group) => ({
    namespace: group[0].namespace,
    pool: poolViewOf(
      group[0].name,
      group.map(({ job }) => poolJobOf(job)),
    ),
  }));
}

/**
 * A status names only the lock or the pool, so that a handover costs its waiters no write. The holder is among `jobs`.
 * @param areAll Whether `jobs` has all of each namespace. Otherwise a place in a pool's line is not known.
 */
export function waitsAmong(jobs: ScheduledJob[], areAll = true): (job: ScheduledJob) => WaitingRun[] {
  const positions = new Map(
    poolsAmong(areAll ? jobs : []).flatMap(({ namespace, pool }) =>
      pool.line.map((jobName, index) => [`${namespace}/${jobName}`, index + 1]),
    ),
  );
  const holders = new Map<string | undefined, string[]>();
  for (const job of jobs.filter(lockOf)) {
    for (const { jobName } of job.status?.active?.filter(holdsLock) ?? []) {
      holders.set(lockOf(job), [...(holders.get(lockOf(job)) ?? []), jobName]);
    }
  }
  return (job) =>
    (job.status?.active ?? []).flatMap(({ jobName, scheduledTime, waiting }) => {
      const heldBy = waiting?.reason === "Lock" ? holders.get(lockOf(job)) : undefined;
      const position = positions.get(`${job.metadata.namespace}/${jobName}`);
      return waiting ? { jobName, scheduledTime, ...waiting, heldBy, position } : [];
    });
}

/** Only other jobs' statuses tell whom it waits for. */
export function isInLine({ waiting }: OpenRun): boolean {
  return waiting?.reason === "Lock" || waiting?.reason === "Pool";
}

export function hasRunInLine({ status }: ScheduledJob): boolean {
  return status?.active?.some(isInLine) ?? false;
}

export function whyNotReady({ status }: ScheduledJob): Pick<Condition, "reason" | "message"> | undefined {
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  return ready?.status === "False" ? { reason: ready.reason, message: ready.message } : undefined;
}
