// What a job written as code can ask for. It is the spec, less the fields that say what to run.
import type { SpecInput } from "./resource/spec.js";

export type CatchUp = NonNullable<SpecInput["catchUp"]>;

export type JobOptions = Omit<SpecInput, "job" | "bundle" | "command" | "script" | "args" | "observe">;

/** A job of a jobs file, as data. */
export interface JobDescription {
  /** As the user wrote it. */
  name: string;
  /** Only what the job set: no defaults are filled in. */
  options: JobOptions;
}

/** A Calendar of a jobs file, as the user wrote it. Its spec is not yet checked. */
export interface CalendarDescription {
  name: string;
  spec: unknown;
}

/** A job's name in Kubernetes. */
export function resourceNameOf(jobName: string): string {
  return jobName.replaceAll("_", "-");
}

/** Runs with the same key never overlap. It holds within a namespace, or within a state directory. */
export function lockKeyOf(resourceName: string, { lockName, tenant }: Pick<JobOptions, "lockName" | "tenant">): string {
  return JSON.stringify([lockName === undefined ? resourceName : resourceNameOf(lockName), tenant ?? null]);
}

export function calendarsNamedIn({ except = [] }: Pick<JobOptions, "except">): string[] {
  return except.flatMap(({ calendar }) => calendar ?? []);
}

export const NAME_LIMIT = 253;

/** Whether Kubernetes takes it as an object's name. */
export function isValidName(name: string): boolean {
  return name.length <= NAME_LIMIT && /^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/.test(name);
}
