import { podsOf } from "../core/cronjob/jobs.js";
import type { CronJob, Job, Pod } from "../core/kubernetes.js";
import { LABELS, MANAGED_SELECTOR, MANAGER } from "../core/names.js";
import { MINUTE } from "../core/time.js";
import type { Client } from "../kube/client.js";
import { PATHS, type KubeObject } from "../kube/resources.js";
import type { Caches } from "./caches.js";

/** Only what the watch would also bring may enter a cache, or nothing would ever take it out again. */
function isWatched<T extends KubeObject>(object: T | undefined): object is T {
  const labels = object?.metadata.labels;
  return labels?.[LABELS.managedBy] === MANAGER && LABELS.scheduledJob in labels;
}

/** Reads from the API server itself, and brings the caches up to date with what it finds. */
export class Lookups {
  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
  ) {}

  async cronJob(namespace: string, name: string): Promise<CronJob | undefined> {
    const cronJob = await this.client.find<CronJob>(PATHS.cronJobs(namespace, name));
    if (isWatched(cronJob)) this.caches.cronJobs.written(cronJob);
    return cronJob;
  }

  async job(namespace: string, name: string): Promise<void> {
    const job = await this.client.find<Job>(PATHS.jobs(namespace, name));
    if (isWatched(job)) this.caches.jobs.written(job);
  }

  /** By name, which unlike a list costs the same however many Jobs the namespace has. */
  async ticks(namespace: string, cronJobName: string, ticks: number[]): Promise<void> {
    await Promise.all([
      this.cronJob(namespace, cronJobName),
      ...ticks.map((tick) => this.job(namespace, `${cronJobName}-${tick / MINUTE}`)),
    ]);
  }

  /** Resolves to the newest warning about the Job's last pod or, where it has none, about the Job. */
  async pendingJob(job: Job): Promise<string> {
    const { namespace, name } = job.metadata;
    const labelSelector = `${MANAGED_SELECTOR},${LABELS.jobName}=${name}`;
    const pods = await this.client.list<Pod>(PATHS.pods(namespace), { labelSelector });
    for (const pod of pods) this.caches.pods.written(pod);

    const subject = podsOf(job, pods).findLast((pod) => pod.status?.phase === "Pending") ?? job;
    const fieldSelector = `involvedObject.uid=${subject.metadata.uid},type=Warning`;
    const warnings = await this.client.list<{ reason: string; message: string }>(PATHS.events(namespace), {
      fieldSelector,
    });
    const newest = warnings.at(-1);
    return newest ? `${newest.reason}: ${newest.message}` : "";
  }
}
