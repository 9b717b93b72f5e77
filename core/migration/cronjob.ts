// A CronJob as a ScheduledJob with the same pod. Whatever will behave differently is a warning that names the field.
import { z } from "zod";
import { splitInlineZone } from "../calendar/ticks.js";
import { unlessEmpty } from "../json.js";
import { describeKeptJobs } from "../policy/keep.js";
import { hasSidecars, MAIN_CONTAINER } from "../cronjob/pod.js";
import { InputError } from "../errors.js";
import type { PodTemplate } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import { checkNesting } from "../resource/limits.js";
import { checkedManifest, type ScheduledJobManifest } from "../manifest.js";
import { describeIssues } from "../resource/parse.js";
import { DEADLINE_SECONDS, KEEP_LIMIT, keepSchema, MAX_RETRIES, type SpecInput } from "../resource/spec.js";
import { importedName } from "./name.js";
import { lastingFields, type ObserveOptions } from "./observe.js";
import { withoutOwnershipMarks } from "./ownership-marks.js";
import type { Warn } from "./warn.js";

const strings = z.record(z.string(), z.string()).optional();
const container = z.looseObject({ name: z.string().min(1), image: z.string().min(1) });

const cronJobSchema = z.object({
  apiVersion: z.enum(["batch/v1", "batch/v1beta1"]),
  metadata: z.looseObject({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: strings,
    annotations: strings,
  }),
  spec: z.looseObject({
    schedule: z.string(),
    timeZone: z.string().optional(),
    concurrencyPolicy: z.enum(["Allow", "Forbid", "Replace"]).default("Allow"),
    startingDeadlineSeconds: z.int().optional(),
    suspend: z.boolean().optional(),
    successfulJobsHistoryLimit: z.int().min(0).optional(),
    failedJobsHistoryLimit: z.int().min(0).optional(),
    jobTemplate: z.looseObject({
      metadata: z.looseObject({}).default({}),
      spec: z.looseObject({
        backoffLimit: z.int().min(0).optional(),
        activeDeadlineSeconds: z.int().optional(),
        ttlSecondsAfterFinished: z.unknown().optional(),
        template: z.looseObject({
          spec: z.looseObject({ containers: z.array(container).min(1), restartPolicy: z.string().optional() }),
        }),
      }),
    }),
  }),
});

type Source = z.infer<typeof cronJobSchema>;

const JOB = "spec.jobTemplate.spec";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Values that mean what a ScheduledJob does anyway. */
const HARMLESS: Record<string, unknown> = {
  completions: 1,
  parallelism: 1,
  completionMode: "NonIndexed",
  manualSelector: false,
  suspend: false,
  podReplacementPolicy: "Failed",
};

const INSTEAD: Record<string, string> = {
  completions: "A run is one pod.",
  parallelism: "A run is one pod.",
  selector: "Kubernetes makes the selector.",
  labels: "The pod's own labels are kept.",
  annotations: "The pod's own annotations are kept.",
};

export interface CronJobOptions extends ObserveOptions {
  adopt?: boolean;
  /** It could not be found out whether there is an observer. */
  mayBeObserved?: boolean;
}

export function importCronJob(
  object: object,
  { adopt = false, mayBeObserved, ...options }: CronJobOptions,
  warn: Warn,
): ScheduledJobManifest {
  checkNesting(object);
  const { data, error } = cronJobSchema.safeParse(withoutNulls(object), { reportInput: true });
  if (!data) throw new InputError(describeIssues(error));
  const { schedule, timeZone, concurrencyPolicy, startingDeadlineSeconds, suspend, jobTemplate, ...rest } = data.spec;
  const { successfulJobsHistoryLimit, failedJobsHistoryLimit, ...others } = rest;
  const { metadata: jobMetadata, spec: jobSpec, ...besideJob } = jobTemplate;
  const { backoffLimit, activeDeadlineSeconds, ttlSecondsAfterFinished, template, ...jobOptions } = jobSpec;
  const keep = importedKeep(successfulJobsHistoryLimit, failedJobsHistoryLimit, warn);
  if (ttlSecondsAfterFinished !== undefined) {
    const kept = describeKeptJobs({ keep: keepSchema.parse(keep ?? {}) });
    warn(`${JOB}.ttlSecondsAfterFinished`, `it is dropped. ${kept}`, "Note");
  }
  warnOfDropped(
    { spec: others, "spec.jobTemplate": besideJob, "spec.jobTemplate.metadata": jobMetadata, [JOB]: jobOptions },
    warn,
  );
  if (options.observer && !adopt)
    warn("metadata.name", "an observed job has it. To take the CronJob over, add --adopt.");
  const lasting = lastingFields(options);

  return checkedManifest(metadataOf(data.metadata, adopt, warn), {
    // Merely left out, it would stay true unless the same kind of apply had set it.
    observe: adopt && (options.observer ?? mayBeObserved) ? false : undefined,
    ...importedTiming(schedule, timeZone, warn),
    ...importedLock(concurrencyPolicy, warn),
    startingDeadlineSeconds: deadlineOf(startingDeadlineSeconds, warn),
    retries: retriesOf(backoffLimit, warn),
    timeoutSeconds: timeoutOf(activeDeadlineSeconds, template, warn),
    suspend: suspend || undefined,
    ...lasting,
    keep: lasting.keep ? { ...lasting.keep, ...keep } : keep,
    podTemplate: podOf(template, warn),
  });
}

/** Kubernetes reads a null field as an absent one, and kubectl prints some. */
function withoutNulls(object: object): unknown {
  return JSON.parse(JSON.stringify(object, (_key, value: unknown) => value ?? undefined));
}

