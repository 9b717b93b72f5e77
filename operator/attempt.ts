// Where a run's log is, for its notifications and for the archive.
import { tellingPodOf } from "../core/cronjob/containers.js";
import { podsOf } from "../core/cronjob/jobs.js";
import type { Job, Pod } from "../core/kubernetes.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Caches } from "./caches.js";

/** One pod of a run, with its Job. */
export interface Attempt {
  job: Job;
  pod: Pod;
}

/** The attempt that explains a run which has its verdict. */
export function tellingAttemptOf(
  caches: Caches,
  scheduledJob: ScheduledJob,
  jobName: string | undefined,
): Attempt | undefined {
  const { jobs, pods } = caches.childrenOf(scheduledJob);
  const recorded = scheduledJob.status?.ledger?.recorded ?? [];
  const job = jobs.find(({ metadata }) => metadata.name === jobName && recorded.includes(metadata.uid));
  const pod = job && tellingPodOf(job, podsOf(job, pods));
  return job && pod && { job, pod };
}

export function nodeOf({ pod }: Attempt): string {
  return pod.spec?.nodeName ?? pod.status?.hostIP ?? "";
}
