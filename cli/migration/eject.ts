import { setTimeout as sleep } from "node:timers/promises";
import { isGated } from "../../core/cronjob/gate.js";
import { CONTROLLER_LAG } from "../../core/cronjob/lag.js";
import { isAtGate } from "../../core/cronjob/jobs.js";
import { inField } from "../../core/errors.js";
import type { CronJob } from "../../core/kubernetes.js";
import { checkEjectable, lossesOf, plainCronJobPatch } from "../../core/migration/eject.js";
import { cronJobName } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { PATHS } from "../../kube/resources.js";
import { Cluster, scheduledJobPaths } from "../cluster/cluster.js";
import { waitFor } from "../cluster/poll.js";
import type { ClusterOptions } from "../options.js";
import { print } from "../output.js";

export interface EjectOptions extends ClusterOptions {
  dryRun?: boolean;
}

export async function eject(name: string, { dryRun, ...options }: EjectOptions): Promise<void> {
  const cluster = new Cluster(options);
  const { client } = cluster;
  const job = await cluster.scheduledJob(name);
  inField(`Cannot eject ${name}`, () => checkEjectable(job));
  const { namespace, uid, resourceVersion } = job.metadata;
  const [jobPath, cronJobPath] = [
    scheduledJobPaths(namespace, job.metadata.name),
    PATHS.cronJobs(namespace, cronJobName(job.metadata.name)),
  ];
  const patch = plainCronJobPatch(job);

  // A missing permission must show before the ScheduledJob is gone.
  const before = await client.get<CronJob>(cronJobPath);
  await client.patch(cronJobPath, patch, { dryRun: "All" });
  await client.delete(jobPath, uid, {
    resourceVersion,
    propagationPolicy: "Orphan",
    dryRun: dryRun ? ["All"] : undefined,
  });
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
  for (const loss of lossesOf(job, Date.now())) print(`- ${loss}`);
}

/** A tick that came meanwhile made a suspended Job, which nobody else would start. */
async function emptyGate(cluster: Cluster, scheduledJob: ScheduledJob): Promise<void> {
  for (const { metadata } of (await cluster.jobsOf(scheduledJob)).filter(isAtGate)) {
    const path = PATHS.jobs(metadata.namespace, metadata.name);
    if (scheduledJob.status?.ledger?.recorded?.includes(metadata.uid)) await cluster.client.delete(path, metadata.uid);
    else await cluster.client.patch(path, { spec: { suspend: false } });
  }
}
