// Why a job does not run, as `list`, `doctor` and `trigger` tell it.
import { lockKeyOf } from "../../core/job-options.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Condition, OpenRun, Wait } from "../../core/resource/status.js";

export interface WaitingRun extends Wait, Pick<OpenRun, "jobName" | "scheduledTime"> {
  /** For a wait for a lock: the Jobs that hold it, if any is known. */
  heldBy?: string[];
}

function lockOf({ metadata, spec }: ScheduledJob): string | undefined {
  return spec.lock ? `${metadata.namespace}/${lockKeyOf(metadata.name, spec)}` : undefined;
}

/** A status names only the lock, so that a handover costs its waiters no write. The holder is among `jobs`. */
export function waitsAmong(jobs: ScheduledJob[]): (job: ScheduledJob) => WaitingRun[] {
  const holders = new Map<string | undefined, string[]>();
  for (const job of jobs.filter(lockOf)) {
    for (const { jobName, admitted, bypassedGate, waiting } of job.status?.active ?? []) {
      const isHolding = (admitted || bypassedGate) && waiting?.reason !== "Lock";
      if (isHolding) holders.set(lockOf(job), [...(holders.get(lockOf(job)) ?? []), jobName]);
    }
  }
  return (job) =>
    (job.status?.active ?? []).flatMap(({ jobName, scheduledTime, waiting }) => {
      const heldBy = waiting?.reason === "Lock" ? holders.get(lockOf(job)) : undefined;
      return waiting ? { jobName, scheduledTime, ...waiting, heldBy } : [];
    });
}

export function waitsForLock({ status }: ScheduledJob): boolean {
  return status?.active?.some(({ waiting }) => waiting?.reason === "Lock") ?? false;
}

export function whyNotReady({ status }: ScheduledJob): Pick<Condition, "reason" | "message"> | undefined {
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  return ready?.status === "False" ? { reason: ready.reason, message: ready.message } : undefined;
}
