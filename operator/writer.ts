import type { CronJobManifest } from "../core/cronjob/render.js";
import type { Write } from "../core/decision/plan.js";
import type { CronJob, StoredMeta } from "../core/kubernetes.js";
import { API_VERSION, KIND } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Client, Query } from "../kube/client.js";
import { PATHS } from "../kube/resources.js";
import { scheduledJobPaths, type Caches } from "./caches.js";
import type { EventRecorder } from "./events.js";

/** Otherwise the API server drops a misspelt pod field without a word. */
const STRICT = { fieldValidation: "Strict" };

/** Makes a write fail unless the object is as we saw it. */
function precondition({ metadata }: { metadata: StoredMeta }): Pick<StoredMeta, "name" | "resourceVersion"> {
  return { name: metadata.name, resourceVersion: metadata.resourceVersion };
}

/** Carries out the decision's writes, and puts their results in the caches. */
export class Writer {
  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
    private readonly events: EventRecorder,
  ) {}

  async apply(write: Write, scheduledJob: ScheduledJob): Promise<void> {
    const { client, caches } = this;
    const { namespace, name } = scheduledJob.metadata;
    const pathOf = ({ metadata }: CronJob, part?: string): string => PATHS.cronJobs(namespace, metadata.name, part);

    const replace = (
      { cronJob, manifest }: { cronJob: CronJob; manifest: CronJobManifest },
      query: Query,
    ): Promise<CronJob> =>
      client.replace(
        pathOf(cronJob),
        { ...manifest, metadata: { ...manifest.metadata, ...precondition(cronJob) } },
        query,
      );

    switch (write.kind) {
      case "createCronJob":
        return caches.cronJobs.written(await client.create(PATHS.cronJobs(namespace), write.manifest, STRICT));
      case "prepareReplace":
        await replace(write, { ...STRICT, dryRun: "All" });
        return this.apply({ kind: "patchCronJobStatus", cronJob: write.cronJob, status: write.status }, scheduledJob);
      case "replaceCronJob":
        return caches.cronJobs.written(await replace(write, STRICT));
      case "patchCronJob": {
        const body = { ...write.patch, metadata: { ...write.patch.metadata, ...precondition(write.cronJob) } };
        return caches.cronJobs.written(await client.patch(pathOf(write.cronJob), body));
      }
      case "patchCronJobStatus": {
        const body = { metadata: precondition(write.cronJob), status: write.status };
        return caches.cronJobs.written(await client.patch(pathOf(write.cronJob, "status"), body));
      }
      case "writeStatus": {
        const body = {
          apiVersion: API_VERSION,
          kind: KIND,
          metadata: precondition(scheduledJob),
          status: write.status,
        };
        caches.scheduledJobs.written(await client.replace(scheduledJobPaths(namespace, name, "status"), body));
        return this.events.record(scheduledJob, write.events);
      }
      case "deleteJob":
        await client.delete(PATHS.jobs(namespace, write.job.metadata.name), write.job.metadata.uid);
        return caches.jobs.deleting(write.job);
    }
  }
}
