// The Jobs, pods and events that tell how CronJobs are doing. All of a cluster's may pass through; few are kept.
import { ending } from "../cronjob/jobs.js";
import type { Job } from "../kubernetes.js";
import { truncate } from "../text.js";
import { ownerOf, readEvent, readJob, readPod } from "./objects.js";
import type { AuditedCronJob, AuditedJob, AuditedPod } from "./objects.js";

export interface UnfinishedJob {
  job: AuditedJob;
  /** Those that have not stopped. */
  pods: AuditedPod[];
}

export interface JobsOfCronJob {
  unfinished: UnfinishedJob[];
  lastSuccess?: number;
  lastFailure?: { name: string; at: number; cause: string };
}

interface Identity {
  namespace?: string;
  name: string;
  uid?: string;
}

/** Objects in a file may have no UID. */
const keyOf = ({ namespace = "", name, uid }: Identity): string => uid ?? `${namespace}/${name}`;

/** Give it the Jobs first, then the pods, then the events. One that cannot be read throws an InputError. */
export class Activity {
  private readonly byCronJob = new Map<string, JobsOfCronJob>();
  private readonly unfinished = new Map<string, UnfinishedJob>();
  /** The newest warning of each object that is kept. */
  private readonly warnings = new Map<string, { at: number; cause: string } | undefined>();

  constructor(cronJobs: AuditedCronJob[]) {
    for (const { metadata } of cronJobs) {
      this.byCronJob.set(keyOf(metadata), { unfinished: [] });
      this.warnings.set(keyOf(metadata), undefined);
    }
  }

  get hasUnfinishedJobs(): boolean {
    return this.unfinished.size > 0;
  }

  jobsOf({ metadata }: AuditedCronJob): JobsOfCronJob {
    return this.byCronJob.get(keyOf(metadata)) ?? { unfinished: [] };
  }

  warningOf({ metadata }: { metadata: Identity }): string | undefined {
    return this.warnings.get(keyOf(metadata))?.cause;
  }

  addJob(object: unknown): void {
    const jobs = ownedIn(this.byCronJob, ownerOf(object, "CronJob"));
    if (!jobs) return;
    const job = readJob(object);
    const end = ending(job as Job);
    const at = Date.parse(end?.lastTransitionTime ?? "") || 0;
    if (end?.type === "Complete") jobs.lastSuccess = Math.max(at, jobs.lastSuccess ?? 0);
    else if (end && at >= (jobs.lastFailure?.at ?? 0))
      jobs.lastFailure = { name: job.metadata.name, at, cause: describeCause(end) };
    if (end || job.metadata.deletionTimestamp || this.unfinished.has(keyOf(job.metadata))) return;
    const unfinished = { job, pods: [] };
    jobs.unfinished.push(unfinished);
    this.unfinished.set(keyOf(job.metadata), unfinished);
    this.warnings.set(keyOf(job.metadata), undefined);
  }

  addPod(object: unknown): void {
    const owner = ownedIn(this.unfinished, ownerOf(object, "Job"));
    if (!owner) return;
    const pod = readPod(object);
    if (pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed") return;
    owner.pods.push(pod);
    this.warnings.set(keyOf(pod.metadata), undefined);
  }

  addEvent(object: unknown): void {
    const event = readEvent(object);
    const { uid = "" } = event.involvedObject;
    if (event.type !== "Warning" || !this.warnings.has(uid)) return;
    const at = Date.parse(event.lastTimestamp ?? event.eventTime ?? "") || 0;
    if (at >= (this.warnings.get(uid)?.at ?? 0)) this.warnings.set(uid, { at, cause: describeCause(event) });
  }
}

function ownedIn<T>(owners: Map<string, T>, owner: Identity | undefined): T | undefined {
  return owner && (owners.get(keyOf(owner)) ?? owners.get(keyOf({ ...owner, uid: undefined })));
}

function describeCause({ reason, message }: { reason?: string; message?: string }): string {
  return truncate([reason, message].filter(Boolean).join(": ") || "no reason given");
}
