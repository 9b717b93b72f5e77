// What `toggle` annotates: some jobs, a namespace, or the operator's ConfigMap.
import { InputError } from "../../core/errors.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Pause } from "../../core/resource/status.js";
import { hasCode } from "../../kube/api-error.js";
import { PATHS, type KubeObject } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import type { AnnotationChanges } from "./author.js";
import { annotateEach, chooseJobs, type Choice, type ChoiceOptions } from "./chosen-jobs.js";
import type { Cluster } from "./cluster.js";
import { findSettings, isWatched } from "./installation.js";

export type ScopeOptions = ChoiceOptions & InstallationOptions;

export interface Scope extends Choice {
  level: Pause["level"];
  /** The one that its jobs are in. */
  namespace?: string;
  /** @param changesFor Is given the job too, where the object is one. */
  annotate: (changesFor: (object: KubeObject, job?: ScheduledJob) => AnnotationChanges) => Promise<void>;
}

export function scopeOf(cluster: Cluster, name: string | undefined, options: ScopeOptions): Promise<Scope> {
  if (name !== undefined || options.selector !== undefined || options.all) return someJobs(cluster, name, options);
  return options.namespace === undefined ? wholeCluster(cluster, options) : wholeNamespace(cluster);
}

async function someJobs(cluster: Cluster, name: string | undefined, options: ScopeOptions): Promise<Scope> {
  const choice = await chooseJobs(cluster, name, options);
  return {
    ...choice,
    level: "job",
    namespace: name === undefined && options.allNamespaces ? undefined : cluster.namespace,
    annotate: (changesFor) => annotateEach(cluster, choice.jobs, (job) => changesFor(job, job)),
  };
}

async function wholeNamespace(cluster: Cluster): Promise<Scope> {
  const { client, namespace } = cluster;
  const path = PATHS.namespaces(undefined, namespace);
  const refresh = (): Promise<ScheduledJob[]> => cluster.scheduledJobs(namespace);
  const annotate: Scope["annotate"] = async (changesFor) => {
    try {
      await client.patch(path, { metadata: { annotations: changesFor(await client.get(path)) } });
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      throw new InputError(`${error.message}. Add --all to annotate each of its jobs instead.`);
    }
  };
  const description = `the namespace ${namespace}`;
  return { level: "namespace", description, namespace, jobs: await refresh(), refresh, annotate };
}

async function wholeCluster(cluster: Cluster, options: ScopeOptions): Promise<Scope> {
  const settings = await findSettings(cluster, options);
  const path = PATHS.configMaps(settings.metadata.namespace, settings.metadata.name);
  const refresh = async (): Promise<ScheduledJob[]> =>
    (await cluster.scheduledJobs(undefined)).filter(({ metadata }) => isWatched(settings, metadata.namespace));
  return {
    level: "cluster",
    description: "every job",
    jobs: await refresh(),
    refresh,
    annotate: (changesFor) => cluster.client.patch(path, { metadata: { annotations: changesFor(settings) } }),
  };
}
