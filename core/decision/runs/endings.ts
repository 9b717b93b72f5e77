// The writes by which we end a run. Each leaves a note, from which the verdict learns why.
import type { Job, Pod } from "../../kubernetes.js";
import type { Write } from "../plan.js";
import { countFailures } from "./attempts.js";

type Note = Record<string, string>;

/** A deadline on the pod has its node stop the containers. The pod fails, and stays, with its log. */
export function endPod(pod: Pod, annotations: Note): Write {
  return { kind: "patchPod", pod, patch: { metadata: { annotations }, spec: { activeDeadlineSeconds: 1 } } };
}

/** The write that makes the present attempt the last, unless it is. With a lower limit, Kubernetes would delete its pod. */
export function forbidRetries(job: Job, attempts: Pod[] = []): Write | undefined {
  const backoffLimit = countFailures(job, attempts);
  return job.spec.backoffLimit === backoffLimit
    ? undefined
    : { kind: "patchJob", job, patch: { spec: { backoffLimit } } };
}

/**
 * A deadline in the past has the Job controller remove the pod and fail the Job. If it has not seen the Job yet, the
 * deadline begins only when it does, so it must not make a pod then.
 */
export function endJob(job: Job, annotations: Note): Write {
  const spec = { activeDeadlineSeconds: 1, ...(!job.status?.startTime && { parallelism: 0 }) };
  return { kind: "patchJob", job, patch: { metadata: { annotations }, spec } };
}
