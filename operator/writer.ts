import { scheduledJobPaths } from "../client/paths.js";
import { jobFor } from "../core/cronjob/gate.js";
import { podsOf } from "../core/cronjob/jobs.js";
import { lockIdOn } from "../core/cronjob/labels.js";
import { hasLabels, wasMadeFor } from "../core/decision/cronjob/ownership.js";
import type { News, Patch, SpecWrite, Write } from "../core/decision/plan.js";
import { isOwnedBy, type CronJob, type Job, type Pod, type StoredMeta } from "../core/kubernetes.js";
import { ANNOTATIONS, LABELS, managedLabels } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { ApiError } from "../kube/api-error.js";
import type { Client, Query } from "../kube/client.js";
import { PATHS, type Paths } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import type { Caches } from "./caches.js";

type Stored = { metadata: StoredMeta };

/** Otherwise the API server drops a misspelt pod field without a word. */
const STRICT = { fieldValidation: "Strict" };

function pathOf(paths: Paths, { metadata }: Stored, subresource?: string): string {
  return paths(metadata.namespace, metadata.name, subresource);
}

/** Makes a write fail unless the object is as we saw it. */
function ifUnchanged<T extends { metadata?: object }>({ metadata: { name, resourceVersion } }: Stored, body: T): T {
  return { ...body, metadata: { ...body.metadata, name, resourceVersion } };
}

function cached<T extends Stored>(store: Store<T>, object: T): T {
  store.written(object);
  return object;
}

/** Carries out the decision's writes, and puts their results in the caches. */
export class Writer {
  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
    private readonly onStatus: (scheduledJob: ScheduledJob, news: News) => void,
  ) {}

  /** Throws if the API server would refuse the write. */
  async rehearse(write: SpecWrite): Promise<void> {
    await this.writeSpec(write, { dryRun: "All" });
  }

  /** Resolves to the object as it was stored, if the write made or changed one. */
  async apply(write: Write, scheduledJob: ScheduledJob): Promise<Stored | void> {
    const { client, caches } = this;
    const { namespace } = scheduledJob.metadata;
    switch (write.kind) {
      case "createCronJob":
        if (scheduledJob.status?.ledger) await this.assertAlive(scheduledJob);
        return cached(caches.cronJobs, await client.create(PATHS.cronJobs(namespace), write.manifest, STRICT));
      case "replaceCronJob":
        if (!isOwnedBy(write.cronJob, scheduledJob)) await this.assertAlive(scheduledJob);
        return cached(caches.cronJobs, await this.writeSpec(write));
      case "patchCronJob":
        return cached(caches.cronJobs, await this.writeSpec(write));
      case "patchCronJobStatus": {
        const body = ifUnchanged(write.cronJob, { metadata: {}, status: write.status });
        return cached(caches.cronJobs, await client.patch(pathOf(PATHS.cronJobs, write.cronJob, "status"), body));
      }
      case "writeStatus": {
        // A PUT would have to repeat every label and annotation. Without them, the API server forgets who manages
        // them, and one that is later removed from Git stays on the job.
        const stored = await client.jsonPatch<ScheduledJob>(pathOf(scheduledJobPaths, scheduledJob, "status"), [
          { op: "replace", path: "/metadata/resourceVersion", value: scheduledJob.metadata.resourceVersion },
          { op: "add", path: "/status", value: write.status },
        ]);
        this.onStatus(scheduledJob, write);
        return cached(caches.scheduledJobs, stored);
      }
      case "createJob": {
        // The cache does not keep the template.
        const cronJob = await client.get<CronJob>(pathOf(PATHS.cronJobs, write.cronJob));
        if (cronJob.metadata.uid !== write.cronJob.metadata.uid) throw new Error("The CronJob has been replaced");
        return cached(caches.jobs, await client.create(PATHS.jobs(namespace), jobFor(cronJob, write.run)));
      }
      case "inheritJob":
        return this.inherit(write.cronJob, write.name, scheduledJob);
      case "patchJob":
        return cached(caches.jobs, await this.patch(PATHS.jobs, write.job, write.patch));
      case "deleteJob":
        await this.delete(PATHS.jobs, write.job);
        return caches.jobs.deleting(write.job);
      case "patchPod":
        return cached(caches.pods, await this.patch(PATHS.pods, write.pod, write.patch));
      case "takeLease": {
        const { replacing, lease } = write;
        return cached(
          caches.leases,
          await (replacing
            ? client.replace(pathOf(PATHS.leases, replacing), ifUnchanged(replacing, lease))
            : client.create(PATHS.leases(namespace), lease)),
        );
      }
      case "deleteLease":
        await this.delete(PATHS.leases, write.lease);
        return caches.leases.deleting(write.lease);
    }
  }

  /** A job's deletion may show on its CronJob first. Taking that back, or making another, would get it deleted too. */
  private async assertAlive(scheduledJob: ScheduledJob): Promise<void> {
    const { metadata } = (await this.client.find<ScheduledJob>(pathOf(scheduledJobPaths, scheduledJob))) ?? {};
    if (metadata?.uid !== scheduledJob.metadata.uid || metadata.deletionTimestamp)
      throw new ApiError(409, "The ScheduledJob has been deleted");
  }

  private async inherit(cronJob: CronJob, name: string, scheduledJob: ScheduledJob): Promise<void> {
    const owner = scheduledJob.metadata;
    const { client, caches } = this;
    const job = await client.find<Job>(PATHS.jobs(owner.namespace, name));
    if (!job || !isOwnedBy(job, cronJob) || !wasMadeFor(job, scheduledJob) || hasLabels(job, managedLabels(owner.name)))
      return;
    const labels = { ...managedLabels(owner.name), [LABELS.lock]: lockIdOn(cronJob) };
    const pods = await client.list<Pod>(PATHS.pods(owner.namespace), { labelSelector: `${LABELS.jobName}=${name}` });
    for (const pod of podsOf(job, pods)) {
      caches.pods.written(await client.patch(pathOf(PATHS.pods, pod), { metadata: { labels, uid: pod.metadata.uid } }));
    }
    const metadata = { labels, annotations: { [ANNOTATIONS.inherited]: "true" }, uid: job.metadata.uid };
    caches.jobs.written(await client.patch(pathOf(PATHS.jobs, job), { metadata }));
  }

  private writeSpec(write: SpecWrite, query?: Query): Promise<CronJob> {
    if (write.kind === "patchCronJob") return this.patch(PATHS.cronJobs, write.cronJob, write.patch, query);
    const body = ifUnchanged(write.cronJob, write.manifest);
    return this.client.replace(pathOf(PATHS.cronJobs, write.cronJob), body, { ...STRICT, ...query });
  }

  private delete(paths: Paths, object: Stored): Promise<void> {
    const { uid, resourceVersion } = object.metadata;
    return this.client.delete(pathOf(paths, object), uid, { resourceVersion });
  }

  private patch<T extends Stored>(paths: Paths, object: T, patch: Patch, query?: Query): Promise<T> {
    return this.client.patch(pathOf(paths, object), ifUnchanged(object, patch), query);
  }
}
