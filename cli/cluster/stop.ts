import { randomUUID } from "node:crypto";
import { jobsOf } from "../../client/jobs.js";
import { isAtGate, isBeingDeleted, isFinished, scheduledTimeOf } from "../../core/cronjob/jobs.js";
import { ANNOTATIONS } from "../../core/names.js";
import { requestId } from "../../core/requests.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { OpenRun } from "../../core/resource/status.js";
import { findRunToStop } from "../../core/stops-and-reruns.js";
import { formatTime } from "../../core/time.js";
import { ignoring } from "../../kube/api-error.js";
import { describeStop } from "../action-results.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { waitFor } from "./poll.js";
import { request } from "./requests.js";

export interface StopOptions extends ClusterOptions {
  run?: string;
  timeout: number;
}

export async function stop(name: string, { run: wanted, timeout, ...options }: StopOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.managedJob(name);
  const open = [...(scheduledJob.status?.active ?? []), ...(await unrecordedRuns(cluster, scheduledJob))];
  const { jobName, admitted, trigger } = findRunToStop(scheduledJob, open, wanted);
  const value = requestId(scheduledJob.metadata, `${jobName}/${randomUUID()}`);
  const commentary = new Commentary(cluster);
  await request(cluster, scheduledJob, { key: ANNOTATIONS.stop, value, commentary });

  if (admitted)
    tell(`Waiting for ${jobName} to end. Its containers get SIGTERM, and SIGKILL after their grace period.`);
  const after = await waitFor("the verdict", timeout, async () => {
    const current = await cluster.refresh(scheduledJob);
    if (!current.status?.active?.some((run) => run.jobName === jobName)) return current;
    await commentary.update(current);
    return undefined;
  });
  const here = `${name} -n ${cluster.namespace}`;
  if (!after) {
    throw new Error(`The stop holds, but after ${timeout} s ${jobName} has not ended. See: cronward describe ${here}`);
  }
  const run = after.status?.runs?.find((run) => run.jobName === jobName);
  print(describeStop(jobName, run));
  if (run && run.reason !== "Stopped") return;
  if (run?.exitCode !== undefined) tell(`See its log with: cronward logs ${here} --run ${jobName}`);
  if (trigger === "Backfill" && after.status?.active?.some((other) => other.trigger === trigger)) {
    tell(`The backfill goes on. End it with: cronward backfill ${here} --cancel`);
  }
}

/** The Jobs that started while the operator was away. We must not call such a job idle. */
async function unrecordedRuns(cluster: Cluster, scheduledJob: ScheduledJob): Promise<OpenRun[]> {
  const { active = [], ledger } = scheduledJob.status ?? {};
  const known = new Set([...active.map(({ jobUid }) => jobUid), ...(ledger?.recorded ?? [])]);
  const jobs = (await jobsOf(cluster.client, scheduledJob).catch(ignoring(403))) ?? [];
  return jobs
    .filter((job) => !known.has(job.metadata.uid) && !isFinished(job) && !isBeingDeleted(job))
    .filter((job) => !active.some(({ jobName }) => jobName === job.metadata.name))
    .map((job) => ({
      jobName: job.metadata.name,
      scheduledTime: formatTime(scheduledTimeOf(job)),
      trigger: "Schedule",
      admitted: !isAtGate(job),
    }));
}
