// Who holds a job's lock and the slots of its pool. As for the operator, that is a matter of Jobs and pods: a pod
// outlasts the status of a run that was deleted, and a run keeps the lock that it started with.
import { hasStopped, isAtGate, isFinished } from "../../core/cronjob/jobs.js";
import { lockIdOf } from "../../core/cronjob/labels.js";
import { jobNameOf } from "../../core/decision/admission/holders.js";
import type { Job, Pod } from "../../core/kubernetes.js";
import { LABELS } from "../../core/names.js";
import { poolJobOf, poolViewOf } from "../../core/pool-view.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { holdsLock } from "../../core/waits.js";
import type { Client } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import type { Source } from "../source.js";
import type { Holder, Holders, RunName } from "./views.js";

const lockOf = ({ metadata, spec }: ScheduledJob): string | undefined => lockIdOf(metadata.name, spec);

/** The job itself is among them, if it has a lock. */
export function sharingLockWith(job: ScheduledJob, neighbours: ScheduledJob[]): ScheduledJob[] {
  const lock = lockOf(job);
  return lock ? neighbours.filter((other) => lockOf(other) === lock) : [];
}

export function sharingPoolWith({ spec: { pool } }: ScheduledJob, neighbours: ScheduledJob[]): ScheduledJob[] {
  return pool ? neighbours.filter(({ spec }) => spec.pool?.name === pool.name) : [];
}

/** Says whose open runs these Jobs are, and keeps their order. */
export function runsNamed(jobNames: string[], jobs: ScheduledJob[]): RunName[] {
  const owners = new Map(
    jobs.flatMap(({ metadata, status }) => (status?.active ?? []).map(({ jobName }) => [jobName, metadata.name])),
  );
  return jobNames.flatMap((jobName) => {
    const name = owners.get(jobName);
    return name ? { name, jobName } : [];
  });
}

export function holdersInStatuses(job: ScheduledJob, neighbours: ScheduledJob[]): Record<"lock" | "pool", RunName[]> {
  const members = sharingPoolWith(job, neighbours);
  return {
    lock: sharingLockWith(job, neighbours).flatMap(({ metadata: { name }, status }) =>
      (status?.active ?? []).filter(holdsLock).map(({ jobName }) => ({ name, jobName })),
    ),
    pool: job.spec.pool ? runsNamed(poolViewOf(job.spec.pool.name, members.map(poolJobOf)).holders, members) : [],
  };
}

/** @param maySeePods Without that right, a viewer learns no name that the statuses do not have. */
export async function holdersOf(
  { client, explain }: Source,
  job: ScheduledJob,
  neighbours: ScheduledJob[],
  maySeePods: boolean,
): Promise<Holders> {
  const { name, namespace } = job.metadata;
  const known = holdersInStatuses(job, neighbours);

  async function find(kind: "lock" | "pool", value: string | undefined): Promise<Holder[]> {
    if (!value) return [];
    const found = await goingWith(client, namespace, `${LABELS[kind]}=${value}`);
    // A job's own runs keep each other out, whichever lock they started with.
    const own = kind === "lock" ? known.lock.filter((run) => run.name === name && !found.has(run.jobName)) : [];
    const sharers = kind === "lock" ? sharingLockWith(job, neighbours) : sharingPoolWith(job, neighbours);
    const holders = [...found].map(([jobName, isDeleted]): Holder => {
      const owner = neighbours.find((other) => hasRun(other, jobName));
      const oddity = isDeleted ? "Deleted" : owner && !sharers.includes(owner) ? "Edited" : undefined;
      return { name: owner?.metadata.name, jobName: owner || maySeePods ? jobName : undefined, oddity };
    });
    return [...own, ...holders];
  }

  try {
    return { lock: await find("lock", lockOf(job)), pool: await find("pool", job.spec.pool?.name) };
  } catch (error) {
    return { ...known, blindSpot: explain(error) };
  }
}

/** The Jobs with this label that may still be at work, each with whether it has been deleted. */
async function goingWith(client: Client, namespace: string, labelSelector: string): Promise<Map<string, boolean>> {
  const [jobs, pods] = await Promise.all([
    client.list<Job>(PATHS.jobs(namespace), { labelSelector, fieldSelector: "status.successful=0" }),
    client.list<Pod>(PATHS.pods(namespace), {
      labelSelector,
      fieldSelector: "status.phase!=Succeeded,status.phase!=Failed",
    }),
  ]);
  const existing = new Set(jobs.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name)));
  const names = [
    ...jobs.filter((job) => !isAtGate(job) && !isFinished(job)).map(({ metadata }) => metadata.name),
    ...pods.filter((pod) => !hasStopped(pod)).map(jobNameOf),
  ];
  return new Map(names.map((name) => [name, !existing.has(name)]));
}

function hasRun({ status: { active = [], runs = [] } = {} }: ScheduledJob, jobName: string): boolean {
  return [...active, ...runs].some((run) => run.jobName === jobName);
}
