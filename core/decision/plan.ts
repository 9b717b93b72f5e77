import type { CronJobManifest } from "../cronjob/render.js";
import type { CronJob, Job } from "../kubernetes.js";
import type { Status } from "../resource/status.js";

/** One write. It fails, harmlessly, if its object has changed since we saw it. */
export type Write =
  | { kind: "createCronJob"; manifest: CronJobManifest }
  | { kind: "replaceCronJob"; cronJob: CronJob; manifest: CronJobManifest }
  | { kind: "patchCronJob"; cronJob: CronJob; patch: { metadata?: object; spec: object } }
  | { kind: "patchCronJobStatus"; cronJob: CronJob; status: NonNullable<CronJob["status"]> }
  /** Skips ticks on the way to a new spec, but only if a dry run shows that the spec will be accepted. */
  | { kind: "prepareReplace"; cronJob: CronJob; status: NonNullable<CronJob["status"]>; manifest: CronJobManifest }
  | { kind: "writeStatus"; status: Status; events: Announcement[] }
  | { kind: "deleteJob"; job: Job };

/** Becomes a Kubernetes event and a log line, once the status that it tells of is stored. */
export interface Announcement {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

/**
 * The next step: one write, after which we decide again, or nothing until something changes or `wakeAt` comes.
 * Each step rests only on what is stored, so a crash between any two writes loses nothing.
 */
export type Plan = { write: Write } | { write?: undefined; wakeAt?: number };
