import { setTimeout as sleep } from "node:timers/promises";
import { scheduledJobPaths } from "../../client/paths.js";
import { jobsOf } from "../../client/jobs.js";
import { isGated } from "../../core/cronjob/gate.js";
import { CONTROLLER_LAG } from "../../core/cronjob/lag.js";
import { inField } from "../../core/errors.js";
import type { CronJob, Job } from "../../core/kubernetes.js";
import {
  checkEjectable,
  checkObservedEjectable,
  gateEmptying,
  lossesOf,
  plainCronJobPatch,
} from "../../core/migration/eject.js";
import { cronJobName } from "../../core/names.js";
import { isObserved } from "../../core/observing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring, isStale } from "../../kube/api-error.js";
import { PATHS } from "../../kube/resources.js";
import { Cluster } from "../cluster/cluster.js";
import { waitFor } from "../cluster/poll.js";
import type { ClusterOptions } from "../options.js";
import { print } from "../output.js";

export interface EjectOptions extends ClusterOptions {
  dryRun?: boolean;
}

const ATTEMPTS = 5;

export async function eject(name: string, { dryRun, ...options }: EjectOptions): Promise<void> {
  const cluster = new Cluster(options);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) if (await tryToEject(cluster, name, dryRun)) return;
  throw new Error(`${name} keeps changing while it is checked, so it is not ejected. Try again between its runs.`);
}

/** Gives false, and has changed nothing, if the job was written to after it had been checked. */
async function tryToEject(cluster: Cluster, name: string, dryRun = false): Promise<boolean> {
  const { client } = cluster;
  const job = await cluster.scheduledJob(name);
  const { namespace, uid, resourceVersion } = job.metadata;
  const neighbours = await cluster.scheduledJobs(namespace);
  if (isObserved(job)) return ejectObserved(cluster, job, neighbours, dryRun).then(() => true);
  inField(`Cannot eject ${name}`, () => checkEjectable(job, neighbours));
  const jobPath = scheduledJobPaths(namespace, job.metadata.name);
  const cronJobPath = PATHS.cronJobs(namespace, cronJobName(job.metadata.name));
  const patch = plainCronJobPatch(job);

  // A missing permission must show before the ScheduledJob is gone.
  const before = await client.get<CronJob>(cronJobPath);
  await client.patch(cronJobPath, patch, { dryRun: "All" });
  try {
    await client.delete(jobPath, uid, {
      resourceVersion,
      propagationPolicy: "Orphan",
      dryRun: dryRun ? ["All"] : undefined,
    });
  } catch (error) {
    if (isStale(error)) return false;
    throw error;
  }
  if (!dryRun) {
    // Until the operator has seen the deletion, it would take the patch for a hand edit and undo it.
    const isGone = await waitFor("the ScheduledJob to go", 30, async () => !(await client.find(jobPath)));
    const isPlain =
      isGone &&
      (await waitFor("the operator to let go", 30, async () => {
        const { metadata } = await client.patch<CronJob>(cronJobPath, patch);
        await sleep(CONTROLLER_LAG);
        return (await client.get<CronJob>(cronJobPath)).metadata.generation === metadata.generation;
      }));
    if (!isPlain)
      throw new Error(
        `${name} is being deleted, but its CronJob is not yet a plain one. Once it is gone, apply it again and eject once more.`,
      );
    if (isGated(before)) await emptyGate(cluster, job);
  }

  const state = before.spec.suspend ? ", which is suspended" : "";
  print(
    `${name} ${dryRun ? "would become" : "is now"} the plain CronJob ${before.metadata.name}${state}. Lost with the ScheduledJob:`,
  );
  printLosses(job);
  return true;
}

async function ejectObserved(
  { client }: Cluster,
  job: ScheduledJob,
  neighbours: ScheduledJob[],
  dryRun: boolean,
): Promise<void> {
  const { namespace, name, uid } = job.metadata;
  const cronJob = await client.find<CronJob>(PATHS.cronJobs(namespace, cronJobName(name))).catch(ignoring(403));
  inField(`Cannot eject ${name}`, () => checkObservedEjectable(job, neighbours, cronJob));
  // Should it own a CronJob that this user cannot see, that must not go with it.
  await client.delete(scheduledJobPaths(namespace, name), uid, {
    propagationPolicy: "Orphan",
    dryRun: dryRun ? ["All"] : undefined,
  });
  print(
    `${name} ${dryRun ? "would no longer be" : "is no longer"} observed. Its CronJob stays as it is. Lost with the ScheduledJob:`,
  );
  printLosses(job);
}

function printLosses(job: ScheduledJob): void {
  for (const loss of lossesOf(job, Date.now())) print(`- ${loss}`);
}

/** A tick that came meanwhile made a suspended Job, which nobody else would start. */
async function emptyGate(cluster: Cluster, scheduledJob: ScheduledJob): Promise<void> {
  const { toDelete, toStart } = gateEmptying(scheduledJob, await jobsOf(cluster.client, scheduledJob));
  const pathOf = ({ metadata }: Job): string => PATHS.jobs(metadata.namespace, metadata.name);
  for (const job of toDelete) await cluster.client.delete(pathOf(job), job.metadata.uid);
  for (const job of toStart) await cluster.client.patch(pathOf(job), { spec: { suspend: false } });
}
