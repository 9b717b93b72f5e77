// What an observed CronJob started before the watch began is shown, and notifies nobody.
import { scheduledTimeOf } from "../../cronjob/jobs.js";
import { createdAt, type Job } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Run } from "../../resource/status.js";

export function isEarlierJob(job: Job, { observedSince = "" }: Ledger): boolean {
  return createdAt(job) <= Date.parse(observedSince);
}

/** An earlier tick may get its Job later, at a resume or after a hold, and that run is ours to tell of. */
export function isEarlierRun(
  run: Pick<Run, "jobName" | "scheduledTime" | "trigger">,
  jobs: Job[],
  ledger: Ledger,
): boolean {
  const { observedSince } = ledger;
  if (observedSince === undefined || (run.trigger !== "Schedule" && run.trigger !== "Manual")) return false;
  // Two ticks of one minute can have Jobs of one name.
  const job = jobs.findLast(
    (job) => job.metadata.name === run.jobName && scheduledTimeOf(job) === Date.parse(run.scheduledTime),
  );
  return job ? isEarlierJob(job, ledger) : run.jobName !== undefined && run.scheduledTime <= observedSince;
}
