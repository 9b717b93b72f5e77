// What the caches keep of a plain CronJob, its Jobs and their pods. The cached copy of a Job or a pod is given the label
// that names its ScheduledJob, so that it is found as ours are.
import { lastEditOf } from "../core/decision/observing/eras.js";
import type { ContainerStatus, CronJob, Job, Pod, StoredMeta } from "../core/kubernetes.js";
import { ANNOTATIONS, LABELS } from "../core/names.js";
import { formatTime } from "../core/time.js";
import { compact } from "./compact.js";
import { runMetadata, slimJob, slimPod } from "./slim.js";

export function slimObservedCronJob(cronJob: CronJob): CronJob {
  const { schedule, timeZone, suspend, concurrencyPolicy, startingDeadlineSeconds } = cronJob.spec;
  const { lastScheduleTime, active } = cronJob.status ?? {};
  const lastEdit = lastEditOf(cronJob);
  const managedFields = lastEdit > -Infinity ? [{ time: formatTime(lastEdit) }] : undefined;
  const slim: CronJob = {
    metadata: { ...runMetadata(cronJob.metadata, [], []), managedFields },
    spec: { schedule, timeZone, suspend, concurrencyPolicy, startingDeadlineSeconds, jobTemplate: {} },
    status: { lastScheduleTime, active: active?.map(({ name, uid }) => ({ name, uid })) },
  };
  return compact(slim, ["labels", "spec"]);
}

/** No label or annotation of ours counts here, whoever put it there. */
function filedUnder(observer: string, metadata: StoredMeta): StoredMeta {
  const { [LABELS.jobName]: jobName } = metadata.labels ?? {};
  const { [ANNOTATIONS.scheduledTimestamp]: tick } = metadata.annotations ?? {};
  return {
    ...metadata,
    labels: { [LABELS.scheduledJob]: observer, ...(jobName && { [LABELS.jobName]: jobName }) },
    annotations: tick ? { [ANNOTATIONS.scheduledTimestamp]: tick } : undefined,
  };
}

export function slimObservedJob(job: Job, observer: string): Job {
  const spec = { ...job.spec, podFailurePolicy: undefined };
  return slimJob({ ...job, metadata: filedUnder(observer, job.metadata), spec, isObserved: true });
}

export function slimObservedPod(pod: Pod, observer: string, previous: Pod | undefined): Pod {
  return slimPod({ ...pod, metadata: filedUnder(observer, pod.metadata) }, previous);
}

/** A container that restarts shows why it failed only in its `lastState`. None of our own does. */
export function withLastFailures(slim: Pod, pod: Pod, previous: Pod | undefined): Pod {
  if (pod.spec?.restartPolicy !== "OnFailure") return slim;
  const known = previous?.metadata.uid === pod.metadata.uid ? previous : undefined;
  for (const kind of ["containerStatuses", "initContainerStatuses"] as const) {
    for (const status of slim.status?.[kind] ?? []) {
      const [present, earlier] = [pod, known].map((copy) =>
        copy?.status?.[kind]?.find(({ name }) => name === status.name),
      );
      const terminated = lastFailureOf(present, earlier, pod.metadata.deletionTimestamp !== undefined);
      if (terminated) status.lastState = { terminated: { ...terminated, containerID: undefined } };
    }
  }
  return slim;
}

type Ending = NonNullable<ContainerStatus["state"]>["terminated"];

/** At the backoffLimit the pod is deleted. What its containers show from then on is the deletion's doing. */
function lastFailureOf(
  present: ContainerStatus | undefined,
  earlier: ContainerStatus | undefined,
  isDeleted: boolean,
): Ending {
  const states = isDeleted
    ? [earlier?.lastState, present?.lastState]
    : [present?.state, present?.lastState, earlier?.lastState];
  return states
    .map((state) => state?.terminated)
    .find((end) => end?.exitCode && end.reason !== "ContainerStatusUnknown");
}
