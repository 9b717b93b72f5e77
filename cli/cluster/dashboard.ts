import { resolve } from "node:path";
import { Feed } from "../../dashboard/feed.js";
import { routesOf } from "../../dashboard/routes.js";
import { serve } from "../../dashboard/server.js";
import type { Source } from "../../dashboard/source.js";
import { explain } from "../explain.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { lastPodWithLog, openLog } from "./logs.js";

export interface DashboardOptions extends ClusterOptions {
  port?: number;
}

export async function dashboard(options: DashboardOptions): Promise<void> {
  const source = sourceOf(new Cluster(options), options);
  const feed = new Feed(source, options);
  print(await serve(routesOf(source, feed), options.port ?? 0, explain));
  tell(`Open that URL to see the jobs of the context ${source.context}. Ctrl-C stops it.`);
  await feed.run();
}

function sourceOf(cluster: Cluster, { kubeconfig }: ClusterOptions): Source {
  const { client, context, namespace } = cluster;
  return {
    client,
    context,
    namespace,
    // The current context may be another by the time that a command is pasted.
    flags: ["--context", context, ...(kubeconfig ? ["--kubeconfig", resolve(kubeconfig)] : [])],
    jobsOf: (scheduledJob) => cluster.jobsOf(scheduledJob),
    lastPodWithLog: (scheduledJob, job) => lastPodWithLog(cluster, scheduledJob, job),
    openLog: (job, pod, query, signal) => openLog(cluster, job, pod, query, signal),
    explain,
  };
}
