// What `toggle` annotates: some jobs, a namespace, or the operator's ConfigMap.
import type { AnnotationChanges } from "../../core/authors.js";
import { InputError } from "../../core/errors.js";
import { isObserved } from "../../core/observing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Pause } from "../../core/resource/status.js";
import { hasCode } from "../../kube/api-error.js";
import { PATHS, type KubeObject } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import { annotateEach, chooseJobs, describeJobs, type Choice, type ChoiceOptions } from "./chosen-jobs.js";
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

/** Its jobs are the managed ones. The toggle neither changes the observed ones, nor waits for them. */
export async function scopeOf(
  cluster: Cluster,
  name: string | undefined,
  options: ScopeOptions,
): Promise<Scope & { passedBy: ScheduledJob[] }> {
  const isChoice = name !== undefined || options.selector !== undefined || options.all;
  const whole = options.namespace === undefined ? wholeCluster : wholeNamespace;
  const scope = await (isChoice ? someJobs(cluster, name, options) : whole(cluster, options));
  return {
    ...scope,
    jobs: managedAmong(scope.jobs),
    refresh: async () => managedAmong(await scope.refresh()),
    passedBy: scope.jobs.filter(isObserved),
  };
}

/** @param namespace The one that all are in. */
export function describePassedBy(observed: ScheduledJob[], namespace?: string): string {
  return (
    `The toggle passes by ${describeJobs(observed, namespace, "observed job")}. ` +
    "To pause or resume one, set suspend on its CronJob."
  );
}

function managedAmong(jobs: ScheduledJob[]): ScheduledJob[] {
  return jobs.filter((job) => !isObserved(job));
}

async function someJobs(cluster: Cluster, name: string | undefined, options: ScopeOptions): Promise<Scope> {
  const choice = await chooseJobs(cluster, name, options);
  const namespace = name === undefined ? cluster.namespaceOrAll : cluster.namespace;
  const managed = managedAmong(choice.jobs);
  // A script that goes on to a migration must not take these for paused.
  if (managed.length === 0) throw new InputError(`Nothing is changed. ${describePassedBy(choice.jobs, namespace)}`);
  return {
    ...choice,
    description: name ?? describeJobs(managed, namespace),
    level: "job",
    namespace,
    annotate: (changesFor) => annotateEach(cluster, managed, (job) => changesFor(job, job)),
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
  const jobs = await refresh();
  return {
    level: "cluster",
    description: jobs.some(isObserved) ? "every managed job" : "every job",
    jobs,
    refresh,
    annotate: (changesFor) => cluster.client.patch(path, { metadata: { annotations: changesFor(settings) } }),
  };
}
