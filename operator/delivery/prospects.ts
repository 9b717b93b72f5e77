// What the cluster still has of a notification's run, and so which commands will work for it.
import { startOfWork, tellingContainerOf, tellingPodOf } from "../../core/cronjob/containers.js";
import { isAtGate, isBeingDeleted, podsOf } from "../../core/cronjob/jobs.js";
import { lockIdOf } from "../../core/cronjob/labels.js";
import { chainOf } from "../../core/decision/chain/relatives.js";
import { timeToRerun } from "../../core/decision/requests/rerun.js";
import { jobsBeyondKeep } from "../../core/decision/runs/prune.js";
import { attempt, InputError } from "../../core/errors.js";
import { isObserved } from "../../core/observing.js";
import { isFailure } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { OpenRun, Status } from "../../core/resource/status.js";
import { readTime } from "../../core/written-time.js";
import type { Prospects } from "../../notify/commands.js";
import type { Caches } from "../caches.js";
import type { Parcel } from "./parcels.js";

export function prospectsOf(caches: Caches, parcel: Parcel, now: number): Prospects {
  const { owner = parcel.scheduledJob, open } = findOpenRun(caches, parcel) ?? {};
  return {
    now,
    owner: owner.metadata.name,
    mayStop: open !== undefined && !open.stopping,
    mayRerun: mayRerun(caches, parcel),
    ...remainsOf(caches, owner, parcel.notification.run.jobName),
  };
}

/** The run that overruns may be that of another job with the same lock. */
function findOpenRun(
  caches: Caches,
  { scheduledJob, notification }: Parcel,
): { owner: ScheduledJob; open: OpenRun } | undefined {
  if (notification.run.verdict) return undefined;
  const lockId = lockIdOf(scheduledJob.metadata.name, scheduledJob.spec);
  const peers = lockId ? caches.lockOf(scheduledJob, lockId).peers.map((peer) => peer.scheduledJob) : [];
  for (const owner of [scheduledJob, ...peers]) {
    const open = owner.status?.active?.find(({ jobName }) => jobName === notification.run.jobName);
    if (open) return { owner, open };
  }
  return undefined;
}

/** A notification can be late. If its occurrence has succeeded meanwhile, a rerun would do the work twice. */
function mayRerun(caches: Caches, { scheduledJob, notification: { run } }: Parcel): boolean {
  if (!run.verdict || !isFailure({ ...run, verdict: run.verdict })) return false;
  const { status } = scheduledJob;
  if (isObserved(scheduledJob)) return mayCreateJob(status, run.scheduledTime);
  const newest = status?.runs?.find(({ scheduledTime }) => scheduledTime === run.scheduledTime);
  const chain = chainOf({ scheduledJob, neighbours: caches.chains.neighboursIn(scheduledJob.metadata.namespace) });
  const refusal = attempt(() => timeToRerun(scheduledJob, chain, readTime(run.scheduledTime)));
  return newest?.verdict !== "Succeeded" && !(refusal instanceof InputError);
}

/** A Job that is made from a CronJob stands for no occurrence, and heeds no concurrencyPolicy. */
function mayCreateJob({ observed, active = [], runs = [] }: Status = {}, failedTime: string): boolean {
  const hasSucceededSince = runs.some(
    ({ verdict, scheduledTime }) => verdict === "Succeeded" && scheduledTime >= failedTime,
  );
  return (
    observed !== undefined && !hasSucceededSince && (active.length === 0 || observed.concurrencyPolicy === "Allow")
  );
}

/** A Job that is kept only for the sake of this notification is gone by the time that anyone reads it. */
function remainsOf(
  caches: Caches,
  owner: ScheduledJob,
  jobName?: string,
): Pick<Prospects, "hasJob" | "pod" | "container"> {
  const { jobs, pods } = caches.childrenOf(owner);
  const living = jobs.filter((job) => !isBeingDeleted(job));
  const job = living.find(({ metadata }) => metadata.name === jobName);
  const toPrune = isObserved(owner) ? [] : jobsBeyondKeep(owner.spec, living);
  if (!job || isAtGate(job) || toPrune.includes(job)) return {};
  const pod = tellingPodOf(job, podsOf(job, pods));
  if (!pod || pod.goneAt !== undefined || pod.metadata.deletionTimestamp) return { hasJob: true };
  // The kubelet removes the containers of a pod that it evicts, and their logs.
  const hasLog = startOfWork(job, pod) < Infinity && pod.status?.reason !== "Evicted";
  return { hasJob: true, pod: pod.metadata.name, container: hasLog ? tellingContainerOf(job, pod) : undefined };
}
