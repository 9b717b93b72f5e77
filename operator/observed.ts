// With `observe`, the watches bring every CronJob and Job, and the pods of every Job. This says what the caches keep.
import { tickOf } from "../core/cronjob/jobs.js";
import { isManaged } from "../core/cronjob/managed.js";
import { createdAt, type CronJob, type Job, type Pod } from "../core/kubernetes.js";
import { ANNOTATIONS, cronJobNamedIn, LABELS } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import { slimObservedCronJob, slimObservedJob, slimObservedPod, withLastFailures } from "./slim-observed.js";
import { slimCronJob, slimJob, slimPod } from "./slim.js";

function ownerOf({ metadata }: Job | Pod, kind: string): string | undefined {
  return metadata.ownerReferences?.find((owner) => owner.kind === kind && owner.apiVersion.startsWith("batch/"))?.name;
}

/** What is kept stays so until it is deleted, even if it is orphaned or its ScheduledJob goes. */
function earlierFilingOf<T extends Job | Pod>({ metadata }: T, previous: T | undefined): string | undefined {
  const isSame = previous?.metadata.uid === metadata.uid && !isManaged(previous);
  return isSame ? previous.metadata.labels?.[LABELS.scheduledJob] : undefined;
}

export class Observed {
  constructor(private readonly caches: { mayObserve: boolean; scheduledJobs: Store<ScheduledJob>; jobs: Store<Job> }) {}

  isForeign(object: CronJob | Job | Pod): boolean {
    return this.caches.mayObserve && !isManaged(object);
  }

  readonly wantsJob = (job: Job, previous?: Job): boolean =>
    !this.isForeign(job) || this.observerOfJob(job, previous) !== undefined;

  readonly wantsPod = (pod: Pod, previous?: Pod): boolean =>
    !this.isForeign(pod) || this.observerOfPod(pod, previous) !== undefined;

  /** Every CronJob is kept, since there are few, so that a new watch finds its own there. */
  readonly slimCronJob = (cronJob: CronJob): CronJob =>
    this.isForeign(cronJob) ? slimObservedCronJob(cronJob) : slimCronJob(cronJob);

  readonly slimJob = (job: Job, previous?: Job): Job => {
    const observer = this.isForeign(job) ? this.observerOfJob(job, previous) : undefined;
    if (observer !== undefined) return slimObservedJob(job, observer);
    // Our labels do not change how a Job that ran during its adoption is to be judged.
    const { namespace, labels, annotations } = job.metadata;
    const wasObserved =
      annotations?.[ANNOTATIONS.inherited] && this.ifObserving(namespace, labels?.[LABELS.scheduledJob]);
    return slimJob(wasObserved ? { ...job, isObserved: true } : job);
  };

  readonly slimPod = (pod: Pod, previous?: Pod): Pod => {
    const observer = this.isForeign(pod) ? this.observerOfPod(pod, previous) : undefined;
    const slim = observer === undefined ? slimPod(pod, previous) : slimObservedPod(pod, observer, previous);
    return withLastFailures(slim, pod, previous);
  };

  private observerOfJob(job: Job, previous: Job | undefined): string | undefined {
    const { namespace, name } = job.metadata;
    const isOrphan = !job.metadata.ownerReferences?.length && tickOf(job) !== undefined;
    const orphanOf = isOrphan ? cronJobNamedIn(name, createdAt(job)) : undefined;
    return earlierFilingOf(job, previous) ?? this.ifObserving(namespace, ownerOf(job, "CronJob") ?? orphanOf);
  }

  /** A pod can come before its Job does, and then only the Job's name tells. */
  private observerOfPod(pod: Pod, previous: Pod | undefined): string | undefined {
    const { namespace } = pod.metadata;
    const name = ownerOf(pod, "Job") ?? "";
    const job = this.caches.jobs.get(keyOf({ namespace, name }));
    const ofJob = job?.isObserved ? job.metadata.labels?.[LABELS.scheduledJob] : undefined;
    return earlierFilingOf(pod, previous) ?? ofJob ?? this.ifObserving(namespace, cronJobNamedIn(name, createdAt(pod)));
  }

  /** An adopted job still has the Jobs that it observed. */
  private ifObserving(namespace: string, name: string | undefined): string | undefined {
    const job = name === undefined ? undefined : this.caches.scheduledJobs.get(keyOf({ namespace, name }));
    return job?.spec.observe || job?.status?.ledger?.observedSince ? name : undefined;
  }
}
