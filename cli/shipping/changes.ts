// The writes that `apply` makes.
import { scheduledJobPaths } from "../../client/paths.js";
import { ANNOTATIONS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { PATHS, type KubeObject, type Paths } from "../../kube/resources.js";
import type { Cluster } from "../cluster/cluster.js";
import { differences } from "./differences.js";
import type { Origin } from "./origin.js";
import type { Resource } from "./release.js";

/** One write, which can be rehearsed. It resolves to what the user is told. */
export type Change = (dryRun: boolean) => Promise<{ summary: string; details?: string[] }>;

const query = (dryRun: boolean): { dryRun?: string } => (dryRun ? { dryRun: "All" } : {});

export function putBundle({ client, namespace }: Cluster, bundle: Resource): Change {
  return async (dryRun) => {
    const { name } = bundle.metadata;
    const { metadata } = await client.apply<KubeObject>(PATHS.configMaps(namespace, name), bundle, query(dryRun));
    if (!dryRun) return { summary: `configmap/${name} applied` };
    // What is only rehearsed gets no version. Asking whether it exists would take one more permission.
    return { summary: `configmap/${name} ${metadata.resourceVersion ? "unchanged" : "created"}` };
  };
}

export function putJob(cluster: Cluster, job: Resource, before: ScheduledJob | undefined): Change {
  return put(cluster, { name: "scheduledjob", paths: scheduledJobPaths, differences }, job, before);
}

export function put<T extends KubeObject>(
  { client, namespace }: Cluster,
  kind: { name: string; paths: Paths; differences: (before: T, after: T) => string[] },
  resource: Resource,
  before: T | undefined,
): Change {
  return async (dryRun) => {
    const { name } = resource.metadata;
    const after = await client.apply<T>(kind.paths(namespace, name), resource, query(dryRun));
    if (!before) return { summary: `${kind.name}/${name} created` };
    const details = kind.differences(before, after);
    return { summary: `${kind.name}/${name} ${details.length > 0 ? "configured" : "unchanged"}`, details };
  };
}

/** Notes a job's file on it, for a later `--prune`. */
export function markJob({ client, namespace }: Cluster, before: ScheduledJob, origin: Origin): Change {
  return async (dryRun) => {
    const { name, uid } = before.metadata;
    const patch = { metadata: { uid, annotations: { [ANNOTATIONS.jobsFile]: origin.name } } };
    const after = await client.patch<ScheduledJob>(scheduledJobPaths(namespace, name), patch, query(dryRun));
    return { summary: `scheduledjob/${name} configured`, details: differences(before, after) };
  };
}

export function remove({ client, namespace }: Cluster, paths: Paths, kind: string, { metadata }: KubeObject): Change {
  return async (dryRun) => {
    await client.delete(paths(namespace, metadata.name), metadata.uid, dryRun ? { dryRun: ["All"] } : {});
    return { summary: `${kind}/${metadata.name} pruned` };
  };
}
