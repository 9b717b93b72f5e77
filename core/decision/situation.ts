import type { Zone } from "../calendar/zone.js";
import { lockIdOn } from "../cronjob/labels.js";
import { zoneOfHead } from "../job-timing.js";
import { createdAt, type CronJob, type Job } from "../kubernetes.js";
import { isObserved } from "../observing.js";
import { recipientsOf, type Recipients } from "../policy/recipients.js";
import { pauseOf, type PauseReason } from "../policy/state.js";
import type { Ledger } from "../resource/ledger.js";
import { ownStatusOf } from "../resource/scheduled-job.js";
import type { Spec } from "../resource/spec.js";
import type { DefaultRecipients, Disabled, Silence, Status } from "../resource/status.js";
import { findSilence } from "../silence.js";
import { formatTime } from "../time.js";
import { findDisabled, resumptionOf } from "../toggle.js";
import { chainOf, type Chain } from "./chain/relatives.js";
import { isOurs, ownJobs } from "./cronjob/ownership.js";
import type { LockObservation, Observation } from "./observation.js";
import { asObserved } from "./observing/situation.js";
import type { Problem } from "./problems.js";
import { findDefaultRecipients } from "./report/recipients.js";

/** An observation at one moment, sorted into what is ours and what is not. Each phase picks what it reads. */
export interface Situation extends Observation {
  now: number;
  spec: Spec;
  /** The stored status, as far as it speaks of this job. */
  stored: Status & { ledger: Ledger };
  /** The CronJob is somebody else's. Nothing is written but the status. */
  isObserving: boolean;
  /** Why it cannot be observed at all. */
  blindness?: Problem;
  /** When the watch began. A job that has adopted its CronJob keeps this. */
  observedSince?: string;
  /** Only if it is ours, or observed. */
  cronJob?: CronJob;
  /** Someone else's CronJob has the name. */
  isNameTaken: boolean;
  /** Our own. */
  jobs: Job[];
  /** Those with our label, ours or not. */
  labelledJobs: Job[];
  /** The pause that is wanted. The CronJob may not have it yet. */
  pause?: PauseReason;
  /** When it ends by itself. */
  pauseEnd?: string;
  disabled?: Disabled;
  /** The toggle's pause, where it passes an observed job by. */
  bypassing?: Disabled;
  silence?: Silence;
  recipients: Recipients;
  defaultRecipients?: DefaultRecipients;
  /** What is wrong with the annotations that those come from. */
  complaints: string[];
  /** The lock that runs take: the CronJob's, which is the last good one. */
  lock?: Lock;
  chain: Chain;
}

export interface Lock extends LockObservation {
  id: string;
}

export function situate(observation: Observation, now: number): Situation {
  const { scheduledJob } = observation;
  const cronJob = observation.cronJob && isOurs(observation.cronJob, scheduledJob) ? observation.cronJob : undefined;
  const lockId = lockIdOn(cronJob);
  const chain = chainOf(observation);
  const isObserving = isObserved(scheduledJob) && !cronJob;
  const stored = storedStatusOf(observation, now);
  const situation = {
    now,
    ...observation,
    isObserving,
    spec: scheduledJob.spec,
    stored,
    observedSince: stored.ledger.observedSince,
    cronJob,
    isNameTaken: observation.cronJob !== cronJob,
    jobs: ownJobs(observation),
    labelledJobs: observation.jobs,
    chain,
    ...readAnnotations(observation, zoneOfHead(chain.head ?? scheduledJob), now),
    lock: lockId === undefined ? undefined : { id: lockId, ...observation.lockOf(lockId) },
  };
  return isObserving ? { ...situation, ...asObserved(observation, situation) } : situation;
}

function readAnnotations(
  observation: Observation,
  zone: Zone,
  now: number,
): Pick<Situation, "pause" | "pauseEnd" | "disabled" | "silence" | "recipients" | "defaultRecipients" | "complaints"> {
  const { scheduledJob, toggles, installation } = observation;
  const { metadata, spec } = scheduledJob;
  const reading = { zone, now, areNamesVerified: installation.areNamesVerified };
  const { disabled, ...ofPauses } = findDisabled({ ...toggles, job: metadata }, reading);
  const { silence, ...ofSilence } = findSilence(metadata, reading);
  const { defaults, ...ofRecipients } = findDefaultRecipients(observation);
  return {
    pause: pauseOf(spec.suspend, disabled !== undefined),
    pauseEnd: spec.suspend ? undefined : resumptionOf(disabled),
    disabled,
    silence,
    recipients: recipientsOf(spec, defaults),
    defaultRecipients: defaults,
    complaints: [...ofPauses.complaints, ...ofSilence.complaints, ...ofRecipients.complaints],
  };
}

function storedStatusOf({ scheduledJob }: Observation, now: number): Situation["stored"] {
  const own = ownStatusOf(scheduledJob);
  // A copy, so that the runs, which the cache holds packed, are unpacked once.
  if (own) return { ...own };
  const { metadata, status = {} } = scheduledJob;
  // A ledger with another UID came from a backup. What happened since is unknown, so we start from now.
  const watermark = formatTime(status.ledger ? now : createdAt(scheduledJob));
  return {
    ...status,
    active: undefined,
    outbox: undefined,
    testAlert: undefined,
    silenced: undefined,
    archive: undefined,
    ledger: { uid: metadata.uid, watermark },
  };
}
