// What the caches keep of each object: the fields that a rule reads. A rule that needs another must add it here.
import { ending, hasStopped } from "../core/cronjob/jobs.js";
import { BUNDLE_VOLUME } from "../core/cronjob/pod.js";
import { RECIPIENT_KEYS } from "../core/decision/report/recipients.js";
import { attempt } from "../core/errors.js";
import { unlessEmpty } from "../core/json.js";
import type { Container, ContainerStatus, CronJob, Job, Lease, Pod, StoredMeta } from "../core/kubernetes.js";
import { ANNOTATIONS, LABELS } from "../core/names.js";
import { REQUEST_KEYS } from "../core/requests.js";
import type { CalendarResource } from "../core/resource/calendar.js";
import { checkSize, withoutBulk } from "../core/resource/limits.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Spec } from "../core/resource/spec.js";
import { RUN_ENVIRONMENT } from "../core/runner-contract.js";
import { TOGGLE_KEYS } from "../core/toggle.js";
import { keysAround } from "../core/until.js";
import type { KubeObject } from "../kube/resources.js";
import { compact } from "./compact.js";
import { withPackedRuns } from "./packed-runs.js";

const OUR_LABELS = [LABELS.managedBy, LABELS.scheduledJob, LABELS.lock, LABELS.pool];
const SCHEDULED_JOB_ANNOTATIONS = [
  ...TOGGLE_KEYS,
  ...REQUEST_KEYS,
  ...keysAround(ANNOTATIONS.silencedUntil),
  ANNOTATIONS.adopt,
];
/** The generation is a note for the CronJob, which its Jobs happen to inherit. */
const JOB_ANNOTATIONS = Object.values(ANNOTATIONS).filter((key) => key !== ANNOTATIONS.generation);

function withoutManagedFields<T extends object>(metadata: T): T {
  return { ...metadata, managedFields: undefined };
}

/** The variable is what shows whose template a Job or a pod was made from. */
function slimContainers(containers: Container[] = []): Container[] {
  return containers.map(({ name, image, env }) => ({
    name,
    image,
    env: env?.filter((variable) => variable.name === RUN_ENVIRONMENT.name),
  }));
}

function only(keys: string[], annotations: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => keys.includes(key)));
}

/** A spec that is over a limit is not kept whole. */
function withinLimits(spec: Spec): Pick<ScheduledJob, "spec" | "refusal"> {
  const refusal = attempt(() => checkSize(spec));
  return refusal ? { spec: withoutBulk(spec), refusal: refusal.message } : { spec };
}

export function slimScheduledJob({ metadata, spec, status }: ScheduledJob, previous?: ScheduledJob): ScheduledJob {
  // What has been worked out from a spec is remembered by its identity.
  const isSameSpec = previous?.metadata.uid === metadata.uid && previous.metadata.generation === metadata.generation;
  const kept = isSameSpec ? previous : withinLimits(spec);
  return {
    metadata: {
      ...withoutManagedFields(metadata),
      annotations: only(SCHEDULED_JOB_ANNOTATIONS, metadata.annotations),
    },
    spec: kept.spec,
    refusal: kept.refusal,
    status: status && withPackedRuns(compact({ ...status, runs: undefined }), status.runs),
  };
}

export function slimCronJob({ metadata, spec, status }: CronJob): CronJob {
  const jobTemplate = { metadata: { annotations: spec.jobTemplate.metadata?.annotations } };
  return { metadata: withoutManagedFields(metadata), spec: { ...spec, jobTemplate }, status };
}

/** The metadata of a Job or a pod. */
export function runMetadata(metadata: StoredMeta, labels: string[], annotations: string[]): StoredMeta {
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = metadata;
  const keptAnnotations = only(annotations, metadata.annotations);
  return {
    name,
    namespace,
    uid,
    resourceVersion,
    creationTimestamp,
    deletionTimestamp,
    labels: only(labels, metadata.labels),
    annotations: unlessEmpty(keptAnnotations),
    ownerReferences: metadata.ownerReferences?.map(({ apiVersion, kind, name, uid, controller }) => ({
      apiVersion,
      kind,
      name,
      uid,
      controller,
    })),
  };
}

