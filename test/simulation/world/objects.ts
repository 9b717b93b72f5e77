// Questions about Kubernetes' own fields.
import type { Json } from "../journal.js";

export const NAMESPACE = "shop";
export const JOB_NAME_LABEL = "batch.kubernetes.io/job-name";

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

/** Nothing in this world has two owners. */
export function ownerOf(object: Json): Json | undefined {
  return object.metadata.ownerReferences?.[0];
}

export function controlledBy(kind: "CronJob" | "Job", { metadata: { name, uid } }: Json): Json[] {
  return [{ apiVersion: "batch/v1", kind, name, uid, controller: true }];
}
