import { Calendar } from "../calendar/calendar.js";
import { timingOf } from "../calendar/spread.js";
import type { CronJobSpec, ObjectMeta } from "../kubernetes.js";
import { cronJobName } from "../names.js";
import { checkSize } from "../resource/limits.js";
import type { Spec } from "../resource/spec.js";
import { withGate } from "./gate.js";
import { labelsOf } from "./labels.js";
import { renderPod, type PodSetting } from "./pod.js";
import { failurePolicyFor } from "./skip-codes.js";
import { nativeTicking } from "./ticking.js";

/** High, so that Jobs outlast an absent operator. We prune them ourselves once they are reported. */
const JOB_HISTORY_LIMIT = 100;

export interface CronJobManifest {
  apiVersion: "batch/v1";
  kind: "CronJob";
  metadata: ObjectMeta;
  spec: CronJobSpec;
}

/** Whether a tick that finds other runs going must wait for them or stop them. With `Forbid`, we would never see it. */
export const gateIsLock = (spec: Spec): boolean => spec.pool !== undefined || spec.whenLocked === "Replace";

/** Whether every Job is born suspended, so that none starts unless the operator admits it. */
export const isAlwaysGated = (spec: Spec): boolean =>
  spec.catchUp !== "None" || spec.after !== undefined || gateIsLock(spec);

/** The CronJob that a ScheduledJob becomes, before any pin. Throws an InputError for what the CRD's schema cannot refuse. */
export function renderCronJob(
  { metadata: { name, namespace }, spec }: { metadata: { name: string; namespace?: string }; spec: Spec },
  setting: PodSetting,
): CronJobManifest {
  checkSize(spec);
  const labels = labelsOf(name, spec);
  const ticking = nativeTicking(Calendar.of(timingOf({ metadata: { name, namespace }, spec })), spec.suspend);
  const template = renderPod(name, spec, setting);
  const jobSpec = {
    backoffLimit: spec.retries,
    podReplacementPolicy: "Failed",
    ...failurePolicyFor(spec.skipExitCodes, template),
    template,
  };
  return {
    apiVersion: "batch/v1",
    kind: "CronJob",
    metadata: { name: cronJobName(name), namespace, labels },
    spec: {
      ...ticking,
      concurrencyPolicy: spec.lock && !gateIsLock(spec) ? "Forbid" : "Allow",
      startingDeadlineSeconds: spec.startingDeadlineSeconds,
      successfulJobsHistoryLimit: JOB_HISTORY_LIMIT,
      failedJobsHistoryLimit: JOB_HISTORY_LIMIT,
      jobTemplate: withGate({ metadata: { labels }, spec: jobSpec }, isAlwaysGated(spec)),
    },
  };
}
