// What a Job's pods tell before the Job controller has counted them. `attempts` are those pods, oldest first.
import { hasSeveralPods } from "../../cronjob/containers.js";
import { endsRetries } from "../../cronjob/skip-codes.js";
import type { Job, Pod } from "../../kubernetes.js";

export function countFailures(job: Job, attempts: Pod[]): number {
  return Math.max(job.status?.failed ?? 0, attempts.filter(({ status }) => status?.phase === "Failed").length);
}

/** Its last attempt is over, and Kubernetes will make no other. */
export function isAboutToEnd(job: Job, attempts: Pod[]): boolean {
  const hasSucceeded = attempts.at(-1)?.status?.phase === "Succeeded" && !hasSeveralPods(job);
  const isOutOfRetries = countFailures(job, attempts) > (job.spec.backoffLimit ?? Infinity);
  return hasSucceeded || isOutOfRetries || attempts.some((pod) => endsRetries(job, pod));
}
