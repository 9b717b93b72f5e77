// The owner of a plain CronJob, who keeps it with kubectl. Where there is nothing to do it to, nothing happens.
import type { Json } from "../journal.js";
import { errorOf, type Cluster } from "./cluster.js";
import { merge } from "./json.js";
import { APP_LABEL, controlledBy, ownerOf } from "./objects.js";

const ACTOR = "owner";

/** Kubernetes' defaults, but that a Job gets one attempt. */
const USUAL = {
  schedule: "* * * * *",
  concurrencyPolicy: "Allow",
  successfulJobsHistoryLimit: 3,
  failedJobsHistoryLimit: 1,
  backoffLimit: 0,
  completions: 1,
  parallelism: 1,
  restartPolicy: "Never",
};
/** No history lasts until then. */
const NEXT_YEAR = "0 0 1 1 *";

export class Owner {
  private manualJobs = 0;

  constructor(private readonly cluster: Cluster) {}

  /** Creates or edits it. `fields` are those of the CronJob, its Job and its pod, side by side. */
  apply(name: string, fields: Json): void {
    const { api } = this.cluster;
    if (api.find("cronjobs", name)) return void api.patch(ACTOR, "cronjobs", name, { spec: specOf(fields) });
    const template = {
      metadata: { labels: { [APP_LABEL]: name } },
      spec: { containers: [{ name: "main", image: "work" }] },
    };
    const spec = merge(specOf({ ...USUAL, ...fields }), { jobTemplate: { spec: { template } } });
    const metadata = { name, managedFields: [] };
    api.create(ACTOR, "cronjobs", { apiVersion: "batch/v1", kind: "CronJob", metadata, spec });
  }

  /** As `kubectl create job --from`. The controller never lists such a Job as active. */
  createJob(name: string): void {
    const { api } = this.cluster;
    const cronJob = api.find("cronjobs", name);
    if (!cronJob) return;
    const metadata = {
      name: `${name}-by-hand-${++this.manualJobs}`,
      annotations: { "cronjob.kubernetes.io/instantiate": "manual" },
      ownerReferences: controlledBy("CronJob", cronJob),
    };
    // A quota refuses this one too.
    errorOf(() => api.create(ACTOR, "jobs", merge(cronJob.spec.jobTemplate, { metadata })));
  }

  /** As `kubectl delete --cascade=orphan`. */
  orphanJobs(name: string): void {
    const { api } = this.cluster;
    const cronJob = api.find("cronjobs", name);
    if (!cronJob) return;
    for (const { metadata } of api.list("jobs").filter((job) => ownerOf(job)?.uid === cronJob.metadata.uid)) {
      api.patch("garbage-collector", "jobs", metadata.name, { metadata: { ownerReferences: null } });
    }
    api.delete(ACTOR, "cronjobs", name);
  }

  resumeAll(): void {
    for (const name of this.names) this.apply(name, { suspend: false });
  }

  stopSchedules(): void {
    for (const name of this.names) this.apply(name, { schedule: NEXT_YEAR });
  }

  private get names(): string[] {
    const plain = this.cluster.api.list("cronjobs").filter((cronJob) => !ownerOf(cronJob));
    return plain.map(({ metadata }) => metadata.name);
  }
}

function specOf(fields: Json): Json {
  const { backoffLimit, activeDeadlineSeconds, ttlSecondsAfterFinished, completions, parallelism, ...rest } = fields;
  const { restartPolicy, ...ofCronJob } = rest;
  const ofJob = { backoffLimit, activeDeadlineSeconds, ttlSecondsAfterFinished, completions, parallelism };
  return { ...ofCronJob, jobTemplate: { spec: { ...ofJob, template: { spec: { restartPolicy } } } } };
}
