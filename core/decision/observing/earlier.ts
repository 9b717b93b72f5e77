// What an observed CronJob started before the watch began is shown, and notifies nobody.
import { endedAt, scheduledTimeOf } from "../../cronjob/jobs.js";
import { createdAt, type Job } from "../../kubernetes.js";
import type { Run } from "../../resource/status.js";
import type { Situation } from "../situation.js";

type Watch = Pick<Situation, "observedSince">;

export function isEarlierJob(job: Job, { observedSince = "" }: Watch): boolean {
  return createdAt(job) <= Date.parse(observedSince);
}

/** Any other gets a verdict, however late we see it. */
export function endedBeforeWatch(job: Job, { observedSince = "" }: Watch): boolean {
  return endedAt(job) <= Date.parse(observedSince);
}

/** An earlier tick may get its Job later, at a resume or after a hold, and that run is ours to tell of. */
export function isEarlierRun(
  { jobName, scheduledTime }: Pick<Run, "jobName" | "scheduledTime">,
  { jobs, observedSince, stored: { active } }: Pick<Situation, "jobs" | "observedSince" | "stored">,
): boolean {
  if (observedSince === undefined) return false;
  // Two ticks of one minute can have Jobs of one name.
  const job = jobs.findLast(
    (job) => job.metadata.name === jobName && scheduledTimeOf(job) === Date.parse(scheduledTime),
  );
  if (job) return isEarlierJob(job, { observedSince });
  const { startTime } = active?.find((run) => run.jobName === jobName && run.scheduledTime === scheduledTime) ?? {};
  return startTime !== undefined && startTime <= observedSince;
}