function warnOfDropped(places: Record<string, object>, warn: Warn): void {
  for (const [place, fields] of Object.entries(places)) {
    for (const [field, value] of Object.entries(fields)) {
      if (value === HARMLESS[field]) continue;
      warn(`${place}.${field}`, `it is dropped. ${INSTEAD[field] ?? "A ScheduledJob has no such field."}`);
    }
  }
}

function metadataOf(metadata: Source["metadata"], adopt: boolean, warn: Warn): ScheduledJobManifest["metadata"] {
  const name = importedName(metadata.name, warn);
  if (metadata.finalizers) warn("metadata.finalizers", "they are dropped.");
  if (metadata.ownerReferences)
    warn("metadata.ownerReferences", "they are dropped. A CronJob with an owner is not adopted.");
  const { labels, annotations, dropped } = withoutOwnershipMarks(metadata);
  if (dropped.length > 0) {
    const marks = dropped.join(", ");
    warn(
      "metadata",
      `a deployment tool would prune the ScheduledJob with its CronJob, so these are dropped: ${marks}.`,
    );
  }
  delete annotations[LAST_APPLIED];
  if (adopt) annotations[ANNOTATIONS.adopt] = "true";
  return { name, namespace: metadata.namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) };
}

function importedTiming(
  text: string,
  timeZone: string | undefined,
  warn: Warn,
): Pick<SpecInput, "schedule" | "timeZone"> {
  const { inlineZone, schedule } = splitInlineZone(text);
  if (inlineZone) warn("spec.schedule", "its zone has moved to timeZone.");
  else if (!timeZone)
    warn("spec.timeZone", "it was unset, which means the controller manager's zone. It is now UTC.", "Note");
  return { schedule, timeZone: inlineZone ?? timeZone ?? "UTC" };
}

function importedLock(policy: Source["spec"]["concurrencyPolicy"], warn: Warn): Pick<SpecInput, "lock" | "whenLocked"> {
  if (policy === "Allow") return { lock: false };
  const changes = {
    Forbid: "Forbid started a blocked run late. The blocked run is now skipped; with catchUp: Latest it waits.",
    Replace:
      "Replace is now whenLocked: Replace. The operator does the replacing, so no run starts while it is down. " +
      "The older run keeps its log and counts as Failed (Replaced), and the new one starts once it has stopped.",
  };
  warn("spec.concurrencyPolicy", changes[policy]);
  return { lock: true, whenLocked: policy === "Replace" ? policy : undefined };
}

function deadlineOf(seconds: number | undefined, warn: Warn): number | undefined {
  if (seconds === undefined)
    warn(
      "spec.startingDeadlineSeconds",
      `it was unset. A run that is ${DEADLINE_SECONDS.usual} s late is now Missed.`,
      "Note",
    );
  else if (seconds < DEADLINE_SECONDS.least)
    warn("spec.startingDeadlineSeconds", `it is raised to ${DEADLINE_SECONDS.least}, the least that there can be.`);
  return seconds === undefined ? undefined : Math.max(seconds, DEADLINE_SECONDS.least);
}

function retriesOf(backoffLimit: number | undefined, warn: Warn): number {
  if (backoffLimit === undefined)
    warn(`${JOB}.backoffLimit`, "it was unset, so retries is Kubernetes' 6. Set 0 to run only once.", "Note");
  else if (backoffLimit > MAX_RETRIES)
    warn(`${JOB}.backoffLimit`, `retries is ${MAX_RETRIES}, the most that there can be.`);
  return Math.min(backoffLimit ?? 6, MAX_RETRIES);
}

function importedKeep(successes: number | undefined, failures: number | undefined, warn: Warn): SpecInput["keep"] {
  const limited = (field: string, limit: number | undefined): number | undefined => {
    if (limit === undefined || limit <= KEEP_LIMIT) return limit;
    warn(`spec.${field}`, `it is lowered to ${KEEP_LIMIT}, the most that there can be.`);
    return KEEP_LIMIT;
  };
  if (successes === undefined && failures === undefined) return undefined;
  if (failures === 0)
    warn(
      "spec.failedJobsHistoryLimit",
      "it is 0, so a failed run's log goes once its alerts are sent. To read it later, raise keep.failures.",
      "Note",
    );
  return {
    successes: limited("successfulJobsHistoryLimit", successes),
    failures: limited("failedJobsHistoryLimit", failures),
  };
}

function timeoutOf(seconds: number | undefined, { spec }: PodTemplate, warn: Warn): number | undefined {
  if (seconds === undefined) return undefined;
  warn(`${JOB}.activeDeadlineSeconds`, "it is now timeoutSeconds, which limits each attempt instead of all together.");
  return Math.min(seconds, spec?.activeDeadlineSeconds ?? Infinity);
}

function podOf(template: Source["spec"]["jobTemplate"]["spec"]["template"], warn: Warn): PodTemplate {
  const pod = `${JOB}.template.spec`;
  const { restartPolicy, ...spec } = template.spec;
  if (restartPolicy !== "Never") {
    warn(
      `${pod}.restartPolicy`,
      `it was ${restartPolicy ?? "missing"}, and is now Never. Each retry gets a new pod, and keeps its log.`,
      "Note",
    );
  }
  if (hasSidecars(spec.containers)) {
    warn(`${pod}.containers`, `those beside "${MAIN_CONTAINER}" are now sidecars, which are stopped when it ends.`);
  }
  warn(
    `${pod}.containers`,
    "the main one's env gains CRONWARD_NAME, CRONWARD_RUN_ID and CRONWARD_SCHEDULED_TIME.",
    "Note",
  );
  return { ...template, spec };
}
