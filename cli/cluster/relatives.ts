// Reads the other jobs of a job's chain or pool.
import { Relatives } from "../../core/relatives.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { tell } from "../output.js";
import type { Cluster } from "./cluster.js";

/** The job whose occurrences it has: itself, unless it is a step of a chain that is whole. */
export async function headOf(cluster: Cluster, job: ScheduledJob): Promise<ScheduledJob> {
  const head = job.status?.chain?.head;
  return head ? cluster.scheduledJob(head) : job;
}

/** The jobs of its namespace, with itself as it was given. `undefined` for a user who may not list them. */
export async function neighboursOf(cluster: Cluster, job: ScheduledJob): Promise<ScheduledJob[] | undefined> {
  const all = await cluster.scheduledJobs(job.metadata.namespace).catch(ignoring(403));
  // Only the others can tell that a job is a head, unless it happens to owe them a verdict.
  if (!all && (job.spec.after ?? job.spec.pool ?? job.status?.ledger?.owed)) {
    tell(`You may not list the jobs of ${job.metadata.namespace}, so this leaves out the rest of its chain or pool.`);
  }
  return all && [job, ...all.filter(({ metadata }) => metadata.name !== job.metadata.name)];
}

export async function relativesOf(cluster: Cluster, job: ScheduledJob): Promise<Relatives | undefined> {
  const all = await neighboursOf(cluster, job);
  return all && new Relatives(all);
}
