import { InputError } from "../../core/errors.js";
import { LABELS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { PATHS, type KubeObject, type Paths } from "../../kube/resources.js";
import { Cluster, scheduledJobPaths } from "../cluster/cluster.js";
import { waitFor } from "../cluster/poll.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { unusedBundles } from "./prune.js";
import { prepareRelease, type Release, type ReleaseOptions, type Resource } from "./release.js";

export interface ApplyOptions extends ReleaseOptions, ClusterOptions {
  prune?: boolean;
  dryRun?: boolean;
}

/** One write, which can be rehearsed. It resolves to a line for the user. */
type Change = (dryRun: boolean) => Promise<string>;

const READY_SECONDS = 15;

export async function apply(options: ApplyOptions): Promise<void> {
  const cluster = new Cluster(options);
  const release = await prepareRelease({ ...options, namespace: cluster.namespace });
  const existing = new Map((await cluster.scheduledJobs(cluster.namespace)).map((job) => [job.metadata.name, job]));
  const names = new Set(release.scheduledJobs.map(({ metadata }) => metadata.name));
  const isOurs = ({ metadata }: ScheduledJob): boolean => metadata.labels?.[LABELS.project] === release.project;

  const foreign = [...existing.values()].find((job) => names.has(job.metadata.name) && !isOurs(job));
  if (foreign) throw takenName(foreign, release);
  const departed = [...existing.values()].filter((job) => isOurs(job) && !names.has(job.metadata.name));
  const pruneBundles = async (): Promise<Change[]> =>
    options.prune
      ? (await unusedBundles(cluster, release)).map((bundle) => remove(cluster, PATHS.configMaps, "configmap", bundle))
      : [];
  const changes = [
    ...(release.bundle ? [put(cluster, PATHS.configMaps, release.bundle)] : []),
    ...release.scheduledJobs.map((job) => put(cluster, scheduledJobPaths, job, existing)),
    ...(options.prune ? departed.map((job) => remove(cluster, scheduledJobPaths, "scheduledjob", job)) : []),
  ];

  // The API server checks every write first, so that a refusal leaves nothing half applied.
  const rehearsals = [...changes, ...(await pruneBundles())];
  await withProgress("Checking", async (say) => {
    for (const [index, change] of rehearsals.entries()) {
      say(`Checking ${index + 1} of ${rehearsals.length}`);
      const line = await change(true);
      if (options.dryRun) print(`${line} (dry run)`);
    }
  });
  if (options.dryRun) return;
  for (const change of changes) print(await change(false));
  if (!options.prune)
    for (const job of departed) tell(`${job.metadata.name} has left the file, but still runs. --prune deletes it.`);

  await reportReadiness(cluster, names);
  // Only now have the CronJobs let go of the previous bundle.
  for (const change of await pruneBundles()) print(await change(false));
}

function put(
  { client, namespace }: Cluster,
  paths: Paths,
  resource: Resource,
  existing?: Map<string, ScheduledJob>,
): Change {
  return async (dryRun) => {
    const { name } = resource.metadata;
    const { metadata } = await client.apply<ScheduledJob>(
      paths(namespace, name),
      resource,
      dryRun ? { dryRun: "All" } : {},
    );
    const before = existing?.get(name)?.metadata.generation;
    const outcome = before === undefined ? "created" : before === metadata.generation ? "unchanged" : "configured";
    return `${resource.kind.toLowerCase()}/${name} ${existing ? outcome : "applied"}`;
  };
}

function remove({ client, namespace }: Cluster, paths: Paths, kind: string, { metadata }: KubeObject): Change {
  return async (dryRun) => {
    await client.delete(paths(namespace, metadata.name), metadata.uid, dryRun ? { dryRun: ["All"] } : {});
    return `${kind}/${metadata.name} pruned`;
  };
}

async function reportReadiness(cluster: Cluster, names: Set<string>): Promise<void> {
  const seen = await waitFor("the jobs to be Ready", READY_SECONDS, async () => {
    const jobs = (await cluster.scheduledJobs(cluster.namespace)).filter(({ metadata }) => names.has(metadata.name));
    return jobs.every(({ metadata, status }) => status?.observedGeneration === metadata.generation) && jobs;
  });
  if (!seen) return tell("Warning: the operator has not seen these jobs yet. See: cronward doctor");
  for (const { metadata, status } of seen) {
    const ready = status?.conditions?.find(({ type }) => type === "Ready");
    if (ready?.status !== "False") continue;
    tell(`${metadata.name} is not Ready: ${ready.message}`);
    process.exitCode = 1;
  }
}

function takenName({ metadata: { name, labels } }: ScheduledJob, { project }: Release): InputError {
  const owner = labels?.[LABELS.project];
  return new InputError(
    `The ScheduledJob ${name} exists, and belongs to ${owner ? `the project ${owner}` : "no project"}. Nothing was applied. ` +
      `Rename the job, or take it over with: kubectl label --overwrite sj ${name} ${LABELS.project}=${project}`,
  );
}
