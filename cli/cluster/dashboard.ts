import { delimiter, resolve } from "node:path";
import { Feed } from "../../dashboard/feed.js";
import { serveOnLoopback } from "../../dashboard/loopback.js";
import { routesOf } from "../../dashboard/routes.js";
import type { Source } from "../../dashboard/source.js";
import type { Archive } from "../../dashboard/viewer.js";
import { explain } from "../explain.js";
import type { ArchiveOptions, ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { ArchiveServer } from "./archive/server.js";
import { userName } from "./author.js";
import { Cluster } from "./cluster.js";
import { findOperatorNamespace } from "./installation.js";

export interface DashboardOptions extends ArchiveOptions {
  port?: number;
  actions?: boolean;
}

export async function dashboard(options: DashboardOptions): Promise<void> {
  const cluster = new Cluster(options);
  const source = sourceOf(cluster, options);
  const feed = new Feed(source);
  const user = { author: () => userName(cluster), archive: archiveOf(cluster, options) };
  print(await serveOnLoopback(routesOf(source, feed), { ...user, port: options.port ?? 0, explain }));
  tell(`Open that URL to see the jobs of the context ${source.context}. Ctrl-C stops it.`);
  await feed.run();
}

function sourceOf(cluster: Cluster, options: DashboardOptions): Source {
  const { client, context, namespace } = cluster;
  return {
    client,
    context,
    namespaces: options.namespace === undefined ? [] : [namespace],
    fallbackNamespace: options.allNamespaces ? undefined : namespace,
    operatorNamespace: remembering(() => findOperatorNamespace(cluster, options)),
    ...howToReach(context, options, process.env.KUBECONFIG),
    hasActions: options.actions ?? false,
    explain,
  };
}

/** A command may be pasted into another shell, in another folder, and when another context is the current one. */
export function howToReach(
  context: string,
  { kubeconfig, as, asGroup = [], asUid }: ClusterOptions,
  fromEnvironment = "",
): Pick<Source, "flags" | "kubeconfigs"> {
  const flag = (name: string, value: string | undefined): string[] => (value ? [name, value] : []);
  const files = (kubeconfig ? [kubeconfig] : fromEnvironment.split(delimiter))
    .filter(Boolean)
    .map((file) => resolve(file));
  return {
    flags: [
      ...flag("--context", context),
      ...flag("--kubeconfig", files.length === 1 ? files[0] : undefined),
      ...flag("--as", as),
      ...asGroup.flatMap((group) => flag("--as-group", group)),
      ...flag("--as-uid", asUid),
    ],
    kubeconfigs: files.length > 1 ? files.join(delimiter) : undefined,
  };
}

function archiveOf(cluster: Cluster, options: ArchiveOptions): Archive {
  const server = remembering(() => ArchiveServer.of(cluster, options));
  return {
    verdicts: async (query) => (await server()).page("verdicts", query),
    gaps: async (query) => (await server()).page("gaps", query),
    log: async (query) => (await server()).log(query),
  };
}

/** Only a success is remembered, since the dashboard may start before the cluster answers. */
function remembering<T>(find: () => Promise<T>): () => Promise<T> {
  let found: T | undefined;
  return async () => (found ??= await find());
}
