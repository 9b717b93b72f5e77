// Who holds a lock. It is worked out from Jobs and pods, so nothing can leak it.
import { endedAt, hasStopped, isAtGate, isFinished } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { isOwnedBy, type Job, type Pod } from "../../kubernetes.js";
import { LABELS } from "../../names.js";
import { isObstacle } from "../../resource/runs.js";
import type { OpenRun } from "../../resource/status.js";
import { lookUpJobs } from "../effects.js";
import type { LockObservation } from "../observation.js";
import type { Lookup } from "../plan.js";
import type { Situation } from "../situation.js";

export type HoldersInput = Pick<Situation, "stored" | "jobs" | "pods" | "lookedUp" | "now">;

export interface Holders {
  jobs: Job[];
  pods: Pod[];
  /** To be made before anything is done because the lock looks free. */
  lookups: Lookup[];
  wakeTimes: number[];
}

/**
 * Every Job that has been let run holds its lock, Lease or not, and so does every pod until it has stopped.
 * The job's own count whatever their label, since its lock may have been edited while they ran.
 */
export function holdersOf({ stored, jobs, pods, lookedUp, now }: HoldersInput, lock: LockObservation): Holders {
  const bypassers = new Set(
    [stored, ...lock.peers.map(({ scheduledJob }) => scheduledJob.status)].flatMap(
      (status) => status?.active?.filter(({ bypassedGate }) => bypassedGate).map(({ jobUid }) => jobUid) ?? [],
    ),
  );
  const wasLetRun = (job: Job): boolean => !isAtGate(job) || bypassers.has(job.metadata.uid);
  const unfinished = [...jobs, ...lock.jobs].filter((job) => wasLetRun(job) && !isFinished(job));
  const allPods = [...pods, ...lock.pods];
  // The Job controller may just be making a pod for a Job that is gone, and our cache may lack it for longer still.
  const freedAt = ({ goneAt = Infinity }: Job): number => goneAt + CONTROLLER_LAG;
  const mayHaveUnseenPod = (job: Job): boolean =>
    now >= freedAt(job) && !lookedUp.podsOf.has(job.metadata.uid) && !allPods.some((pod) => isOwnedBy(pod, job));
  return {
    jobs: unfinished.filter((job) => now < freedAt(job)),
    pods: allPods.filter((pod) => !hasStopped(pod) && !lookedUp.vanishedPods.has(pod.metadata.uid)),
    lookups: unfinished.filter(mayHaveUnseenPod).map((job) => ({ kind: "pods", job })),
    wakeTimes: unfinished.map(freedAt),
  };
}

/** To be made before a run is dropped, or anyone warned, because these Jobs seem to hold the lock. */
export function confirmHolders(
  { jobs, pods, lookedUp }: HoldersInput,
  lock: LockObservation,
  names: string[],
): Lookup[] {
  const lookups = lookUpJobs(names, lookedUp);
  if (lookups.length > 0) return lookups;
  const running = [...pods, ...lock.pods].filter((pod) => !hasStopped(pod));
  return [...jobs, ...lock.jobs]
    .filter((job) => endedAt(job) < Infinity && !lookedUp.podsOf.has(job.metadata.uid))
    .filter((job) => running.some((pod) => isOwnedBy(pod, job)))
    .map((job) => ({ kind: "pods", job }));
}

/** The names of the holders' Jobs, each once. */
export function namesOf({ jobs, pods }: Pick<Holders, "jobs" | "pods">): string[] {
  return [...new Set([...jobs.map(({ metadata }) => metadata.name), ...pods.map(jobNameOf)])];
}

export function jobNameOf({ metadata }: Pod): string {
  return metadata.labels?.[LABELS.jobName] ?? metadata.name;
}

/** What keeps a holder from running, if it is something that somebody has to mend. */
export function obstacleOf(holder: string, ownRuns: OpenRun[], { peers }: LockObservation): string | undefined {
  for (const runs of [ownRuns, ...peers.map(({ scheduledJob }) => scheduledJob.status?.active)]) {
    const waiting = runs?.find(({ jobName }) => jobName === holder)?.waiting;
    if (waiting) return isObstacle(waiting) ? waiting.message : undefined;
  }
  return undefined;
}
