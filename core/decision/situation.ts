import { lockIdOn } from "../cronjob/labels.js";
import { createdAt, type CronJob, type Job } from "../kubernetes.js";
import { pauseOf, type PauseReason } from "../policy/state.js";
import type { Ledger } from "../resource/ledger.js";
import type { Spec } from "../resource/spec.js";
import type { Status } from "../resource/status.js";
import { formatTime } from "../time.js";
import { isOurs, ownJobs } from "./cronjob/ownership.js";
import type { LockObservation, Observation } from "./observation.js";

/** An observation at one moment, sorted into what is ours and what is not. Each phase picks what it reads. */
export interface Situation extends Observation {
  now: number;
  spec: Spec;
  /** The stored status, as far as it speaks of this job. */
  stored: Status & { ledger: Ledger };
  /** Only if it is ours. */
  cronJob?: CronJob;
  /** Someone else's CronJob has the name. */
  isNameTaken: boolean;
  /** Our own. */
  jobs: Job[];
  /** Those with our label, ours or not. */
  labelledJobs: Job[];
  /** The pause that is wanted. The CronJob may not have it yet. */
  pause?: PauseReason;
  /** The lock that runs take: the CronJob's, which is the last good one. */
  lock?: Lock;
}

export interface Lock extends LockObservation {
  id: string;
}

export function situate(observation: Observation, now: number): Situation {
  const { scheduledJob, disabled } = observation;
  const cronJob = observation.cronJob && isOurs(observation.cronJob, scheduledJob) ? observation.cronJob : undefined;
  const lockId = lockIdOn(cronJob);
  return {
    now,
    ...observation,
    spec: scheduledJob.spec,
    stored: storedStatusOf(observation, now),
    cronJob,
    isNameTaken: observation.cronJob !== cronJob,
    jobs: ownJobs(observation),
    labelledJobs: observation.jobs,
    pause: pauseOf(scheduledJob.spec.suspend, disabled !== undefined),
    lock: lockId === undefined ? undefined : { id: lockId, ...observation.lockOf(lockId) },
  };
}

function storedStatusOf({ scheduledJob }: Observation, now: number): Situation["stored"] {
  const { metadata, status = {} } = scheduledJob;
  if (status.ledger?.uid === metadata.uid) return { ...status, ledger: status.ledger };
  // A ledger with another UID came from a backup. What happened since is unknown, so we start from now.
  const watermark = formatTime(status.ledger ? now : createdAt(scheduledJob));
  return {
    ...status,
    active: undefined,
    outbox: undefined,
    testAlert: undefined,
    ledger: { uid: metadata.uid, watermark },
  };
}
