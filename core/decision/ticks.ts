// How the CronJob controller is kept from firing a tick. It fires the newest one that is later than
// status.lastScheduleTime and within the deadline, so moving that time forward skips ticks.
import { Calendar } from "../calendar/calendar.js";
import { createdAt, type CronJob, type CronJobSpec, type Job } from "../kubernetes.js";
import { floorTo, formatTime, MINUTE, SECOND } from "../time.js";
import { isFinished, tickOf } from "./jobs.js";
import type { Write } from "./plan.js";

function lastScheduled(cronJob: CronJob): number {
  const time = cronJob.status?.lastScheduleTime;
  return time ? Date.parse(time) : createdAt(cronJob);
}

function deadlineOf({ startingDeadlineSeconds }: CronJobSpec): number {
  return (startingDeadlineSeconds ?? Infinity) * SECOND;
}

type StatusPatch = Extract<Write, { kind: "patchCronJobStatus" }>;

/** The write that must come first, if changing the CronJob to `next` would fire a tick from the past. */
export function skipRevivedTicks(cronJob: CronJob, next: CronJobSpec, now: number): StatusPatch | undefined {
  if (next.suspend) return undefined;
  const { spec } = cronJob;
  const keepsTicking = !spec.suspend && spec.schedule === next.schedule && spec.timeZone === next.timeZone;
  // A tick that is about to fire anyway stays; only a longer deadline can revive one.
  const upTo = keepsTicking ? now - deadlineOf(spec) : now;
  const after = Math.max(lastScheduled(cronJob), now - deadlineOf(next));
  return after < upTo && nextTick(next, after) <= upTo ? skipTicks(cronJob, upTo) : undefined;
}

function skipTicks(cronJob: CronJob, upTo: number): StatusPatch {
  // One second past the minute, which tells our marks from the controller's.
  const lastScheduleTime = formatTime(floorTo(MINUTE, upTo) + SECOND);
  return { kind: "patchCronJobStatus", cronJob, status: { lastScheduleTime } };
}

function nextTick({ schedule, timeZone = "UTC" }: CronJobSpec, after: number): number {
  // What only Kubernetes reads, such as @every, may fire in any minute.
  return Calendar.tryOf({ schedule, timeZone })?.next(after) ?? floorTo(MINUTE, after) + MINUTE;
}

/** A skip can race with the controller, which then starts a Job but fails to list it. Forbid needs it listed. */
export function relistActiveJobs(cronJob: CronJob, jobs: Job[]): Write | undefined {
  const active = cronJob.status?.active ?? [];
  const unlisted = jobs.filter(
    (job) =>
      !isFinished(job) &&
      !job.metadata.deletionTimestamp &&
      (tickOf(job) ?? Infinity) <= lastScheduled(cronJob) &&
      !active.some(({ uid }) => uid === job.metadata.uid),
  );
  if (unlisted.length === 0) return undefined;
  const references = unlisted.map(({ metadata: { name, namespace, uid } }) => ({
    apiVersion: "batch/v1",
    kind: "Job",
    name,
    namespace,
    uid,
  }));
  return { kind: "patchCronJobStatus", cronJob, status: { active: [...active, ...references] } };
}
