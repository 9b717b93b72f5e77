// Finds a ScheduledJob's Jobs, and their pods.
import { podsOf } from "../core/cronjob/jobs.js";
import { isValidName } from "../core/job-options.js";
import type { Job, Pod } from "../core/kubernetes.js";
import { cronJobName, LABELS } from "../core/names.js";
import { isObserved } from "../core/observing.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Client } from "../kube/client.js";
import { PATHS } from "../kube/resources.js";

/** No selector can choose those of an observed CronJob, so that takes reading all of the namespace's. */
export async function jobsOf(client: Client, scheduledJob: ScheduledJob): Promise<Job[]> {
  const path = PATHS.jobs(scheduledJob.metadata.namespace);
  if (!isObserved(scheduledJob)) return client.list(path, childrenOf(scheduledJob));
  return (await client.list<Job>(path)).filter((job) => isFromCronJobOf(scheduledJob, job));
}

/** Also finds one from before the CronJob was adopted, which has none of our labels. */
export async function jobNamed(client: Client, scheduledJob: ScheduledJob, name: string): Promise<Job | undefined> {
  const query = { fieldSelector: `metadata.name=${name}` };
  const jobs = isValidName(name) ? await client.list<Job>(PATHS.jobs(scheduledJob.metadata.namespace), query) : [];
  return jobs.find((job) => hasLabelOf(scheduledJob, job) || isFromCronJobOf(scheduledJob, job));
}

/** Oldest first. */
export async function podsOfRun(client: Client, scheduledJob: ScheduledJob, job: Job): Promise<Pod[]> {
  const path = PATHS.pods(scheduledJob.metadata.namespace);
  const ofJob = { labelSelector: `${LABELS.jobName}=${job.metadata.name}` };
  return podsOf(job, await client.list(path, hasLabelOf(scheduledJob, job) ? childrenOf(scheduledJob) : ofJob));
}

function hasLabelOf({ metadata }: ScheduledJob, job: Job): boolean {
  return job.metadata.labels?.[LABELS.scheduledJob] === cronJobName(metadata.name);
}

/** By name, since the CronJob may have been made again. */
function isFromCronJobOf({ metadata }: ScheduledJob, { metadata: { ownerReferences = [] } }: Job): boolean {
  return ownerReferences.some(({ kind, name }) => kind === "CronJob" && name === cronJobName(metadata.name));
}

function childrenOf({ metadata }: ScheduledJob): { labelSelector: string } {
  return { labelSelector: `${LABELS.scheduledJob}=${cronJobName(metadata.name)}` };
}
