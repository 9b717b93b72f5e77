// Admits waiting runs. Each step is stored before the next: the Job, the Lease, `admitted` in the status, and only
// then the patch that starts the Job. So a run that may have started is never dropped, and never gets a second Job.
import { admission } from "../cronjob/gate.js";
import { leaseNameOf, lockIdOn } from "../cronjob/labels.js";
import type { Job, Lease } from "../kubernetes.js";
import { LABELS, managedLabels } from "../names.js";
import type { OpenRun } from "../resource/status.js";
import { truncate } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import type { Draft } from "./draft.js";
import { isAtGate, isBeingDeleted, isFinished } from "../cronjob/jobs.js";
import { currentLockId, holderNames, leaseHolder } from "./lock.js";
import { areGatesClosed, mustGiveWay } from "./turns.js";
import { dropRuns, isOverdue, queueOf } from "./waiting.js";

export function runGate(draft: Draft): void {
  const lockId = currentLockId(draft);
  const [running] = lockId ? holderNames(draft, lockId) : [];
  const leased = lockId ? leaseHolder(draft, lockId) : undefined;
  const rival = (run: OpenRun): string | undefined =>
    leased?.metadata.uid === run.jobUid ? undefined : leased?.metadata.name;
  // A dropped run's Job may still have the Lease for a moment. That is no reason to skip.
  dropRuns(draft, (run) => running ?? (leased && draft.isRecorded(leased) ? undefined : rival(run)));

  const cleared = draft.active.filter((run) => {
    const job = draft.jobOf(run);
    return run.admitted && job && isAtGate(job) && !withdrawIfLate(draft, run, job);
  });
  const queue = [...cleared, ...queueOf(draft)];
  const next = lockId ? queue.slice(0, 1) : queue;
  releaseLeases(draft, next);
  for (const run of next) {
    const job = draft.jobOf(run);
    if (!job) createJob(draft, run);
    else if (isStartable(run, job) && (!lockId || (!running && !rival(run) && takeLock(draft, lockId, run, job)))) {
      admit(draft, run, job, lockId);
    }
  }
}

function createJob(draft: Draft, run: OpenRun): void {
  const { cronJob, observation } = draft;
  const refusal = observation.refusals.createJob;
  if (refusal && (refusal.permanent || hasBeenRefusedTooLong(draft, run))) {
    const message = truncate(`Kubernetes refused its Job: ${refusal.message}`);
    draft.close(run, { jobName: run.jobName, verdict: "Failed", reason: "NeverStarted", message });
  } else if (cronJob && !cronJob.metadata.deletionTimestamp) {
    draft.writes.push({ kind: "createJob", cronJob, run });
  }
}

function hasBeenRefusedTooLong(draft: Draft, run: OpenRun): boolean {
  run.refusedSince ??= formatTime(draft.now);
  return draft.reached(Date.parse(run.refusedSince) + draft.spec.pendingTimeoutSeconds * SECOND);
}

/** For a run that was admitted and has not started. Only deleting its Job as we saw it proves that it never will. */
function withdrawIfLate(draft: Draft, run: OpenRun, job: Job): boolean {
  const refusal = draft.observation.refusals.patchJob;
  const hasDeadline = run.trigger === "Manual" || (run.trigger === "Schedule" && draft.spec.catchUp === "None");
  if ((refusal && hasBeenRefusedTooLong(draft, run)) || (hasDeadline && isOverdue(draft, run))) {
    const cause = run.refusedSince
      ? `Kubernetes refused to start its Job. ${refusal?.message ?? ""}`
      : "The operator did not start it in time.";
    run.withdrawn ??= truncate(cause.trim());
  }
  if (run.withdrawn && !isBeingDeleted(job)) draft.writes.push({ kind: "deleteJob", job });
  return run.withdrawn !== undefined;
}

/** While the Job controller is away, a catch-up run stays in the queue, where a later one can take its place. */
function isStartable({ trigger }: OpenRun, job: Job): boolean {
  const isAcknowledged = job.status?.conditions?.some(({ type }) => type === "Suspended") ?? false;
  return !isBeingDeleted(job) && !isFinished(job) && (trigger !== "CatchUp" || isAcknowledged);
}

/** Whether the Job has the Lease, and may use it. If not, asks for it when its turn has come. */
function takeLock(draft: Draft, lockId: string, run: OpenRun, job: Job): boolean {
  if (!areGatesClosed(draft, lockId)) return false;
  const { lease: replacing } = draft.observation.lockOf(lockId);
  const { name, uid } = job.metadata;
  if (replacing?.metadata.deletionTimestamp) return false;
  if (replacing?.spec?.holderIdentity === uid) return true;
  if (!run.admitted && mustGiveWay(draft, lockId, run, job)) return false;
  const metadata = {
    name: leaseNameOf(lockId),
    labels: { ...managedLabels(draft.scheduledJob.metadata.name), [LABELS.lock]: lockId },
    // So the Lease goes with its Job, also when the ScheduledJob is deleted.
    ownerReferences: [{ apiVersion: "batch/v1", kind: "Job", name, uid }],
  };
  draft.writes.push({ kind: "takeLease", replacing, lease: { metadata, spec: { holderIdentity: uid } } });
  return false;
}

function admit(draft: Draft, run: OpenRun, job: Job, lockId: string | undefined): void {
  if (!draft.cronJob) return;
  if (!run.admitted) draft.ledger.lastAdmitted = formatTime(draft.now);
  run.admitted = true;
  draft.writes.push({ kind: "patchJob", job, patch: admission(run, lockId, draft.now) });
}

/** Gives up the Leases of our Jobs that have ended, or that were never admitted and are not next. */
function releaseLeases(draft: Draft, next: OpenRun[]): void {
  for (const lease of draft.observation.leases.filter((lease) => isOurLease(draft, lease))) {
    const run = draft.active.find(({ jobUid }) => jobUid === lease.spec?.holderIdentity);
    const isCurrent = lockIdOn(lease) === currentLockId(draft);
    const job = run && draft.jobOf(run);
    const isNeeded = run && job && (isAtGate(job) && !run.admitted ? isCurrent && next.includes(run) : true);
    if (!isNeeded && !lease.metadata.deletionTimestamp) draft.writes.push({ kind: "deleteLease", lease });
  }
}

/** Our labels can be put on any Lease. It must also have its lock's name, and be no other job's. */
function isOurLease(draft: Draft, { metadata }: Lease): boolean {
  const lockId = metadata.labels?.[LABELS.lock] ?? "";
  const holder = leaseHolder(draft, lockId);
  return (
    metadata.name === leaseNameOf(lockId) &&
    (!holder || draft.jobs.some((job) => job.metadata.uid === holder.metadata.uid))
  );
}
