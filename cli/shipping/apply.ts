import { scheduledJobPaths } from "../../client/paths.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { whyNotReady } from "../../core/waits.js";
import { PATHS } from "../../kube/resources.js";
import { Cluster } from "../cluster/cluster.js";
import { poll, waitFor } from "../cluster/poll.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { planCalendars } from "./calendars.js";
import { markJob, putBundle, putJob, remove, type Change } from "./changes.js";
import { readContents } from "./contents.js";
import { checkNoneObserved, describeStray, describeTakeover, ownershipOf } from "./ownership.js";
import { unusedBundles } from "./prune.js";
import { unknownReferences } from "./references.js";
import { prepareRelease, type ReleaseOptions } from "./release.js";
import { unmarkedDeparted } from "./unmarked.js";

export interface ApplyOptions extends ReleaseOptions, ClusterOptions {
  prune?: boolean;
  dryRun?: boolean;
}

const READY_SECONDS = 15;
/** The operator may see a job a moment before the Calendar that was applied with it. */
const SETTLE_SECONDS = 2;

export async function apply({ prune = false, dryRun, ...options }: ApplyOptions): Promise<void> {
  const cluster = new Cluster(options);
  const contents = await readContents(options.jobs);
  const release = await prepareRelease(contents, { ...options, namespace: cluster.namespace });
  const existing = await cluster.scheduledJobs(cluster.namespace);
  checkNoneObserved(existing, release);
  const ownership = ownershipOf(existing, release);
  const unmarked = await unmarkedDeparted(cluster, ownership, release.origin);
  const departed = [...ownership.departed, ...unmarked];
  const strays = ownership.strays.filter((job) => !unmarked.includes(job));
  const stored = new Map(ownership.kept.map((job) => [job.metadata.name, job]));
  const others = existing.filter((job) => !stored.has(job.metadata.name) && !(prune && departed.includes(job)));
  const calendars = await planCalendars(cluster, release, others, prune);

  const changes = [
    ...(release.bundle ? [putBundle(cluster, release.bundle)] : []),
    ...calendars.puts,
    // Before the rest, since only the bundle that they share with the kept jobs shows whose the unmarked ones are.
    ...(prune
      ? departed.map((job) => remove(cluster, scheduledJobPaths, "scheduledjob", job))
      : unmarked.map((job) => markJob(cluster, job, release.origin))),
    ...release.scheduledJobs.map((job) => putJob(cluster, job, stored.get(job.metadata.name))),
    ...calendars.removals,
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
  for (const note of calendars.notes) tell(note);
  if (dryRun) {
    // After a real apply, the operator says whether they are missing.
    const known = { jobs: namesOf([...release.scheduledJobs, ...others]), calendars: calendars.remaining };
    return unknownReferences(contents.jobs, known, `the file or the namespace ${cluster.namespace}`).forEach((note) =>
      tell(note),
    );
  }

  await reportReadiness(cluster, namesOf(release.scheduledJobs));
  // Only now have the CronJobs let go of the previous bundle.
  for (const change of await pruneBundles(departed)) print((await change(false)).summary);
}

function namesOf(objects: { metadata: { name: string } }[]): Set<string> {
  return new Set(objects.map(({ metadata }) => metadata.name));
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
  let jobs: ScheduledJob[] = [];
  const allAre = async (holds: (job: ScheduledJob) => boolean): Promise<boolean> => {
    jobs = (await cluster.scheduledJobs(cluster.namespace)).filter(({ metadata }) => names.has(metadata.name));
    return jobs.every(holds);
  };
  const isSeen = ({ metadata, status }: ScheduledJob): boolean => status?.observedGeneration === metadata.generation;
  if (!(await waitFor("the jobs to be Ready", READY_SECONDS, () => allAre(isSeen)))) {
    return tell("Warning: the operator has not seen these jobs yet. See: cronward doctor");
  }
  if (jobs.some(complaintOf)) await poll(SETTLE_SECONDS, () => allAre((job) => !complaintOf(job)));
  for (const complaint of jobs.flatMap((job) => complaintOf(job) ?? [])) {
    tell(complaint);
    process.exitCode = 1;
  }
}

function complaintOf(job: ScheduledJob): string | undefined {
  const problem = whyNotReady(job);
  return problem && `${job.metadata.name} is not Ready: ${problem.message}`;
}
