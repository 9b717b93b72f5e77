import { Calendar } from "../calendar/calendar.js";
import { InputError } from "../errors.js";
import { httpPayloadProblem } from "../http-payload.js";
import type { CronJobSpec, ObjectMeta } from "../kubernetes.js";
import { cronJobName, managedLabels } from "../names.js";
import { NESTING_LIMIT, PAYLOAD_LIMIT_BYTES, type Spec } from "../resource/spec.js";
import { HTTP_JOB } from "../runner-contract.js";
import { renderPod, type RunnerImage } from "./pod.js";

/** High, so that Jobs outlast an absent operator. We prune them ourselves once they are reported. */
export const JOB_HISTORY_LIMIT = 100;

export interface CronJobManifest {
  apiVersion: "batch/v1";
  kind: "CronJob";
  metadata: ObjectMeta;
  spec: CronJobSpec;
}

/** The CronJob that a ScheduledJob becomes. Throws an InputError for what the CRD's schema cannot refuse. */
export function renderCronJob(
  { metadata: { name, namespace }, spec }: { metadata: { name: string; namespace?: string }; spec: Spec },
  runner: RunnerImage,
): CronJobManifest {
  checkNesting(spec);
  checkPayload(spec);
  // The ScheduledJob's own labels are not copied: Argo CD would claim the CronJob by them.
  const labels = managedLabels(name);
  return {
    apiVersion: "batch/v1",
    kind: "CronJob",
    metadata: { name: cronJobName(name), namespace, labels },
    spec: {
      ...Calendar.of(spec).native,
      suspend: spec.suspend,
      concurrencyPolicy: spec.lock ? "Forbid" : "Allow",
      startingDeadlineSeconds: spec.startingDeadlineSeconds,
      successfulJobsHistoryLimit: JOB_HISTORY_LIMIT,
      failedJobsHistoryLimit: JOB_HISTORY_LIMIT,
      jobTemplate: {
        metadata: { labels },
        spec: { backoffLimit: spec.retries, podReplacementPolicy: "Failed", template: renderPod(name, spec, runner) },
      },
    },
  };
}

/** The API server stores far deeper JSON than we could write out again. */
function checkNesting(spec: Spec): void {
  const isTooDeep = (value: unknown, depth: number): boolean =>
    typeof value === "object" &&
    value !== null &&
    (depth > NESTING_LIMIT || Object.values(value).some((member) => isTooDeep(member, depth + 1)));
  const [field] = Object.entries(spec).find(([, value]) => isTooDeep(value, 1)) ?? [];
  if (field) throw new InputError(`${field}: it is nested more than ${NESTING_LIMIT} levels deep. Flatten it.`);
}

function checkPayload({ job, payload }: Spec): void {
  const bytes = Buffer.byteLength(JSON.stringify(payload) ?? "");
  if (bytes > PAYLOAD_LIMIT_BYTES) {
    throw new InputError(
      `payload: it is ${bytes} bytes, over the limit of 64 KB. Put the data in a ConfigMap or a store, and pass its name.`,
    );
  }
  const problem = job === HTTP_JOB ? httpPayloadProblem(payload) : undefined;
  if (problem) throw new InputError(problem);
}
