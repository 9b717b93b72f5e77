import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { PATHS } from "../../kube/resources.js";
import { Cluster, scheduledJobPaths } from "../cluster/cluster.js";
import { waitFor } from "../cluster/poll.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { markJob, putBundle, putJob, remove, type Change } from "./changes.js";
import { describeStray, describeTakeover, ownershipOf } from "./ownership.js";
import { unusedBundles } from "./prune.js";
import { prepareRelease, type ReleaseOptions } from "./release.js";
import { unmarkedDeparted } from "./unmarked.js";

export interface ApplyOptions extends ReleaseOptions, ClusterOptions {
  prune?: boolean;
  dryRun?: boolean;
}

const READY_SECONDS = 15;

export async function apply({ prune, dryRun, ...options }: ApplyOptions): Promise<void> {
  const cluster = new Cluster(options);
  const release = await prepareRelease({ ...options, namespace: cluster.namespace });
  const ownership = ownershipOf(await cluster.scheduledJobs(cluster.namespace), release);
  const unmarked = await unmarkedDeparted(cluster, ownership, release.origin);
  const departed = [...ownership.departed, ...unmarked];
  const strays = ownership.strays.filter((job) => !unmarked.includes(job));
  const stored = new Map(ownership.kept.map((job) => [job.metadata.name, job]));

  const changes = [
    ...(release.bundle ? [putBundle(cluster, release.bundle)] : []),
    // First, since only the bundle that they share with the kept jobs shows whose the unmarked ones are.
    ...(prune
      ? departed.map((job) => remove(cluster, scheduledJobPaths, "scheduledjob", job))
      : unmarked.map((job) => markJob(cluster, job, release.origin))),
    ...release.scheduledJobs.map((job) => putJob(cluster, job, stored.get(job.metadata.name))),
  ];
  const pruneBundles = async (replaced: ScheduledJob[]): Promise<Change[]> => {
    const bundles = prune ? await unusedBundles(cluster, release, replaced) : [];
    return bundles.map((bundle) => remove(cluster, PATHS.configMaps, "configmap", bundle));
  };

  // The API server checks every write first, so that a refusal leaves nothing half applied.
  const rehearsal = await rehearse([...changes, ...(await pruneBundles([...ownership.kept, ...departed]))]);
  if (dryRun) print(rehearsal.join("\n"));
  else for (const change of changes) print((await change(false)).summary);
  for (const note of ownership.kept.flatMap((job) => describeTakeover(job, release) ?? [])) tell(note);
  for (const job of strays) tell(describeStray(job, release));
  if (!prune)
    for (const job of departed) tell(`${job.metadata.name} has left the file, but still runs. --prune deletes it.`);
  if (dryRun) return;

  await reportReadiness(cluster, new Set(release.scheduledJobs.map(({ metadata }) => metadata.name)));
  // Only now have the CronJobs let go of the previous bundle.
  for (const change of await pruneBundles(departed)) print((await change(false)).summary);
}

/** Resolves to the lines that say what would change. */
function rehearse(changes: Change[]): Promise<string[]> {
  return withProgress("Checking", async (say) => {
    const lines: string[] = [];
    for (const [index, change] of changes.entries()) {
      say(`Checking ${index + 1} of ${changes.length}`);
      const { summary, details = [] } = await change(true);
      lines.push(`${summary} (dry run)`, ...details.map((detail) => `  ${detail}`));
    }
    return lines;
  });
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
