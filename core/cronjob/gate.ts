// A gated CronJob makes suspended Jobs, and the operator admits each one when its turn has come.
import type { CronJob, JobTemplate } from "../kubernetes.js";
import { ANNOTATIONS, LABELS } from "../names.js";
import type { OpenRun } from "../resource/status.js";
import { RUN_ENVIRONMENT } from "../runner-contract.js";
import { formatTime } from "../time.js";
import { literal, mainContainer } from "./pod.js";

export const WAITING = "waiting";

export function withGate(template: JobTemplate, gated: boolean): JobTemplate {
  if (!gated || !template.spec) return template;
  const annotations = { ...template.metadata?.annotations, [ANNOTATIONS.gate]: WAITING };
  return { metadata: { ...template.metadata, annotations }, spec: { ...template.spec, suspend: true } };
}

export function isGated({ spec }: CronJob): boolean {
  return spec.jobTemplate.metadata?.annotations?.[ANNOTATIONS.gate] === WAITING;
}

/** The Job for a run that no tick makes, from the whole CronJob as it is stored. It waits at the gate. */
export function jobFor(cronJob: CronJob, { jobName, scheduledTime, trigger, payload }: OpenRun): object {
  const { metadata, spec } = structuredClone(withGate(cronJob.spec.jobTemplate, true));
  const main = mainContainer(spec?.template.spec?.containers);
  if (main && payload !== undefined) {
    const others = main.env?.filter(({ name }) => name !== RUN_ENVIRONMENT.payload) ?? [];
    main.env = [literal(RUN_ENVIRONMENT.payload, payload), ...others];
  }
  const { name, uid } = cronJob.metadata;
  return {
    metadata: {
      name: jobName,
      labels: metadata?.labels,
      annotations: {
        ...metadata?.annotations,
        [ANNOTATIONS.trigger]: trigger,
        [ANNOTATIONS.scheduledTime]: scheduledTime,
      },
      // Not as its controller, or the CronJob controller would warn of a Job that it did not make.
      ownerReferences: [{ apiVersion: "batch/v1", kind: "CronJob", name, uid }],
    },
    spec,
  };
}

/** Starts a Job. One that has never started takes new pod metadata in the same patch. */
export function admission(
  { scheduledTime }: OpenRun,
  { lockId, pool }: { lockId?: string; pool?: string },
  now: number,
): { metadata: object; spec: object } {
  // The lock key and the pool may have been edited while the Job waited.
  const labels = { [LABELS.lock]: lockId ?? null, ...(pool && { [LABELS.pool]: pool }) };
  return {
    metadata: { labels, annotations: { [ANNOTATIONS.gate]: formatTime(now) } },
    spec: {
      suspend: false,
      template: { metadata: { labels, annotations: { [ANNOTATIONS.scheduledTime]: scheduledTime } } },
    },
  };
}
