// What a job written as code can ask for. It is the spec, less the fields that say what to run.
import type { SpecInput } from "./resource/spec.js";

export type CatchUp = "None" | "Latest" | "All";

export interface Alerts {
  afterFailures?: number;
  repeatSeconds?: number;
  onRecovery?: boolean;
  overrunAfterSeconds?: number;
  channels?: string[];
}

export type JobOptions = Omit<SpecInput, "job" | "bundle" | "command" | "args"> & {
  lockName?: string;
  tenant?: string;
  catchUp?: CatchUp;
  pendingTimeoutSeconds?: number;
  alerts?: Alerts;
};

/** A job of a jobs file, as data. */
export interface JobDescription {
  /** As the user wrote it. */
  name: string;
  /** Only what the job set: no defaults are filled in. */
  options: JobOptions;
}

/** A job's name in Kubernetes. */
export function resourceNameOf(jobName: string): string {
  return jobName.replaceAll("_", "-");
}

/** Runs with the same key never overlap. It holds within a namespace, or within a state directory. */
export function lockKeyOf(resourceName: string, { lockName, tenant }: Pick<JobOptions, "lockName" | "tenant">): string {
  return JSON.stringify([lockName === undefined ? resourceName : resourceNameOf(lockName), tenant ?? null]);
}
