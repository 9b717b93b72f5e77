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

function sourceOf(cluster: Cluster, { kubeconfig, as, asGroup = [], asUid }: ClusterOptions): Source {
  const { client, context, namespace } = cluster;
  const flag = (name: string, value: string | undefined): string[] => (value ? [name, value] : []);
  return {
    client,
    context,
    namespace,
    // The current context may be another by the time that a command is pasted.
    flags: [
      ...flag("--context", context),
      ...flag("--kubeconfig", kubeconfig && resolve(kubeconfig)),
      ...flag("--as", as),
      ...asGroup.flatMap((group) => flag("--as-group", group)),
      ...flag("--as-uid", asUid),
    ],
    jobsOf: (scheduledJob) => cluster.jobsOf(scheduledJob),
    lastPodWithLog: (scheduledJob, job) => lastPodWithLog(cluster, scheduledJob, job),
    openLog: (job, pod, query, signal) => openLog(cluster, job, pod, query, signal),
    explain,
  };
}
