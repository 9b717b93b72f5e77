// Keeps the CronJob as the ScheduledJob describes it.
import { timingOf } from "../calendar/spread.js";
import { withGate } from "../cronjob/gate.js";
import { lockIdOn } from "../cronjob/labels.js";
import { renderCronJob, type CronJobManifest } from "../cronjob/render.js";
import { attempt, InputError } from "../errors.js";
import { isOwnedBy, type CronJob } from "../kubernetes.js";
import { ANNOTATIONS, API_VERSION, KIND, LABELS } from "../names.js";
import { shortHash, truncate } from "../text.js";
import { checkChannels } from "./alerts.js";
import type { Draft } from "./draft.js";
import { generationNote, isUnedited } from "./generation.js";
import { hasLabels } from "./ownership.js";
import { refusalKey, type Write } from "./plan.js";
import { BEING_DELETED, invalidSpec, nameConflict, rejection, type Problem } from "./problems.js";
import { eraNote, flipSwitches, switchesFor, withoutSurprise, type Switches } from "./switches.js";

export interface CronJobSync {
  write?: Write;
  problem?: Problem;
  isPinned?: boolean;
}

export function syncCronJob(draft: Draft): CronJobSync {
  const { observation, scheduledJob, cronJob, ledger } = draft;
  const { rejected } = ledger;
  ledger.rejected = undefined;
  if (observation.cronJob && !cronJob) return { problem: nameConflict(scheduledJob.metadata.name) };
  if (cronJob?.metadata.deletionTimestamp) return { problem: BEING_DELETED };

  const manifest = attempt(() => {
    if (scheduledJob.refusal) throw new InputError(scheduledJob.refusal);
    checkChannels(draft);
    return renderCronJob(scheduledJob, observation.installation.runner);
  });
  if (manifest instanceof InputError) return keepLastGood(draft, invalidSpec(manifest.message));

  const hash = shortHash({ ...manifest.spec, schedule: undefined, timeZone: undefined, suspend: undefined });
  const switches = switchesFor(draft, timingOf(scheduledJob), lockIdOn(manifest));
  const write = writeTowards(draft, manifest, hash, switches);
  if (!write) return { isPinned: switches.isPinned };
  if (rejected?.hash === hash && refusalKey(write) !== "patchCronJob") {
    ledger.rejected = rejected;
    return keepLastGood(draft, rejection(rejected.message));
  }
  const refusal = observation.refusals[refusalKey(write)];
  if (!refusal) return { write };
  if (refusal.permanent) ledger.rejected = { hash, message: truncate(refusal.message) };
  return keepLastGood(draft, rejection(refusal.message));
}

/** Whatever is wrong with the spec, the last good CronJob goes on, and obeys the toggle and the gate. */
function keepLastGood(draft: Draft, problem: Problem): CronJobSync {
  const { cronJob, ledger, observation, now } = draft;
  const era = ledger.eras?.at(-1);
  if (!cronJob || !era) return { problem };
  const switches = switchesFor(draft, era, lockIdOn(cronJob));
  const write = flipSwitches(cronJob, switches, now);
  return {
    problem,
    isPinned: switches.isPinned,
    write: write && !observation.refusals[refusalKey(write)] ? write : undefined,
  };
}

function writeTowards(draft: Draft, rendered: CronJobManifest, hash: string, switches: Switches): Write | undefined {
  const { cronJob, now } = draft;
  if (cronJob && isAsWritten(draft, cronJob, rendered, hash)) return flipSwitches(cronJob, switches, now);
  const manifest = stamp(draft, rendered, hash, switches);
  if (!cronJob) return { kind: "createCronJob", manifest };
  return withoutSurprise({ kind: "replaceCronJob", cronJob, manifest }, manifest.spec, switches, now);
}

function isAsWritten({ scheduledJob }: Draft, cronJob: CronJob, { metadata }: CronJobManifest, hash: string): boolean {
  return (
    isUnedited(cronJob) &&
    cronJob.metadata.annotations?.[ANNOTATIONS.specHash] === hash &&
    isOwnedBy(cronJob, scheduledJob) &&
    hasLabels(cronJob, metadata.labels ?? {})
  );
}

/** Adds our ownership, notes and switches. Labels and annotations that others put on the CronJob stay. */
function stamp(
  { scheduledJob, cronJob: live }: Draft,
  rendered: CronJobManifest,
  hash: string,
  switches: Switches,
): CronJobManifest {
  const { metadata, spec } = rendered;
  const { name, uid } = scheduledJob.metadata;
  const labels = { ...live?.metadata.labels };
  delete labels[LABELS.lock];
  const annotations = { ...spec.jobTemplate.metadata?.annotations, ...generationNote(live) };
  const jobTemplate = { ...spec.jobTemplate, metadata: { ...spec.jobTemplate.metadata, annotations } };
  return {
    ...rendered,
    metadata: {
      ...metadata,
      labels: { ...labels, ...metadata.labels },
      annotations: { ...live?.metadata.annotations, [ANNOTATIONS.specHash]: hash, ...eraNote(switches.era) },
      finalizers: live?.metadata.finalizers,
      ownerReferences: [{ apiVersion: API_VERSION, kind: KIND, name, uid, controller: true }],
    },
    spec: { ...spec, ...switches.ticking, jobTemplate: withGate(jobTemplate, switches.era.gated ?? false) },
  };
}
