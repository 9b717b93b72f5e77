// The whole CronJob as we would write it.
import { withGate } from "../../cronjob/gate.js";
import { lockIdOn } from "../../cronjob/labels.js";
import type { PodSetting } from "../../cronjob/pod.js";
import { renderCronJob, type CronJobManifest } from "../../cronjob/render.js";
import { isOwnedBy, type CronJob } from "../../kubernetes.js";
import { ANNOTATIONS, API_VERSION, KIND, LABELS, managedLabels } from "../../names.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Spec } from "../../resource/spec.js";
import { shortHash } from "../../text.js";
import { eraNote } from "../ledger/eras.js";
import { generationNote, isUnedited } from "./generation.js";
import { hasLabels } from "./ownership.js";
import type { Switches } from "./switches.js";

/** Enough to tell whether a CronJob is up to date. */
export interface Fingerprint {
  /** Of the CronJob's spec, its switches aside. */
  hash: string;
  lockId?: string;
}

/** Rendering and hashing would be most of a decision's work, and a spec seldom changes. */
const fingerprints = new WeakMap<Spec, Fingerprint & PodSetting & { uid: string }>();

/** Throws an InputError for a spec that cannot be rendered. */
export function fingerprintOf(scheduledJob: ScheduledJob, setting: PodSetting): Fingerprint {
  const { uid } = scheduledJob.metadata;
  const known = fingerprints.get(scheduledJob.spec);
  const { runner, accountPullSecrets } = setting;
  if (known?.uid === uid && known.runner === runner && known.accountPullSecrets === accountPullSecrets) return known;
  const { metadata, spec } = renderCronJob(scheduledJob, setting);
  const hash = shortHash({ ...spec, schedule: undefined, timeZone: undefined, suspend: undefined });
  const fingerprint = { hash, lockId: metadata.labels?.[LABELS.lock], uid, runner, accountPullSecrets };
  fingerprints.set(scheduledJob.spec, fingerprint);
  return fingerprint;
}

export function isAsWritten(cronJob: CronJob, scheduledJob: ScheduledJob, { hash, lockId }: Fingerprint): boolean {
  return (
    isUnedited(cronJob) &&
    cronJob.metadata.annotations?.[ANNOTATIONS.specHash] === hash &&
    isOwnedBy(cronJob, scheduledJob) &&
    hasLabels(cronJob, managedLabels(scheduledJob.metadata.name)) &&
    lockIdOn(cronJob) === lockId
  );
}

/** With our ownership, notes and switches. Labels and annotations that others put on the live CronJob stay. */
export function manifestFor(
  scheduledJob: ScheduledJob,
  setting: PodSetting,
  live: CronJob | undefined,
  { era, ticking }: Switches,
): CronJobManifest {
  const { metadata, spec, ...type } = renderCronJob(scheduledJob, setting);
  const { name, uid } = scheduledJob.metadata;
  const labels = { ...live?.metadata.labels };
  delete labels[LABELS.lock];
  const notes = { [ANNOTATIONS.specHash]: fingerprintOf(scheduledJob, setting).hash, [ANNOTATIONS.era]: eraNote(era) };
  const annotations = { ...spec.jobTemplate.metadata?.annotations, ...generationNote(live) };
  const jobTemplate = { ...spec.jobTemplate, metadata: { ...spec.jobTemplate.metadata, annotations } };
  return {
    ...type,
    metadata: {
      ...metadata,
      labels: { ...labels, ...metadata.labels },
      annotations: { ...live?.metadata.annotations, ...notes },
      finalizers: live?.metadata.finalizers,
      ownerReferences: [{ apiVersion: API_VERSION, kind: KIND, name, uid, controller: true }],
    },
    spec: { ...spec, ...ticking, jobTemplate: withGate(jobTemplate, era.gated ?? false) },
  };
}