export function slimJob(job: Job): Job {
  const { suspend, backoffLimit, activeDeadlineSeconds, podFailurePolicy, template } = job.spec;
  const { completions, parallelism, completionMode } = job.isObserved ? job.spec : ({} as Job["spec"]);
  const containers = slimContainers(template.spec?.containers);
  const bundle = template.spec?.volumes?.find(({ name }) => name === BUNDLE_VOLUME);
  const slim: Job = {
    isObserved: job.isObserved,
    metadata: runMetadata(job.metadata, OUR_LABELS, JOB_ANNOTATIONS),
    spec: {
      suspend,
      backoffLimit,
      activeDeadlineSeconds,
      podFailurePolicy,
      completions,
      parallelism,
      completionMode,
      template: { spec: { containers, volumes: bundle && [bundle] } },
    },
    status: finalJobStatus(job) ?? job.status,
  };
  return compact(slim, ["labels", "ownerReferences", "spec"]);
}

function finalJobStatus(job: Job): Job["status"] {
  const end = ending(job);
  if (!end) return undefined;
  const { startTime, succeeded, failed } = job.status ?? {};
  const { type, status, reason, message, lastTransitionTime } = end;
  return { startTime, succeeded, failed, conditions: [{ type, status, reason, message, lastTransitionTime }] };
}

export function slimPod(pod: Pod, previous?: Pod): Pod {
  const { metadata, spec } = pod;
  // The kubelet's last deletion overwrites when the first one came, which tells whether it cut the run short.
  const isDeletionKnown = previous?.metadata.uid === metadata.uid && previous.metadata.deletionTimestamp !== undefined;
  const { deletionTimestamp, deletionGracePeriodSeconds } = isDeletionKnown ? previous.metadata : metadata;
  const endedContainers =
    deletionTimestamp && previous?.metadata.uid === metadata.uid
      ? previous.status?.containerStatuses?.filter(({ state }) => state?.terminated).map(({ name }) => name)
      : undefined;
  // A pod that runs may hold a lock, so it keeps its Job's name. Without that, stopped pods can share one set of labels.
  const labels = hasStopped(pod) ? OUR_LABELS : [...OUR_LABELS, LABELS.jobName];
  const slim: Pod = {
    metadata: {
      ...runMetadata(metadata, labels, [ANNOTATIONS.sidecarsStopped, ANNOTATIONS.stopped]),
      deletionTimestamp,
      deletionGracePeriodSeconds,
    },
    spec: {
      containers: slimContainers(spec?.containers),
      initContainers: spec?.initContainers?.map(({ name, restartPolicy }) => ({ name, restartPolicy })),
      activeDeadlineSeconds: spec?.activeDeadlineSeconds,
      nodeName: spec?.nodeName,
    },
    status: pod.status && podStatus(pod.status),
    endedBeforeDeletion: isDeletionKnown ? previous.endedBeforeDeletion : endedContainers,
  };
  return compact(slim, ["labels", "containers", "initContainers"]);
}

function podStatus(whole: NonNullable<Pod["status"]>): Pod["status"] {
  const { phase, reason, message, startTime } = whole;
  const obstacles = whole.conditions?.filter(
    ({ type, status }) => type === "DisruptionTarget" || (type === "PodScheduled" && status !== "True"),
  );
  return {
    phase,
    reason,
    message,
    startTime,
    conditions: unlessEmpty(obstacles),
    containerStatuses: whole.containerStatuses?.map(nameAndState),
    initContainerStatuses: whole.initContainerStatuses?.map(nameAndState),
  };
}

function nameAndState({ name, state }: ContainerStatus): ContainerStatus {
  const terminated = state?.terminated && { ...state.terminated, containerID: undefined };
  return { name, state: state && { ...state, terminated } } as ContainerStatus;
}

export function slimCalendar({ metadata, spec }: CalendarResource): CalendarResource {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  return { metadata: { name, namespace, uid, resourceVersion, creationTimestamp }, spec };
}

export function slimLease({ metadata, spec }: Lease): Lease {
  return { metadata: withoutManagedFields(metadata), spec };
}

export function slimToggle({
  metadata: { name, namespace, uid, resourceVersion, annotations },
}: KubeObject): KubeObject {
  return {
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      annotations: only([...TOGGLE_KEYS, ...RECIPIENT_KEYS], annotations),
    },
  };
}

export interface ServiceAccount extends KubeObject {
  imagePullSecrets?: { name?: string }[];
  /** Their names, which the cache keeps in their place. */
  pullSecrets?: string[];
}

export function slimServiceAccount({ metadata, imagePullSecrets }: ServiceAccount): ServiceAccount {
  const { name, namespace, uid, resourceVersion } = metadata;
  return {
    metadata: { name, namespace, uid, resourceVersion },
    pullSecrets: imagePullSecrets?.flatMap((secret) => secret.name ?? []),
  };
}
