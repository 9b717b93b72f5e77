// What the caches keep of each object. Pod specs and managed fields are most of the bytes, and no rule reads them.
import { attempt } from "../core/errors.js";
import type { Container, CronJob, Job, Lease, Pod } from "../core/kubernetes.js";
import { ANNOTATIONS } from "../core/names.js";
import { REQUEST_KEYS } from "../core/requests.js";
import { checkSize } from "../core/resource/limits.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Spec } from "../core/resource/spec.js";
import { RUN_ENVIRONMENT } from "../core/runner-contract.js";
import { TOGGLE_KEYS } from "../core/toggle.js";
import type { KubeObject } from "../kube/resources.js";

function withoutManagedFields<T extends object>(metadata: T): T {
  return { ...metadata, managedFields: undefined };
}

/** The variable is what shows whose template a Job or a pod was made from. */
function namesAndOwner(containers: Container[] = []): Container[] {
  return containers.map(({ name, env }) => ({
    name,
    env: env?.filter((variable) => variable.name === RUN_ENVIRONMENT.name),
  }));
}

function only(keys: string[], annotations: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => keys.includes(key)));
}

/** A megabyte of JSON can take 25 on the heap, so a spec that is over a limit is not kept whole. */
function withinLimits(spec: Spec): Pick<ScheduledJob, "spec" | "refusal"> {
  const refusal = attempt(() => checkSize(spec));
  if (!refusal) return { spec };
  const bulk = ["payload", "podTemplate", "command", "args", "env", "envFrom", "resources"];
  return {
    spec: Object.fromEntries(Object.entries(spec).filter(([field]) => !bulk.includes(field))) as Spec,
    refusal: refusal.message,
  };
}

export function slimScheduledJob({ metadata, spec, status }: ScheduledJob): ScheduledJob {
  return {
    metadata: {
      ...withoutManagedFields(metadata),
      annotations: only([...TOGGLE_KEYS, ...REQUEST_KEYS, ANNOTATIONS.adopt], metadata.annotations),
    },
    ...withinLimits(spec),
    status,
  };
}

export function slimCronJob({ metadata, spec, status }: CronJob): CronJob {
  const jobTemplate = { metadata: { annotations: spec.jobTemplate.metadata?.annotations } };
  return { metadata: withoutManagedFields(metadata), spec: { ...spec, jobTemplate }, status };
}

export function slimJob({ metadata, spec, status }: Job): Job {
  const template = { spec: { containers: namesAndOwner(spec.template.spec?.containers) } };
  return { metadata: withoutManagedFields(metadata), spec: { ...spec, selector: undefined, template }, status };
}

export function slimPod({ metadata, spec, status }: Pod, previous?: Pod): Pod {
  // The kubelet's last deletion overwrites when the first one came, which tells whether it cut the run short.
  const { deletionTimestamp, deletionGracePeriodSeconds } =
    previous?.metadata.uid === metadata.uid && previous.metadata.deletionTimestamp ? previous.metadata : metadata;
  return {
    metadata: {
      ...withoutManagedFields(metadata),
      deletionTimestamp,
      deletionGracePeriodSeconds,
      annotations: only([ANNOTATIONS.sidecarsStopped], metadata.annotations),
    },
    spec: { containers: namesAndOwner(spec?.containers), activeDeadlineSeconds: spec?.activeDeadlineSeconds },
    status,
  };
}

export function slimLease({ metadata, spec }: Lease): Lease {
  return { metadata: withoutManagedFields(metadata), spec };
}

export function slimToggle({
  metadata: { name, namespace, uid, resourceVersion, annotations },
}: KubeObject): KubeObject {
  return { metadata: { name, namespace, uid, resourceVersion, annotations: only(TOGGLE_KEYS, annotations) } };
}
