// Ends runs that would hold their lock for ever: those that never start, and those kept alive by a sidecar.
import { createdAt, type Job, type Pod } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import { truncate } from "../text.js";
import { MINUTE, SECOND } from "../time.js";
import type { Draft } from "./draft.js";
import {
  essentialStatusesOf,
  hasStopped,
  hasSucceeded,
  isBeingDeleted,
  isFinished,
  mainStatusOf,
  podsOf,
  releasedAt,
} from "../cronjob/jobs.js";

/** The Job controller waits at most this long before a retry. */
const LONGEST_BACKOFF = 10 * MINUTE;
/** Time for a sidecar to notice that the job has ended. */
const SIDECAR_GRACE = 10 * SECOND;

export function endStuckRuns(draft: Draft): void {
  for (const run of draft.active) {
    const job = draft.jobOf(run);
    if (!job || job.spec.suspend || isFinished(job) || isBeingDeleted(job)) continue;
    const { annotations = {} } = job.metadata;
    // We would not see the later pods of an inherited Job, whose template lacks our labels.
    if (annotations[ANNOTATIONS.neverStarted] ?? annotations[ANNOTATIONS.inherited]) continue;
    const attempts = podsOf(job, draft.observation.pods);
    const pod = attempts.findLast((attempt) => !hasStopped(attempt));
    const hasStarted =
      pod && essentialStatusesOf(job, pod).every((status) => status?.state?.running ?? status?.state?.terminated);
    if (hasStarted) stopSidecars(draft, job, pod);
    else if (draft.reached(pendingSince(draft, job, attempts, pod) + draft.spec.pendingTimeoutSeconds * SECOND))
      failPending(draft, job, pod);
  }
}

function pendingSince({ observation }: Draft, job: Job, attempts: Pod[], pod: Pod | undefined): number {
  const isRetry = (job.status?.failed ?? 0) > 0 || attempts.some(hasStopped);
  if (!isRetry) return Date.parse(job.status?.startTime ?? "") || releasedAt(job);
  if (pod) return createdAt(pod);
  const last = attempts.at(-1);
  if (last?.status?.phase === "Succeeded") return Infinity;
  const endedAt = Date.parse(mainStatusOf(job, last)?.state?.terminated?.finishedAt ?? "") || last?.goneAt;
  return (endedAt ?? Math.max(observation.watchingSince, releasedAt(job))) + LONGEST_BACKOFF;
}

function failPending(draft: Draft, job: Job, pod: Pod | undefined): void {
  const warning = draft.observation.warnings.get(job.metadata.uid);
  if (warning === undefined) {
    draft.lookup ??= { kind: "pendingJob", job };
    return;
  }
  const cause = (pod && explainPending(pod)) ?? (warning || "Kubernetes gives no reason.");
  const annotations = {
    [ANNOTATIONS.neverStarted]: truncate(`It had not started after ${draft.spec.pendingTimeoutSeconds} s. ${cause}`),
  };
  // A deadline in the past has the Job controller remove the pod and fail the Job.
  draft.writes.push({
    kind: "patchJob",
    job,
    patch: { metadata: { annotations }, spec: { activeDeadlineSeconds: 1 } },
  });
}

function explainPending({ status }: Pod): string | undefined {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const unscheduled = status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const { reason, message } =
    containers.map(({ state }) => state?.waiting).find((waiting) => waiting?.message) ?? unscheduled ?? {};
  if (message) return `${reason}: ${message}`;
  const initializing = status?.initContainerStatuses?.findLast(({ state }) => state?.running);
  return initializing && `The init container "${initializing.name}" was still running.`;
}

function stopSidecars(draft: Draft, job: Job, pod: Pod): void {
  if (pod.metadata.deletionTimestamp || pod.metadata.annotations?.[ANNOTATIONS.sidecarsStopped]) return;
  if (!pod.status?.containerStatuses?.some(({ state }) => !state?.terminated)) return;
  const ends = essentialStatusesOf(job, pod).map(
    (status) => Date.parse(status?.state?.terminated?.finishedAt ?? "") || Infinity,
  );
  if (!draft.reached(Math.max(...ends) + SIDECAR_GRACE)) return;

  // A deadline on the pod keeps its log, but fails it, and a run that has succeeded must not be retried for that.
  const backoffLimit = job.status?.failed ?? 0;
  if (hasSucceeded(job, pod) && job.spec.backoffLimit !== backoffLimit) {
    draft.writes.push({ kind: "patchJob", job, patch: { spec: { backoffLimit } } });
  } else {
    const metadata = { annotations: { [ANNOTATIONS.sidecarsStopped]: "true" } };
    draft.writes.push({ kind: "patchPod", pod, patch: { metadata, spec: { activeDeadlineSeconds: 1 } } });
  }
}
