// A lock's Lease is taken by compare-and-swap, so that two runs which both see the lock free cannot both start.
import { isFinished } from "../../cronjob/jobs.js";
import { leaseNameOf, lockIdOn } from "../../cronjob/labels.js";
import type { Job, Lease } from "../../kubernetes.js";
import { LABELS, managedLabels } from "../../names.js";
import type { LockObservation } from "../observation.js";
import type { Write } from "../plan.js";
import type { Lock, Situation } from "../situation.js";

/** The Job that has the lock's Lease, if it may still run. */
export function lesseeOf({ lease, jobs }: Pick<LockObservation, "lease" | "jobs">): Job | undefined {
  return jobs.find(
    (job) => job.metadata.uid === lease?.spec?.holderIdentity && !isFinished(job) && job.goneAt === undefined,
  );
}

export function takeLease(owner: string, { id, lease }: Lock, job: Job): Write {
  const labels = { ...managedLabels(owner), [LABELS.lock]: id };
  return { kind: "takeLease", replacing: lease, lease: leaseFor(job, leaseNameOf(id), labels) };
}

export function leaseFor(
  { metadata: job }: Job,
  name: string,
  labels: Record<string, string>,
): Extract<Write, { kind: "takeLease" }>["lease"] {
  // So the Lease goes with its Job, also when the ScheduledJob is deleted.
  const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name: job.name, uid: job.uid }];
  return { metadata: { name, labels, ownerReferences }, spec: { holderIdentity: job.uid } };
}

/**
 * Gives up the Leases that our Jobs no longer need. One whose Job has ended is left to a run that waits for it, since
 * replacing it takes one write, and deleting it first would race with that.
 */
export function releaseLeases(
  { leases, jobs, lockOf }: Pick<Situation, "leases" | "jobs" | "lockOf">,
  isNeeded: (lease: Lease) => boolean,
  hasOwnWaiter: (lockId: string) => boolean,
): Write[] {
  return leases.flatMap((lease): Write[] => {
    const lockId = lockIdOn(lease) ?? "";
    // Our labels can be put on any Lease. It must also have its lock's name, and be no other job's.
    if (lease.metadata.name !== leaseNameOf(lockId) || lease.metadata.deletionTimestamp || isNeeded(lease)) return [];
    const lock = lockOf(lockId);
    const lessee = lesseeOf(lock);
    const mayGo = lessee
      ? jobs.some(({ metadata }) => metadata.uid === lessee.metadata.uid)
      : !hasOwnWaiter(lockId) && !isAwaited(lock);
    return mayGo ? [{ kind: "deleteLease", lease }] : [];
  });
}

function isAwaited({ peers }: LockObservation): boolean {
  return peers.some(({ scheduledJob }) =>
    scheduledJob.status?.active?.some(({ waiting }) => waiting?.reason === "Lock"),
  );
}
