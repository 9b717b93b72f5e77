// A pod ends only with its last container. So we stop the rest of them once the run's result is settled.
import { essentialStatusesOf, failedContainerOf, finishedAt, hasSucceeded } from "../../cronjob/containers.js";
import type { Job, Pod } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import { SECOND } from "../../time.js";
import type { Effects } from "../effects.js";
import { endPod, forbidRetries } from "./endings.js";

/** Time for the other containers to notice. */
const GRACE = 10 * SECOND;

/** When one of the run's containers failed, or the last of them succeeded. Infinity until then. */
export function workEndedAt(job: Job, pod: Pod): number {
  return Math.min(finishedAt(failedContainerOf(job, pod)), Math.max(...essentialStatusesOf(job, pod).map(finishedAt)));
}

export function stopLeftovers(job: Job, pod: Pod, now: number): Effects {
  if (pod.metadata.deletionTimestamp || pod.metadata.annotations?.[ANNOTATIONS.sidecarsStopped]) return {};
  if (!pod.status?.containerStatuses?.some(({ state }) => !state?.terminated)) return {};
  const stopAt = workEndedAt(job, pod) + GRACE;
  if (now < stopAt) return { wakeTimes: [stopAt] };

  // Ending the pod fails it, and a run that has succeeded must not be retried for that.
  const preparation = hasSucceeded(job, pod) ? forbidRetries(job) : undefined;
  return { writes: [preparation ?? endPod(pod, { [ANNOTATIONS.sidecarsStopped]: "true" })] };
}
