import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import {
  failedContainerOf,
  isFinished,
  mainStatusOf,
  podsOf,
  tellingContainerOf,
  WHAT_IS_KEPT,
} from "../../core/cronjob/jobs.js";
import { InputError } from "../../core/errors.js";
import { createdAt, type Job, type Pod } from "../../core/kubernetes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Query } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import type { ClusterOptions } from "../options.js";
import { tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { poll, waitFor } from "./poll.js";

export interface LogsOptions extends ClusterOptions {
  follow?: boolean;
  run?: string;
}

export async function logs(name: string, options: LogsOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.scheduledJob(name);
  const findJob = async (): Promise<Job | undefined> =>
    (await cluster.jobsOf(scheduledJob))
      .filter((job) => (options.run ? job.metadata.name === options.run : !job.spec.suspend))
      .sort((a, b) => createdAt(b) - createdAt(a))[0];

  let job = await findJob();
  if (!job && options.follow && !options.run) {
    tell(`Waiting for ${name} to run.`);
    job = await poll(Infinity, findJob);
  }
  if (!job) {
    throw new InputError(
      options.run
        ? `${name} has no Job "${options.run}". ${WHAT_IS_KEPT}`
        : `${name} has no run with a log. Wait for one with -f.`,
    );
  }
  if (options.follow && !isFinished(job)) return followJob(cluster, scheduledJob, job);

  const pod = await lastPodWithLog(cluster, scheduledJob, job);
  if (!pod)
    throw new InputError(`The Job ${job.metadata.name} has no pod that has started. See: cronward history ${name}`);
  await printLog(cluster, job, pod, false);
}

/** Prints each attempt's log as it comes, until the Job has ended or gone. */
export async function followJob(cluster: Cluster, scheduledJob: ScheduledJob, job: Job): Promise<void> {
  const printed = new Set<string>();
  const isOver = async (): Promise<boolean> => {
    const current = await cluster.client.find<Job>(PATHS.jobs(job.metadata.namespace, job.metadata.name));
    return !current || isFinished(current);
  };
  await waitFor(
    "the run to start",
    Infinity,
    async () => (await isOver()) || lastPodWithLog(cluster, scheduledJob, job),
  );
  await poll(Infinity, async () => {
    const wasOver = await isOver();
    for (const pod of podsOf(job, await cluster.podsOf(scheduledJob))) {
      if (printed.has(pod.metadata.uid) || !hasLog(job, pod)) continue;
      printed.add(pod.metadata.uid);
      await printLog(cluster, job, pod, true);
    }
    return wasOver;
  });
}

export async function lastPodWithLog(cluster: Cluster, scheduledJob: ScheduledJob, job: Job): Promise<Pod | undefined> {
  return podsOf(job, await cluster.podsOf(scheduledJob)).findLast((pod) => hasLog(job, pod));
}

function hasLog(job: Job, pod: Pod): boolean {
  const { running, terminated } = mainStatusOf(job, pod)?.state ?? {};
  return Boolean(running ?? terminated ?? failedContainerOf(job, pod));
}

export function openLog(
  { client }: Cluster,
  job: Job,
  pod: Pod,
  query: Query,
  signal?: AbortSignal,
): Promise<Readable> {
  const path = PATHS.pods(pod.metadata.namespace, pod.metadata.name, "log");
  return client.open("GET", path, {
    query: { container: tellingContainerOf(job, pod), ...query },
    signal,
    silenceMs: 0,
  });
}

async function printLog(cluster: Cluster, job: Job, pod: Pod, follow: boolean): Promise<void> {
  await pipeline(await openLog(cluster, job, pod, { follow }), process.stdout, { end: false });
}
