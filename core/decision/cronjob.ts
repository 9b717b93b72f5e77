// Keeps the CronJob as the ScheduledJob describes it.
import { renderCronJob, type CronJobManifest } from "../cronjob/render.js";
import { attempt, InputError } from "../errors.js";
import { isOwnedBy, type CronJob } from "../kubernetes.js";
import { ANNOTATIONS, API_VERSION, cronJobName, KIND, managedLabels } from "../names.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Ledger } from "../resource/status.js";
import { shortHash, truncate } from "../text.js";
import type { Observation } from "./observation.js";
import type { Write } from "./plan.js";
import { skipRevivedTicks } from "./ticks.js";

/** Why the job is not Ready. */
export interface Problem {
  reason: "InvalidSpec" | "NameConflict" | "CronJobRejected";
  message: string;
}

export interface CronJobSync {
  write?: Write;
  /** The CronJob, if there is one and it is ours. */
  cronJob?: CronJob;
  problem?: Problem;
  rejected?: Ledger["rejected"];
}

export function syncCronJob(observation: Observation, ledger: Ledger, now: number): CronJobSync {
  const { scheduledJob, cronJob, refusals } = observation;
  if (cronJob && !isOurs(cronJob, scheduledJob)) return { problem: nameConflict(scheduledJob) };
  if (cronJob?.metadata.deletionTimestamp) {
    return { problem: { reason: "NameConflict", message: "The CronJob is being deleted. It will be made again." } };
  }

  const suspend = scheduledJob.spec.suspend || observation.disabled !== undefined;
  const wanted = cronJob && toggleWrite(cronJob, suspend, now);
  const toggleRefusal = wanted && refusals[wanted.kind];
  const toggle = toggleRefusal ? undefined : wanted;
  // Whatever is wrong with the spec, the last good CronJob goes on and obeys the toggle.
  const keep = (problem: Problem): CronJobSync => ({ cronJob, problem, write: toggle });

  const manifest = attempt(() => renderCronJob(scheduledJob, observation.installation.runner));
  if (manifest instanceof InputError)
    return keep({ reason: "InvalidSpec", message: truncate(`spec.${manifest.message}`) });

  const hash = shortHash({ ...manifest.spec, suspend: undefined });
  if (cronJob && isAsWritten(cronJob, scheduledJob, hash)) {
    return toggleRefusal ? keep(rejection(truncate(toggleRefusal.message))) : { cronJob, write: toggle };
  }

  const refusal = refusals.createCronJob ?? refusals.prepareReplace ?? refusals.replaceCronJob;
  const refused = refusal?.message ?? (ledger.rejected?.hash === hash ? ledger.rejected.message : undefined);
  if (refused !== undefined) {
    const message = truncate(refused);
    return { ...keep(rejection(message)), rejected: refusal?.permanent === false ? undefined : { hash, message } };
  }

  const desired = stamp(manifest, scheduledJob, cronJob, { hash, suspend });
  if (!cronJob) return { write: { kind: "createCronJob", manifest: desired } };
  const skip = skipRevivedTicks(cronJob, desired.spec, now);
  const replace = { cronJob, manifest: desired };
  return {
    cronJob,
    write: skip ? { ...replace, kind: "prepareReplace", status: skip.status } : { ...replace, kind: "replaceCronJob" },
  };
}

function hasOurLabels({ metadata }: CronJob, scheduledJob: ScheduledJob): boolean {
  const ours = Object.entries(managedLabels(scheduledJob.metadata.name));
  return ours.every(([label, value]) => metadata.labels?.[label] === value);
}

function isOurs(cronJob: CronJob, scheduledJob: ScheduledJob): boolean {
  const isOrphan = !cronJob.metadata.ownerReferences?.length;
  return isOwnedBy(cronJob, scheduledJob) || (isOrphan && hasOurLabels(cronJob, scheduledJob));
}

function isAsWritten(cronJob: CronJob, scheduledJob: ScheduledJob, hash: string): boolean {
  return (
    isUnedited(cronJob) &&
    cronJob.metadata.annotations?.[ANNOTATIONS.specHash] === hash &&
    isOwnedBy(cronJob, scheduledJob) &&
    hasOurLabels(cronJob, scheduledJob)
  );
}

// Each of our writes notes the generation that it brings about, so any other generation is a hand edit and no field
// has to be compared with its defaults. The note is in the spec and never repeats, so the generation is sure to rise.
function generationNote(cronJob: CronJob | undefined): Record<string, string> {
  const { generation = 0, resourceVersion = "0" } = cronJob?.metadata ?? {};
  return { [ANNOTATIONS.generation]: `${generation + 1}/${resourceVersion}` };
}

function isUnedited({ metadata, spec }: CronJob): boolean {
  return (
    spec.jobTemplate.metadata?.annotations?.[ANNOTATIONS.generation]?.startsWith(`${metadata.generation}/`) ?? false
  );
}

function toggleWrite(cronJob: CronJob, suspend: boolean, now: number): Write | undefined {
  if ((cronJob.spec.suspend ?? false) === suspend) return undefined;
  const note = isUnedited(cronJob) ? { jobTemplate: { metadata: { annotations: generationNote(cronJob) } } } : {};
  return (
    skipRevivedTicks(cronJob, { ...cronJob.spec, suspend }, now) ?? {
      kind: "patchCronJob",
      cronJob,
      patch: { spec: { suspend, ...note } },
    }
  );
}

/** Adds our ownership and notes. Labels and annotations that others put on the CronJob stay. */
function stamp(
  { metadata, spec, ...type }: CronJobManifest,
  { metadata: { name, uid } }: ScheduledJob,
  live: CronJob | undefined,
  { hash, suspend }: { hash: string; suspend: boolean },
): CronJobManifest {
  const { jobTemplate } = spec;
  return {
    ...type,
    metadata: {
      ...metadata,
      labels: { ...live?.metadata.labels, ...metadata.labels },
      annotations: { ...live?.metadata.annotations, [ANNOTATIONS.specHash]: hash },
      finalizers: live?.metadata.finalizers,
      ownerReferences: [{ apiVersion: API_VERSION, kind: KIND, name, uid, controller: true }],
    },
    spec: {
      ...spec,
      suspend,
      jobTemplate: { ...jobTemplate, metadata: { ...jobTemplate.metadata, annotations: generationNote(live) } },
    },
  };
}

function nameConflict({ metadata }: ScheduledJob): Problem {
  return {
    reason: "NameConflict",
    message:
      `metadata.name: the CronJob "${cronJobName(metadata.name)}" exists and is not this job's, so it is left alone. ` +
      "Delete it, or give this ScheduledJob another name.",
  };
}

function rejection(refusal: string): Problem {
  const cause = refusal.replaceAll("spec.jobTemplate.spec.template", "podTemplate");
  return {
    reason: "CronJobRejected",
    message: `Kubernetes refused the CronJob. Correct the field, in spec or spec.podTemplate, or the policy that it names: ${cause}`,
  };
}
