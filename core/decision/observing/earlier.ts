// What an observed CronJob started before the watch began is shown, and notifies nobody.
import { scheduledTimeOf } from "../../cronjob/jobs.js";
import { createdAt, type Job } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Run } from "../../resource/status.js";
import type { Situation } from "../situation.js";

export function isEarlierJob(job: Job, { observedSince = "" }: Ledger): boolean {
  return createdAt(job) <= Date.parse(observedSince);
}

/** An earlier tick may get its Job later, at a resume or after a hold, and that run is ours to tell of. */
export function isEarlierRun(
  { jobName, scheduledTime }: Pick<Run, "jobName" | "scheduledTime">,
  { jobs, stored: { ledger, active } }: Pick<Situation, "jobs" | "stored">,
): boolean {
  const { observedSince } = ledger;
  if (observedSince === undefined) return false;
  // Two ticks of one minute can have Jobs of one name.
  const job = jobs.findLast(
    (job) => job.metadata.name === jobName && scheduledTimeOf(job) === Date.parse(scheduledTime),
  );
  if (job) return isEarlierJob(job, ledger);
  const { startTime } = active?.find((run) => run.jobName === jobName && run.scheduledTime === scheduledTime) ?? {};
  return startTime !== undefined && startTime <= observedSince;
}
