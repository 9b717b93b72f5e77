import { createdAt, isOwnedBy, type CronJob, type Job } from "../../kubernetes.js";
import { ANNOTATIONS, cronJobName, cronJobNamedIn, managedLabels } from "../../names.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import { namesIn } from "../../cronjob/jobs.js";
import { isManaged } from "../../cronjob/managed.js";
import type { Observation } from "../observation.js";

export function hasLabels({ metadata }: CronJob | Job, labels: Record<string, string>): boolean {
  return Object.entries(labels).every(([label, value]) => metadata.labels?.[label] === value);
}

export function mayAdopt({ metadata }: ScheduledJob): boolean {
  return metadata.annotations?.[ANNOTATIONS.adopt]?.trim().toLowerCase() === "true";
}

/** An ownerless CronJob is ours if it has our labels, or if the job asks to adopt it. An observed job takes none. */
export function isOurs(cronJob: CronJob, scheduledJob: ScheduledJob): boolean {
  if (cronJob.metadata.ownerReferences?.length || scheduledJob.spec.observe) return isOwnedBy(cronJob, scheduledJob);
  return mayAdopt(scheduledJob) || hasLabels(cronJob, managedLabels(scheduledJob.metadata.name));
}

/** Of the Jobs with our label, those that our CronJob owns, or one that we had before it was deleted. */
export function ownJobs({ scheduledJob, cronJob, jobs: labelled }: Observation): Job[] {
  // To have observed a Job gives no right to it. Only adopting its CronJob does.
  const isAdopted = (job: Job): boolean => !!cronJob && isOurs(cronJob, scheduledJob) && isOwnedBy(job, cronJob);
  const jobs = labelled.filter((job) => !job.isObserved || isManaged(job) || isAdopted(job));
  const { active = [], ledger } = scheduledJob.status ?? {};
  const isKnown = ({ metadata: { uid } }: Job): boolean =>
    active.some(({ jobUid }) => jobUid === uid) || (ledger?.recorded?.includes(uid) ?? false);
  if (cronJob && !isOurs(cronJob, scheduledJob)) {
    const wasOurs = (job: Job): boolean => job.metadata.ownerReferences?.[0]?.uid === (ledger?.cronJobUid ?? "");
    return jobs.filter((job) => isKnown(job) || (wasOurs(job) && wasMadeFor(job, scheduledJob)));
  }

  const ourName = cronJobName(scheduledJob.metadata.name);
  const hadOurCronJob = (job: Job): boolean =>
    createdAt(job) > createdAt(scheduledJob) &&
    (job.metadata.ownerReferences?.some(({ kind, name }) => kind === "CronJob" && name === ourName) ?? false);
  const claimsToBeOurs = (job: Job): boolean => (cronJob && isOwnedBy(job, cronJob)) || hadOurCronJob(job);
  return jobs.filter((job) => isKnown(job) || (claimsToBeOurs(job) && wasMadeFor(job, scheduledJob)));
}

/** Labels and owners can be put on someone else's Job. Its name and its containers cannot be changed. */
export function wasMadeFor(job: Job, { metadata: { name } }: ScheduledJob): boolean {
  // A Job from before an adoption lacks our variable.
  const isTick = cronJobNamedIn(job.metadata.name, createdAt(job)) === cronJobName(name);
  return isTick || namesIn(job.spec.template.spec).includes(name);
}
