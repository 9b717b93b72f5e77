import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { followedContainersOf, mainStatusOf, tellingContainerOf } from "../../core/cronjob/containers.js";
import { isFinished, podsOf } from "../../core/cronjob/jobs.js";
import { describeKeptJobs } from "../../core/policy/keep.js";
import { InputError } from "../../core/errors.js";
import { timeZoneOf } from "../../core/job-timing.js";
import { createdAt, type Job, type Pod } from "../../core/kubernetes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import type { Query } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";
import type { ClusterOptions } from "../options.js";
import { logOutputFor } from "../log-output.js";
import { tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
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
        ? `${name} has no Job "${options.run}". ${describeKeptJobs(scheduledJob.spec)}`
        : `${name} has no run with a log. Wait for one with -f.`,
    );
  }
  const commentary = new Commentary(cluster, job.metadata.name);
  if (options.follow && !isFinished(job)) return followJob(cluster, scheduledJob, job, commentary);

  const pod = await lastPodWithLog(cluster, scheduledJob, job);
  if (!pod) {
    await commentary.update(scheduledJob);
    throw new InputError(
      `The Job ${job.metadata.name} has no pod that has started. See: cronward history ${name} -n ${cluster.namespace}`,
    );
  }
  await printLog(cluster, scheduledJob, job, pod, { container: tellingContainerOf(job, pod) });
}

/** Prints each attempt's logs as they come, until the Job has ended or gone. */
export async function followJob(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  commentary: Commentary,
): Promise<void> {
  const printed = new Set<string>();
  const isOver = async (): Promise<boolean> => {
    const current = await cluster.client.find<Job>(PATHS.jobs(job.metadata.namespace, job.metadata.name));
    if (!current || isFinished(current)) return true;
    await commentary.update(await cluster.refresh(scheduledJob));
    return false;
  };
  await waitFor(
    "the run to start",
    Infinity,
    async () => (await lastPodWithLog(cluster, scheduledJob, job)) ?? isOver(),
  );
  await poll(Infinity, async () => {
    const wasOver = await isOver();
    for (const pod of podsOf(job, await cluster.podsOf(scheduledJob))) {
      for (const container of followedContainersOf(job, pod)) {
        const id = `${pod.metadata.uid} ${container}`;
        if (printed.has(id)) continue;
        printed.add(id);
        await printLog(cluster, scheduledJob, job, pod, { container, follow: true }).catch(tellOfLostLog);
      }
    }
    return wasOver;
  });
}

/** A pod can go before its log is opened. The run still has a result to wait for. */
function tellOfLostLog(error: unknown): void {
  if (!hasCode(error, 400, 404)) throw error;
  tell(plainLine(`The log is gone: ${error.message}`));
}

export async function lastPodWithLog(cluster: Cluster, scheduledJob: ScheduledJob, job: Job): Promise<Pod | undefined> {
  return podsOf(job, await cluster.podsOf(scheduledJob)).findLast((pod) => followedContainersOf(job, pod).length > 0);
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

async function printLog(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  pod: Pod,
  query: { container?: string; follow?: true },
): Promise<void> {
  const isObvious = query.container === mainStatusOf(job, pod)?.name && followedContainersOf(job, pod).length === 1;
  if (!isObvious) tell(`Container ${query.container}:`);
  const output = logOutputFor({ timeZone: timeZoneOf(scheduledJob) });
  async function* show(log: AsyncIterable<Buffer>): AsyncIterable<Buffer | string> {
    for await (const bytes of log) yield output.add(bytes);
    yield output.end();
  }
  await pipeline(await openLog(cluster, job, pod, query), show, process.stdout, { end: false });
}
