import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import type { Cluster } from "./cluster.js";

/** The jobs of its namespace, with itself as it was given. `undefined` for a user who may not list them. */
export async function neighboursOf(cluster: Cluster, job: ScheduledJob): Promise<ScheduledJob[] | undefined> {
  const all = await cluster.scheduledJobs(job.metadata.namespace).catch(ignoring(403));
  return all && [job, ...all.filter(({ metadata }) => metadata.name !== job.metadata.name)];
}
