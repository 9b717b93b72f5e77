// Someone else in the namespace, who knows nothing of cronward.
import type { Cluster } from "./cluster.js";
import { ownerOf } from "./objects.js";

export class Stranger {
  constructor(private readonly cluster: Cluster) {}

  /** Makes a CronJob of their own, if the name is free. */
  createCronJob(name: string): void {
    const { api } = this.cluster;
    if (api.find("cronjobs", name)) return;
    const template = { spec: { containers: [{ name: "theirs", image: "theirs" }], restartPolicy: "Never" } };
    const spec = { schedule: "*/2 * * * *", jobTemplate: { spec: { template } } };
    api.create("stranger", "cronjobs", { metadata: { name }, spec });
  }

  /** Starts a suspended Job, as a batch scheduler such as Kueue does. */
  unsuspendJob(cronJobName: string): void {
    const { api } = this.cluster;
    const job = api.list("jobs").find((candidate) => candidate.spec.suspend && ownerOf(candidate).name === cronJobName);
    if (job) api.patch("stranger", "jobs", job.metadata.name, { spec: { suspend: false } });
  }

  /** Takes back a running Job, as such a scheduler does to make room. */
  suspendJob(cronJobName: string): void {
    const { api } = this.cluster;
    const job = api
      .list("jobs")
      .find((candidate) => candidate.status?.active && ownerOf(candidate).name === cronJobName);
    if (job) api.patch("stranger", "jobs", job.metadata.name, { spec: { suspend: true } });
  }

  leave(): void {
    const { api } = this.cluster;
    for (const { metadata, spec } of api.list("cronjobs")) {
      if (spec.jobTemplate.spec.template.spec.containers[0].image === "theirs") {
        api.delete("stranger", "cronjobs", metadata.name);
      }
    }
  }
}
