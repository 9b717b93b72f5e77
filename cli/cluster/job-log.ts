// Prints the logs of one Job's pods.
import { lastPodWithLog, openLog, podsWithLog } from "../../client/pod-logs.js";
import {
  followedContainersOf,
  hasSeveralPods,
  mainStatusOf,
  tellingContainerOf,
} from "../../core/cronjob/containers.js";
import { attemptsOf, type Attempt } from "../../core/cronjob/restarts.js";
import { isFinished } from "../../core/cronjob/jobs.js";
import { timeZoneOf } from "../../core/job-timing.js";
import type { Job, Pod } from "../../core/kubernetes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import { PATHS } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";
import { logOutputFor } from "../log-output.js";
import { tell, writePatiently } from "../output.js";
import type { Cluster } from "./cluster.js";
import type { Commentary } from "./commentary.js";
import { poll, waitFor } from "./poll.js";

/** Of each pod where the Job runs several side by side, and otherwise of the last. */
export async function printLastAttempts(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  pods: Pod[],
): Promise<void> {
  for (const pod of hasSeveralPods(job) ? pods : pods.slice(-1)) {
    const container = tellingContainerOf(job, pod);
    await printLog(cluster, scheduledJob, job, pod, { container, ...attemptsOf(pod, container).at(-1) });
  }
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
    async () => (await lastPodWithLog(cluster.client, scheduledJob, job)) ?? isOver(),
  );
  await poll(Infinity, async () => {
    const wasOver = await isOver();
    for (const pod of await podsWithLog(cluster.client, scheduledJob, job)) {
      for (const container of followedContainersOf(job, pod)) {
        for (const attempt of attemptsOf(pod, container)) {
          const id = `${pod.metadata.uid} ${container} ${attempt.number}`;
          if (printed.has(id)) continue;
          printed.add(id);
          await printLog(cluster, scheduledJob, job, pod, { container, ...attempt, follow: true }).catch(tellOfLostLog);
        }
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

async function printLog(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  pod: Pod,
  { number = 1, ...query }: Partial<Attempt> & { container?: string; follow?: true },
): Promise<void> {
  const isObvious = query.container === mainStatusOf(job, pod)?.name && followedContainersOf(job, pod).length === 1;
  const heading = [
    hasSeveralPods(job) && `pod ${pod.metadata.name}`,
    !isObvious && `container ${query.container}`,
    number > 1 && `attempt ${number}`,
  ]
    .filter(Boolean)
    .join(", ");
  if (heading) tell(`${heading.charAt(0).toUpperCase()}${heading.slice(1)}:`);
  const output = logOutputFor({ timeZone: timeZoneOf(scheduledJob) });
  for await (const bytes of await openLog(cluster.client, job, pod, query))
    await writePatiently(output.add(bytes as Buffer));
  await writePatiently(output.end());
}
