// The controller makes a Job, and then notes it in the CronJob's status. Any write of ours in between makes that
// second step fail. Forbid then overlooks the Job, and its tick can fire again, so we take the step ourselves.
import { isBeingDeleted, isFinished, tickOf } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { createdAt, isOwnedBy, type CronJob, type Job } from "../../kubernetes.js";
import { formatTime } from "../../time.js";
import { lookUpJobs } from "../effects.js";
import type { Lookup, Write } from "../plan.js";
import type { Situation } from "../situation.js";
import { lastScheduled } from "./ticks.js";

export interface Relisting {
  write: Write;
  /** To be made first: the controller may have dropped a Job from its list before we have heard that it ended. */
  lookups: Lookup[];
  /** Until then the controller may still do it. */
  dueAt: number;
}

export function relistJobs({
  cronJob,
  jobs,
  lookedUp,
}: Pick<Situation, "cronJob" | "jobs" | "lookedUp">): Relisting | undefined {
  if (!cronJob) return undefined;
  const active = cronJob.status?.active ?? [];
  const fired = jobs.filter((job) => isOwnedBy(job, cronJob) && tickOf(job) !== undefined);
  const unnoted = fired.filter((job) => isUnnoted(cronJob, job));
  const unlisted = fired.filter(
    (job) => !isFinished(job) && !isBeingDeleted(job) && !active.some(({ uid }) => uid === job.metadata.uid),
  );
  if (unnoted.length + unlisted.length === 0) return undefined;

  const references = unlisted.map(({ metadata: { name, namespace, uid } }) => ({
    apiVersion: "batch/v1",
    kind: "Job",
    name,
    namespace,
    uid,
  }));
  const lastScheduleTime =
    unnoted.length > 0 ? formatTime(Math.max(...unnoted.map((job) => tickOf(job) ?? 0))) : undefined;
  const names = [...new Set([...unlisted, ...unnoted].map(({ metadata }) => metadata.name))];
  return {
    lookups: lookUpJobs(names, lookedUp),
    write: { kind: "patchCronJobStatus", cronJob, status: { active: [...active, ...references], lastScheduleTime } },
    dueAt: unlisted.every((job) => unnoted.includes(job)) ? Math.min(...unnoted.map(createdAt)) + CONTROLLER_LAG : 0,
  };
}

/** Whether the controller would fire the Job's tick again, were the Job deleted. A tick cannot be later than its Job. */
export function isUnnoted(cronJob: CronJob, job: Job): boolean {
  const tick = tickOf(job) ?? -Infinity;
  return isOwnedBy(job, cronJob) && tick > lastScheduled(cronJob) && tick <= createdAt(job) + CONTROLLER_LAG;
}
