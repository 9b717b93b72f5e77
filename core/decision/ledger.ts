import { createdAt, type Job } from "../kubernetes.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Ledger, Status } from "../resource/status.js";
import { isFinished, scheduledTimeOf } from "./jobs.js";

export type OpenStatus = Status & { ledger: Ledger };

/** The stored status. For a new resource, or one restored from a backup, it has a ledger that starts afresh. */
export function openStatus(scheduledJob: ScheduledJob, jobs: Job[]): OpenStatus {
  const { status = {}, metadata } = scheduledJob;
  if (status.ledger?.uid === metadata.uid) return { ...status, ledger: status.ledger };
  const inherited = jobs.filter((job) => isFinished(job) && scheduledTimeOf(job) < createdAt(scheduledJob));
  return {
    ...status,
    outbox: undefined,
    ledger: { uid: metadata.uid, recorded: inherited.map((job) => job.metadata.uid) },
  };
}
