import type { Readable } from "node:stream";
import { followedContainersOf, tellingContainerOf, tellingPodOf } from "../core/cronjob/containers.js";
import { asOfLastAttempts } from "../core/cronjob/restarts.js";
import type { Job, Pod } from "../core/kubernetes.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Client, Query } from "../kube/client.js";
import { PATHS } from "../kube/resources.js";
import { podsOfRun } from "./jobs.js";

export async function lastPodWithLog(client: Client, scheduledJob: ScheduledJob, job: Job): Promise<Pod | undefined> {
  return tellingPodOf(job, await podsWithLog(client, scheduledJob, job));
}

export async function podsWithLog(client: Client, scheduledJob: ScheduledJob, job: Job): Promise<Pod[]> {
  const pods = await podsOfRun(client, scheduledJob, job);
  return pods.map(asOfLastAttempts).filter((pod) => followedContainersOf(job, pod).length > 0);
}

export function openLog(client: Client, job: Job, pod: Pod, query: Query, signal?: AbortSignal): Promise<Readable> {
  const path = PATHS.pods(pod.metadata.namespace, pod.metadata.name, "log");
  return client.open("GET", path, {
    query: { container: tellingContainerOf(job, pod), ...query },
    signal,
    silenceMs: 0,
  });
}
