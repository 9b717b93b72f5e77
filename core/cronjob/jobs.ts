import { WAITING } from "./gate.js";
import { createdAt, isOwnedBy, type Job, type Pod, type PodSpec } from "../kubernetes.js";
import { ANNOTATIONS, LABELS } from "../names.js";
import { RUN_ENVIRONMENT } from "../runner-contract.js";

type JobCondition = NonNullable<NonNullable<Job["status"]>["conditions"]>[number];

/** The condition that ended a Job. It is not the first in the list. */
export function ending(job: Job): JobCondition | undefined {
  return job.status?.conditions?.find(
    ({ type, status }) => (type === "Complete" || type === "Failed") && status === "True",
  );
}

export function isFinished(job: Job): boolean {
  return ending(job) !== undefined;
}

/** The tick that the CronJob controller made this Job for. A Job that someone made by hand has none. */
export function tickOf(job: Job): number | undefined {
  const tick = Date.parse(job.metadata.annotations?.[ANNOTATIONS.scheduledTimestamp] ?? "");
  return Number.isNaN(tick) ? undefined : tick;
}

/** Whether the Job was made suspended, and we have not admitted it. */
export function isAtGate(job: Job): boolean {
  return job.metadata.annotations?.[ANNOTATIONS.gate] === WAITING && job.spec.suspend === true;
}

/** Whether the Job was made suspended, and someone else has resumed it. */
export function hasBypassedGate(job: Job): boolean {
  return job.metadata.annotations?.[ANNOTATIONS.gate] === WAITING && !job.spec.suspend;
}

/** When the Job was admitted or, without a gate, created. */
export function releasedAt(job: Job): number {
  return Date.parse(job.metadata.annotations?.[ANNOTATIONS.gate] ?? "") || createdAt(job);
}

/** When the Job ended or was deleted. Infinity until then. */
export function endedAt(job: Job): number {
  return Date.parse(ending(job)?.lastTransitionTime ?? "") || (job.goneAt ?? Infinity);
}

export function isBeingDeleted(job: Job): boolean {
  return job.goneAt !== undefined || job.metadata.deletionTimestamp !== undefined;
}

export function scheduledTimeOf(job: Job): number {
  return tickOf(job) ?? createdAt(job);
}

/** A generated name is at most this much of its stem, and then five random characters. */
const NAME_STEM_LIMIT = 58;

/** The ScheduledJobs that a pod's containers name as theirs. That cannot be changed afterwards. */
export function namesIn(spec: PodSpec | undefined): (string | undefined)[] {
  const variables = spec?.containers.flatMap(({ env = [] }) => env) ?? [];
  return variables.filter(({ name }) => name === RUN_ENVIRONMENT.name).map(({ value }) => value);
}

/** The Job's attempts, oldest first. An owner reference can be put on any pod, but its name and age are its own. */
export function podsOf(job: Job, pods: Pod[]): Pod[] {
  const stem = `${job.metadata.name}-`.slice(0, NAME_STEM_LIMIT);
  const isFromTemplate = ({ spec }: Pod): boolean =>
    namesIn(job.spec.template.spec).every((name) => namesIn(spec).includes(name));
  // In an indexed Job, which only an observed CronJob makes, the index follows the stem.
  const isNamedAfterIt = ({ metadata }: Pod): boolean =>
    job.spec.completionMode === "Indexed" || metadata.name.slice(0, -5) === stem;
  return pods
    .filter((pod) => isOwnedBy(pod, job) && isNamedAfterIt(pod))
    .filter((pod) => createdAt(pod) >= createdAt(job) && isFromTemplate(pod))
    .sort((a, b) => createdAt(a) - createdAt(b));
}

/** Nothing has told this pod of a deleted Job to stop: the deletion orphaned it, or the garbage collector is behind. */
export function isLeftRunning(pod: Pod, job: Job): boolean {
  const { labels, ownerReferences, deletionTimestamp } = pod.metadata;
  const isOrphan = !ownerReferences?.length && labels?.[LABELS.jobName] === job.metadata.name;
  return !isFinished(job) && (isOrphan || isOwnedBy(pod, job)) && !deletionTimestamp && !hasStopped(pod);
}

export function hasStopped(pod: Pod): boolean {
  return pod.goneAt !== undefined || pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";
}
