// Questions about Kubernetes' own fields.
import type { Json } from "../journal.js";

export const NAMESPACE = "shop";
export const JOB_NAME_LABEL = "batch.kubernetes.io/job-name";
/** On the pods of a plain CronJob, its name. */
export const APP_LABEL = "app";

export function hasCondition(object: Json, type: string): boolean {
  return (
    object.status?.conditions?.some((condition) => condition.type === type && condition.status === "True") ?? false
  );
}

export function isFinished(job: Json): boolean {
  return hasCondition(job, "Complete") || hasCondition(job, "Failed");
}

export function hasEnded(pod: Json): boolean {
  return pod.status.phase === "Succeeded" || pod.status.phase === "Failed";
}

export function restartsOf(pod: Json): number {
  return pod?.status.containerStatuses?.[0].restartCount ?? 0;
}

/** Nothing in this world has two owners. */
export function ownerOf(object: Json): Json | undefined {
  return object.metadata.ownerReferences?.[0];
}

export function controlledBy(kind: "CronJob" | "Job", { metadata: { name, uid } }: Json): Json[] {
  return [{ apiVersion: "batch/v1", kind, name, uid, controller: true }];
}
