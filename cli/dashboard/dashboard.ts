import { resolve } from "node:path";
import { Cluster } from "../cluster/cluster.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Feed } from "./feed.js";
import { routesOf } from "./routes.js";
import { serve } from "./server.js";

export interface DashboardOptions extends ClusterOptions {
  port?: number;
}

export async function dashboard(options: DashboardOptions): Promise<void> {
  const cluster = new Cluster(options);
  const feed = new Feed(cluster, options);
  // The current context may be another by the time that a command is pasted.
  const flags = [
    "--context",
    cluster.context,
    ...(options.kubeconfig ? ["--kubeconfig", resolve(options.kubeconfig)] : []),
  ];
  print(await serve(routesOf(cluster, feed, flags), options.port ?? 0));
  tell(`Open that URL to see the jobs of the context ${cluster.context}. Ctrl-C stops it.`);
  await feed.run();
}
