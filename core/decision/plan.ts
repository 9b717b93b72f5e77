import type { CronJobManifest } from "../cronjob/render.js";
import type { CronJob, Job, Lease, ObjectMeta, Pod } from "../kubernetes.js";
import type { OpenRun, Run, Status } from "../resource/status.js";
import type { Refusal } from "./refusals.js";

/** A JSON merge patch. */
export interface Patch {
  metadata?: object;
  spec: object;
}

export type SpecWrite =
  | { kind: "replaceCronJob"; cronJob: CronJob; manifest: CronJobManifest }
  | { kind: "patchCronJob"; cronJob: CronJob; patch: Patch };

/** One write. It fails, harmlessly, if its object has changed since we saw it, or if its name is taken. */
export type Write =
  | SpecWrite
  | { kind: "createCronJob"; manifest: CronJobManifest }
  /** With `before`, it is made only if a dry run shows that this later write will be accepted. */
  | { kind: "patchCronJobStatus"; cronJob: CronJob; status: NonNullable<CronJob["status"]>; before?: SpecWrite }
  | ({ kind: "writeStatus"; status: Status } & News)
  | { kind: "createJob"; cronJob: CronJob; run: OpenRun }
  /** Labels a Job and its pods, if the CronJob owns it. */
  | { kind: "inheritJob"; cronJob: CronJob; name: string }
  | { kind: "patchJob"; job: Job; patch: Patch }
  | { kind: "deleteJob"; job: Job }
  | { kind: "patchPod"; pod: Pod; patch: Patch }
  | { kind: "takeLease"; replacing?: Lease; lease: { metadata: ObjectMeta; spec: Lease["spec"] } }
  | { kind: "deleteLease"; lease: Lease };

/** A read from the API server itself, before we conclude anything that a lagging cache could get wrong. */
export type Lookup = { kind: "jobs"; names: string[] } | { kind: "pods"; job: Job } | { kind: "warnings" };

/** What a status write brings, to be told once it is stored. */
export interface News {
  events: Announcement[];
  verdicts: Run[];
}

/** Becomes a Kubernetes event and a log line, once the status that it tells of is stored. */
export interface Announcement {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

/**
 * The next step: one write or look-up, after which we decide again, or else nothing until something changes or
 * `wakeAt` comes. Each step rests only on what is stored, so a crash between any two writes loses nothing.
 */
export interface Plan {
  write?: Write;
  lookup?: Lookup;
  wakeAt?: number;
  /** With `wakeAt`: the refusals that are still in the way. The others can be forgotten. */
  refusals?: Refusal[];
  /** With `wakeAt`: a small change of the status is not stored yet. */
  isPostponing?: boolean;
}
