// What the containers of one attempt have done.
import type { ContainerStatus, Job, Pod } from "../kubernetes.js";
import { SECOND } from "../time.js";
import { ending } from "./jobs.js";
import { MAIN_CONTAINER, mainContainer } from "./pod.js";

/** The Job's template names the main container, since a webhook may have put another first in the pod. */
export function mainStatusOf(job: Job, pod: Pod | undefined): ContainerStatus | undefined {
  const main = mainContainer(job.spec.template.spec?.containers);
  return pod?.status?.containerStatuses?.find(({ name }) => name === main?.name);
}

/** The containers that are the run: the one named job, or else all that the Job declares. Any other is a sidecar. */
export function essentialStatusesOf(job: Job, pod: Pod): (ContainerStatus | undefined)[] {
  const declared = job.spec.template.spec?.containers.map(({ name }) => name) ?? [];
  const essential = declared.includes(MAIN_CONTAINER) && !job.isObserved ? [MAIN_CONTAINER] : declared;
  return essential.map((name) => pod.status?.containerStatuses?.find((status) => status.name === name));
}

/** Those of the init containers, and then the others. */
export function allStatusesOf({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

export function hasSucceeded(job: Job, pod: Pod): boolean {
  return essentialStatusesOf(job, pod).every((status) => status?.state?.terminated?.exitCode === 0);
}

/** The init containers that do a part of the run. One that restarts is a sidecar. */
export function initStatusesOf({ spec, status }: Pod): ContainerStatus[] {
  const isSidecar = (name: string): boolean =>
    spec?.initContainers?.some((container) => container.name === name && container.restartPolicy === "Always") ?? false;
  return status?.initContainerStatuses?.filter(({ name }) => !isSidecar(name)) ?? [];
}

/** When the first of an attempt's own containers began. Infinity until then. */
export function startOfWork(job: Job, pod: Pod): number {
  const starts = [...initStatusesOf(pod), ...essentialStatusesOf(job, pod)].map((container) =>
    Date.parse((container?.state?.running ?? container?.state?.terminated)?.startedAt ?? ""),
  );
  // The kubelet gives 1970 as the start of a container that could not start.
  return Math.min(...starts.filter((start) => start > 0));
}

/** Infinity until it has ended. */
export function finishedAt(container: ContainerStatus | undefined): number {
  return Date.parse(container?.state?.terminated?.finishedAt ?? "") || Infinity;
}

/** The kubelet also reports as ended a container that it never started, when it gives up the pod. */
function hasLog(container: ContainerStatus | undefined): container is ContainerStatus {
  const { running, terminated } = container?.state ?? {};
  return running !== undefined || (terminated !== undefined && terminated.reason !== "ContainerStatusUnknown");
}

/** By SIGKILL or SIGTERM, which is how a pod is stopped. */
function wasKilled(container: ContainerStatus | undefined): boolean {
  return [137, 143].includes(container?.state?.terminated?.exitCode ?? 0);
}

/** The first of the run's containers to fail. Any others were probably stopped because of it, even in that second. */
export function failedContainerOf(job: Job, pod: Pod): ContainerStatus | undefined {
  return [...essentialStatusesOf(job, pod), ...initStatusesOf(pod)]
    .filter((container) => container?.state?.terminated?.exitCode)
    .sort((a, b) => finishedAt(a) - finishedAt(b) || Number(wasKilled(a)) - Number(wasKilled(b)))[0];
}

/** Only an observed CronJob's Job can need more than one pod to succeed. */
export function hasSeveralPods({ spec: { completions, parallelism } }: Job): boolean {
  return (completions ?? parallelism ?? 1) > 1;
}

/** Under `restartPolicy: OnFailure`, the container that has failed before, as it was then. */
export function restartedContainerOf(job: Job, pod: Pod): ContainerStatus | undefined {
  return [...essentialStatusesOf(job, pod), ...initStatusesOf(pod)]
    .flatMap((status) => (status?.lastState?.terminated?.exitCode ? { ...status, state: status.lastState } : []))
    .sort((a, b) => finishedAt(b) - finishedAt(a))[0];
}

/** The pod that explains a run: its last attempt or, of several pods of a Job that failed, the last to fail by itself. */
export function tellingPodOf(job: Job, attempts: Pod[]): Pod | undefined {
  if (!hasSeveralPods(job) || ending(job)?.type !== "Failed") return attempts.at(-1);
  const failed = attempts
    .filter((pod) => pod.status?.phase !== "Succeeded")
    .filter((pod) => restartedContainerOf(job, pod) ?? failedContainerOf(job, pod) ?? pod.status?.phase === "Failed");
  const hadFailedBeforeDeletion = (pod: Pod): boolean =>
    Boolean(restartedContainerOf(job, pod) ?? disruptionTargetOf(pod)) ||
    hasEndedBeforeDeletion(pod, failedContainerOf(job, pod));
  // Kubernetes deletes the pods that still run when their Job fails, and those may end with any code, or none.
  return (
    failed.findLast(({ metadata }) => !metadata.deletionTimestamp) ??
    failed.findLast(hadFailedBeforeDeletion) ??
    failed.at(-1) ??
    attempts.at(-1)
  );
}

/** Kubernetes sets this condition on a pod that it evicts or preempts. */
export function disruptionTargetOf({ status }: Pod): { message?: string } | undefined {
  return status?.conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
}

/** Kubernetes records both in whole seconds. Within one, only the order of our watch can tell. */
export function hasEndedBeforeDeletion(
  { metadata, endedBeforeDeletion }: Pod,
  container: ContainerStatus | undefined,
): boolean {
  const { deletionTimestamp = "", deletionGracePeriodSeconds = 0 } = metadata;
  if (!container?.state?.terminated) return false;
  return (
    finishedAt(container) < Date.parse(deletionTimestamp) - deletionGracePeriodSeconds * SECOND ||
    (endedBeforeDeletion?.includes(container.name) ?? false)
  );
}

/** The container whose log explains an attempt: the one that failed, or was cut short, or else the main one. */
export function tellingContainerOf(job: Job, pod: Pod): string | undefined {
  const inits = initStatusesOf(pod).filter(hasLog);
  const essentials = essentialStatusesOf(job, pod).filter(hasLog);
  // A container that is told to stop may well exit with 0.
  const cutShort =
    pod.status?.reason === "DeadlineExceeded"
      ? (essentials.toSorted((a, b) => finishedAt(b) - finishedAt(a))[0] ?? inits.at(-1))
      : undefined;
  const candidates = [failedContainerOf(job, pod), cutShort, mainStatusOf(job, pod), essentials[0], inits.at(-1)];
  return (candidates.find(hasLog) ?? mainContainer(job.spec.template.spec?.containers))?.name;
}

/**
 * The containers whose logs are an attempt's story so far, in order: the Job's own init containers, the main one, and
 * any other that failed. It takes the whole Job, which the operator's cache does not keep.
 */
export function followedContainersOf(job: Job, pod: Pod): string[] {
  const declared = job.spec.template.spec?.initContainers?.map(({ name }) => name) ?? [];
  const inits = initStatusesOf(pod).filter(({ name }) => declared.includes(name));
  const containers = [...inits, mainStatusOf(job, pod), failedContainerOf(job, pod)];
  return [...new Set(containers.filter(hasLog).map(({ name }) => name))];
}

/** A container that a webhook has added can keep the pod, and so the Job, from ever ending. */
export function lingeringSidecarOf(job: Job, pod: Pod): { since: number; message: string } | undefined {
  const sidecar = pod.status?.containerStatuses?.find(({ state }) => state?.running);
  if (!sidecar || !hasSucceeded(job, pod)) return undefined;
  return {
    since: Math.max(...essentialStatusesOf(job, pod).map(finishedAt)),
    message: `Its own containers have succeeded, but "${sidecar.name}" still runs, so the Job does not end.`,
  };
}

/** Each init container that ends begins the wait for a start anew. -Infinity if none has. */
export function lastInitEndOf(pod: Pod): number {
  return Math.max(...initStatusesOf(pod).map(finishedAt).filter(Number.isFinite));
}
