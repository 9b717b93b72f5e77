// Which of a namespace's ScheduledJobs and Calendars a jobs file may change, and which it may prune.
import { InputError } from "../../core/errors.js";
import { ANNOTATIONS, CALENDAR_KIND, CALENDAR_PLURAL, GROUP, KIND, LABELS } from "../../core/names.js";
import { adoptionCommand, isObserved } from "../../core/observing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { KubeObject } from "../../kube/resources.js";
import { singleQuoted } from "../shell.js";
import { originNameOn } from "./origin.js";
import type { Release } from "./release.js";

type Claim = Pick<Release, "project" | "origin" | "scheduledJobs" | "calendars">;

/** How a release lists objects of one kind, and what messages and kubectl call them. */
interface Kind {
  listed: "scheduledJobs" | "calendars";
  name: string;
  noun: string;
  resource: string;
}

const JOBS: Kind = { listed: "scheduledJobs", name: KIND, noun: "job", resource: "sj" };
export const CALENDARS: Kind = {
  listed: "calendars",
  name: CALENDAR_KIND,
  noun: CALENDAR_KIND,
  resource: `${CALENDAR_PLURAL}.${GROUP}`,
};

/** The project's objects on the cluster, as one jobs file sees them. Those of its other files are not among them. */
export interface Ownership<T = ScheduledJob> {
  /** In the file. */
  kept: T[];
  /** Came from the file, and have left it. */
  departed: T[];
  /** Not in the file, and from one that is unknown or not in this checkout. It may still be in use elsewhere. */
  strays: T[];
}

/** Throws an InputError if an object of the file would overwrite someone else's. */
export function ownershipOf<T extends KubeObject>(existing: T[], claim: Claim, kind = JOBS): Ownership<T> {
  const { project, origin } = claim;
  const names = new Set(claim[kind.listed].map(({ metadata }) => metadata.name));
  const isInProject = ({ metadata }: KubeObject): boolean => metadata.labels?.[LABELS.project] === project;
  const isOwn = (object: KubeObject): boolean => originNameOn(object) === origin.name;
  const isOfOtherFile = (object: KubeObject): boolean => {
    const name = originNameOn(object);
    return name !== undefined && !isOwn(object) && origin.isBeside(name);
  };

  const kept = existing.filter(({ metadata }) => names.has(metadata.name));
  const foreign = kept.find((object) => !isInProject(object));
  if (foreign) throw takenByProject(foreign, claim, kind);
  const contested = kept.find(isOfOtherFile);
  if (contested) throw takenByFile(contested, claim, kind);

  const others = existing.filter((object) => isInProject(object) && !names.has(object.metadata.name));
  return {
    kept,
    departed: others.filter(isOwn),
    strays: others.filter((object) => !isOwn(object) && !isOfOtherFile(object)),
  };
}

/** A jobs file cannot say what becomes of the CronJob, so it takes the place of no observed job. */
export function checkNoneObserved(existing: ScheduledJob[], { scheduledJobs }: Claim): void {
  const names = new Set(scheduledJobs.map(({ metadata }) => metadata.name));
  const observed = existing.find((job) => isObserved(job) && names.has(job.metadata.name));
  if (!observed) return;
  throw new InputError(
    `The ${KIND} ${observed.metadata.name} exists, and observes a CronJob. Nothing was applied. ` +
      `Rename the job, or first adopt that CronJob with: ${adoptionCommand(observed)}`,
  );
}

export function describeStray(object: KubeObject, { origin }: Claim, kind = JOBS): string {
  const from = originNameOn(object);
  const cause = from ? `came from ${from}, which is not here` : "does not say which jobs file it came from";
  return `${object.metadata.name} ${cause}, so --prune leaves it. If it was this file's, say so with: ${handOver(object, origin.name, kind)}`;
}

/** `undefined` unless it came from a file of another name, which may be a different package's. */
export function describeTakeover(object: KubeObject, { origin }: Claim): string | undefined {
  const from = originNameOn(object) ?? origin.name;
  return from === origin.name ? undefined : `${object.metadata.name} came from ${from}, and this file takes it over.`;
}

function handOver({ metadata: { name, namespace } }: KubeObject, originName: string, kind: Kind): string {
  const annotation = singleQuoted(`${ANNOTATIONS.jobsFile}=${originName}`);
  return `kubectl -n ${namespace} annotate --overwrite ${kind.resource} ${name} ${annotation}`;
}

function takenByFile(object: KubeObject, { origin }: Claim, kind: Kind): InputError {
  return new InputError(
    `The ${kind.name} ${object.metadata.name} exists, and came from ${originNameOn(object)}. Nothing was applied. ` +
      `Rename the ${kind.noun}, or if it has moved, take it over with: ${handOver(object, origin.name, kind)}`,
  );
}

function takenByProject(
  { metadata: { name, namespace, labels } }: KubeObject,
  { project }: Claim,
  kind: Kind,
): InputError {
  const owner = labels?.[LABELS.project];
  return new InputError(
    `The ${kind.name} ${name} exists, and belongs to ${owner ? `the project ${owner}` : "no project"}. Nothing was applied. ` +
      `Rename the ${kind.noun}, or take it over with: kubectl -n ${namespace} label --overwrite ${kind.resource} ${name} ${LABELS.project}=${project}`,
  );
}
