// Which of a namespace's ScheduledJobs a jobs file may change, and which it may prune.
import { InputError } from "../../core/errors.js";
import { ANNOTATIONS, LABELS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { originNameOn } from "./origin.js";
import type { Release } from "./release.js";

type Claim = Pick<Release, "project" | "origin" | "scheduledJobs">;

/** The project's jobs on the cluster, as one jobs file sees them. Those of its other files are not among them. */
export interface Ownership {
  /** In the file. */
  kept: ScheduledJob[];
  /** Came from the file, and have left it. */
  departed: ScheduledJob[];
  /** Not in the file, and from one that is unknown or not in this checkout. It may still be in use elsewhere. */
  strays: ScheduledJob[];
}

/** Throws an InputError if a job of the file would overwrite someone else's. */
export function ownershipOf(existing: ScheduledJob[], claim: Claim): Ownership {
  const { project, origin, scheduledJobs } = claim;
  const names = new Set(scheduledJobs.map(({ metadata }) => metadata.name));
  const isInProject = ({ metadata }: ScheduledJob): boolean => metadata.labels?.[LABELS.project] === project;
  const isOwn = (job: ScheduledJob): boolean => originNameOn(job) === origin.name;
  const isOfOtherFile = (job: ScheduledJob): boolean => {
    const name = originNameOn(job);
    return name !== undefined && !isOwn(job) && origin.isBeside(name);
  };

  const kept = existing.filter(({ metadata }) => names.has(metadata.name));
  const foreign = kept.find((job) => !isInProject(job));
  if (foreign) throw takenByProject(foreign, claim);
  const contested = kept.find(isOfOtherFile);
  if (contested) throw takenByFile(contested, claim);

  const others = existing.filter((job) => isInProject(job) && !names.has(job.metadata.name));
  return { kept, departed: others.filter(isOwn), strays: others.filter((job) => !isOwn(job) && !isOfOtherFile(job)) };
}

export function describeStray(job: ScheduledJob, { origin }: Claim): string {
  const from = originNameOn(job);
  const cause = from ? `came from ${from}, which is not here` : "does not say which jobs file it came from";
  return `${job.metadata.name} ${cause}, so --prune leaves it. If it was this file's, say so with: ${handOver(job, origin.name)}`;
}

/** `undefined` unless the job came from a file of another name, which may be a different package's. */
export function describeTakeover(job: ScheduledJob, { origin }: Claim): string | undefined {
  const from = originNameOn(job) ?? origin.name;
  return from === origin.name ? undefined : `${job.metadata.name} came from ${from}, and this file takes it over.`;
}

function handOver({ metadata: { name, namespace } }: ScheduledJob, originName: string): string {
  const annotation = `${ANNOTATIONS.jobsFile}=${originName}`.replaceAll("'", "'\\''");
  return `kubectl -n ${namespace} annotate --overwrite sj ${name} '${annotation}'`;
}

function takenByFile(job: ScheduledJob, { origin }: Claim): InputError {
  return new InputError(
    `The ScheduledJob ${job.metadata.name} exists, and came from ${originNameOn(job)}. Nothing was applied. ` +
      `Rename the job, or if it has moved, take it over with: ${handOver(job, origin.name)}`,
  );
}

function takenByProject({ metadata: { name, namespace, labels } }: ScheduledJob, { project }: Claim): InputError {
  const owner = labels?.[LABELS.project];
  return new InputError(
    `The ScheduledJob ${name} exists, and belongs to ${owner ? `the project ${owner}` : "no project"}. Nothing was applied. ` +
      `Rename the job, or take it over with: kubectl -n ${namespace} label --overwrite sj ${name} ${LABELS.project}=${project}`,
  );
}
