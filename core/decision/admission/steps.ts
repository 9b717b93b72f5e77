// The steps to a run's start. Each is stored before the next: the Job, the Leases, `admitted` in the status, and only
// then the patch that starts the Job. So a run that may have started is never dropped, and never gets a second Job.
import { admission } from "../../cronjob/gate.js";
import { isBeingDeleted, isFinished } from "../../cronjob/jobs.js";
import { STALLED_AFTER } from "../../cronjob/lag.js";
import { createdAt, type Job } from "../../kubernetes.js";
import { lookUpJobs } from "../effects.js";
import type { Lookup, Write } from "../plan.js";
import { describeRefusal, likelyRefusalOf, refusalOf } from "../refusals.js";
import { toStatus } from "../runs/stored.js";
import type { Situation } from "../situation.js";
import type { Applicant, WaitingRun } from "./admit.js";
import { takeLease } from "./leases.js";
import type { Share } from "./pool.js";
import { takeSlot } from "./slots.js";

export type StepsInput = Pick<Situation, "scheduledJob" | "cronJob" | "lock" | "lookedUp" | "refusals" | "now">;

export interface Step {
  write?: Write;
  /** To be made first. */
  lookup?: Lookup;
  lacks?: Applicant["lacks"];
  /** When it will have taken too long. */
  stallsAt?: number;
}

const starting = (message: string): Step => ({ lacks: { reason: "Starting", message } });
const NO_CRONJOB: Step = {
  lacks: { reason: "NoCronJob", message: "The job has no CronJob. See its Ready condition." },
};

export function stepTowardsStart(input: StepsInput, run: WaitingRun, job: Job | undefined, share?: Share): Step {
  const { scheduledJob, cronJob, lock, now } = input;
  if (!cronJob || cronJob.metadata.deletionTimestamp) return NO_CRONJOB;
  if (!job)
    return stepBy(input, { kind: "createJob", cronJob, run: toStatus(run) }, starting("Its Job is being made."));
  if (job.metadata.deletionTimestamp)
    return awaitKubernetes("Its Job is being deleted.", Date.parse(job.metadata.deletionTimestamp), now);
  if (isBeingDeleted(job) || isFinished(job)) return starting("Its Job is ending.");

  // While the Job controller is away, a catch-up run stays in the queue, where a later one can take its place.
  const isAcknowledged = job.status?.conditions?.some(({ type }) => type === "Suspended");
  if (run.trigger === "CatchUp" && !isAcknowledged)
    return awaitKubernetes("Kubernetes' Job controller has not seen its Job yet.", createdAt(job), now);

  const leaseDeletion = lock?.lease?.metadata.deletionTimestamp;
  if (leaseDeletion) return awaitKubernetes("The lock's Lease is being deleted.", Date.parse(leaseDeletion), now);
  if (lock && lock.lease?.spec?.holderIdentity !== job.metadata.uid) {
    return leaseStep(input, takeLease(scheduledJob.metadata.name, lock, job), job, "It is taking the lock's Lease.");
  }
  if (share && !share.taken.some((slot) => slot.job?.metadata.uid === job.metadata.uid)) {
    const { name, free } = share;
    const deletion = free.lease?.metadata.deletionTimestamp;
    if (deletion) return awaitKubernetes("The Lease of its pool's slot is being deleted.", Date.parse(deletion), now);
    return leaseStep(
      input,
      takeSlot(scheduledJob.metadata.name, name, free, job),
      job,
      "It is taking a slot of its pool.",
    );
  }
  return run.state === "admitted"
    ? stepBy(input, { kind: "patchJob", job, patch: admission(run, { lockId: lock?.id, pool: share?.name }, now) }, {})
    : {};
}

function leaseStep(input: StepsInput, write: Write, job: Job, message: string): Step {
  const step = stepBy(input, write, starting(message));
  // A Lease goes with its Job. If that is gone and our cache lags, each Lease that we made would be deleted at once.
  const isNew = write.kind === "takeLease" && !write.replacing;
  return isNew ? { ...step, lookup: lookUpJobs([job.metadata.name], input.lookedUp)[0] } : step;
}

function awaitKubernetes(message: string, since: number, now: number): Step {
  const stallsAt = since + STALLED_AFTER;
  return { lacks: { reason: now < stallsAt ? "Starting" : "Stalled", message }, stallsAt };
}

function stepBy({ refusals }: StepsInput, write: Write, meanwhile: Step): Step {
  const refusal = likelyRefusalOf(write, refusals);
  if (!refusal) return { ...meanwhile, write };
  const isFinal = write.kind === "createJob" && refusalOf(write, refusals)?.cause === "invalid";
  return { write, lacks: { reason: "Refused", message: describeRefusal(refusal).message, isFinal } };
}
