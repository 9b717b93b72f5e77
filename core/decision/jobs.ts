import { mainContainer } from "../cronjob/pod.js";
import { createdAt, isOwnedBy, type ContainerStatus, type Job, type Pod } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";

type JobCondition = NonNullable<NonNullable<Job["status"]>["conditions"]>[number];

/** The condition that ended a Job. It is not the first in the list. */
export function ending(job: Job): JobCondition | undefined {
  return job.status?.conditions?.find(
    ({ type, status }) => (type === "Complete" || type === "Failed") && status === "True",
  );
}

export function isFinished(job: Job): boolean {
  return ending(job) !== undefined;
}

/** The tick that the CronJob controller made this Job for. A Job that someone made by hand has none. */
export function tickOf(job: Job): number | undefined {
  const tick = Date.parse(job.metadata.annotations?.[ANNOTATIONS.scheduledTimestamp] ?? "");
  return Number.isNaN(tick) ? undefined : tick;
}

export function scheduledTimeOf(job: Job): number {
  return tickOf(job) ?? createdAt(job);
}

/** The Job's attempts, oldest first. */
export function podsOf(job: Job, pods: Pod[]): Pod[] {
  return pods.filter((pod) => isOwnedBy(pod, job)).sort((a, b) => createdAt(a) - createdAt(b));
}

export function hasStopped(pod: Pod): boolean {
  return pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";
}

/** The Job's template names the main container, since a webhook may have put another first in the pod. */
export function mainStatusOf(job: Job, pod: Pod | undefined): ContainerStatus | undefined {
  const main = mainContainer(job.spec.template.spec?.containers);
  return pod?.status?.containerStatuses?.find(({ name }) => name === main?.name);
}

export function failedContainerOf(job: Job, pod: Pod): ContainerStatus | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const candidates = [mainStatusOf(job, pod), ...initContainerStatuses, ...containerStatuses];
  return candidates.find((container) => container?.state?.terminated?.exitCode);
}

/** The container whose log explains an attempt. */
export function tellingContainerOf(job: Job, pod: Pod): string | undefined {
  const failed = pod.status?.phase === "Failed" ? failedContainerOf(job, pod) : undefined;
  return (failed ?? mainContainer(job.spec.template.spec?.containers))?.name;
}
