// Who holds a lock, and when Forbid alone cannot keep it.
import { lockIdOn } from "../cronjob/labels.js";
import { isOwnedBy, type Job, type Pod } from "../kubernetes.js";
import { LABELS } from "../names.js";
import { SETTLE, type Draft } from "./draft.js";
import { hasStopped, isAtGate, isBeingDeleted, isFinished, tickOf } from "../cronjob/jobs.js";

/** The lock that the job's runs take: its CronJob's, which is the last good one. */
export function currentLockId({ cronJob }: Draft): string | undefined {
  return lockIdOn(cronJob);
}

/**
 * Every Job that has been let run holds its lock, Lease or not, and so does every pod until it has stopped.
 * The job's own count whatever their label, since its lock may have been edited while they ran.
 */
function holdersOf(draft: Draft, lockId: string): { jobs: Job[]; pods: Pod[] } {
  const lock = draft.observation.lockOf(lockId);
  const isRunning = (job: Job): boolean =>
    !isAtGate(job) &&
    !isFinished(job) &&
    // The Job controller may just be creating a pod for a Job that is gone.
    !(job.goneAt !== undefined && draft.reached(job.goneAt + SETTLE));
  return {
    jobs: [...draft.jobs, ...lock.jobs].filter(isRunning),
    pods: [...draft.observation.pods, ...lock.pods].filter((pod) => !hasStopped(pod)),
  };
}

/** The names of the Jobs that hold the lock. */
export function holderNames(draft: Draft, lockId: string): string[] {
  const { jobs, pods } = holdersOf(draft, lockId);
  return [
    ...jobs.map(({ metadata }) => metadata.name),
    ...pods.map(({ metadata }) => metadata.labels?.[LABELS.jobName] ?? metadata.name),
  ];
}

/** The Job that has taken the lock's Lease, if it may still run. */
export function leaseHolder(draft: Draft, lockId: string): Job | undefined {
  const { lease, jobs } = draft.observation.lockOf(lockId);
  return jobs.find(
    (job) => job.metadata.uid === lease?.spec?.holderIdentity && !isFinished(job) && job.goneAt === undefined,
  );
}

/** Forbid keeps only the CronJob's own ticks apart. Anything more needs the gate. */
export function needsGate(draft: Draft, lockId: string | undefined): boolean {
  if (draft.spec.catchUp !== "None") return true;
  if (lockId === undefined) return false;
  if (draft.observation.lockOf(lockId).peers.length > 0 || draft.ledger.backfill) return true;
  if (draft.active.some(({ trigger, admitted }) => trigger !== "Schedule" || !admitted)) return true;

  const { cronJob } = draft;
  const ticks = draft.jobs.filter(
    (job) => cronJob && isOwnedBy(job, cronJob) && tickOf(job) !== undefined && !isBeingDeleted(job),
  );
  const { jobs, pods } = holdersOf(draft, lockId);
  return (
    ticks.some(isAtGate) ||
    jobs.some((job) => !ticks.includes(job)) ||
    pods.some((pod) => !ticks.some((job) => isOwnedBy(pod, job)))
  );
}
