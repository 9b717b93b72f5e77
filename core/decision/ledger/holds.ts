import { endedAt, isAtGate, releasedAt, tickOf } from "../../cronjob/jobs.js";
import { lockIdOn } from "../../cronjob/labels.js";
import { isManagedCronJob } from "../../cronjob/managed.js";
import { createdAt, isOwnedBy, type Job } from "../../kubernetes.js";
import { lastFiredBy, lastScheduled } from "../cronjob/ticks.js";
import type { Situation } from "../situation.js";

/** The time for which one of the CronJob's own Jobs made Forbid hold ticks back. */
export interface Hold {
  job: Job;
  from: number;
  to: number;
}

export function holdsOf({ cronJob, jobs, spec }: Pick<Situation, "cronJob" | "jobs" | "spec">): Hold[] {
  if (!cronJob) return [];
  const isForbid = cronJob.spec.concurrencyPolicy === "Forbid";
  if (spec.observe && !isManagedCronJob(cronJob))
    return isForbid ? plainHoldsOf(jobs.filter((job) => isOwnedBy(job, cronJob))) : [];
  // A lock that was turned off just after we skipped a tick for it is still that tick's cause.
  const ourSkipCameLast = lastFiredBy(cronJob) === undefined;
  if (!isForbid && !ourSkipCameLast) return [];
  return jobs
    .filter((job) => isForbid || lockIdOn(job) !== undefined)
    .filter((job) => tickOf(job) !== undefined && (spec.catchUp !== "None" || !isAtGate(job)))
    .map((job) => ({
      job,
      // With catch-up, a Job that waits at the gate queues later ticks as well as one that runs.
      from: spec.catchUp === "None" ? releasedAt(job) : createdAt(job),
      to: Math.min(endedAt(job), isForbid ? Infinity : lastScheduled(cronJob)),
    }));
}

/** The holds of an observed CronJob's Jobs. They overlap if Forbid was set while several ran: the last to end comes first. */
export function plainHoldsOf(jobs: Job[]): Hold[] {
  return jobs
    .filter((job) => tickOf(job) !== undefined)
    .map((job) => ({ job, from: createdAt(job), to: endedAt(job) }))
    .sort((a, b) => Number(b.to > a.to) - Number(b.to < a.to));
}

/** @param slack A hold that ended up to this long before still counts. */
export function holdAt(time: number, holds: Hold[], slack = 0): Hold | undefined {
  return holds.find(({ from, to }) => from <= time && to > time - slack);
}
