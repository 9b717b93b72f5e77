import { inField, InputError, messageOf } from "../../core/errors.js";
import {
  isValidName,
  NAME_LIMIT,
  resourceNameOf,
  type JobDescription,
  type JobOptions,
} from "../../core/job-options.js";
import { HTTP_JOB } from "../../core/runner-contract.js";
import { isCalendar } from "../api/calendar.js";
import type { Job } from "../api/job.js";
import { optionsOf } from "../api/options.js";
import { assertJson } from "./json.js";

export interface LoadedJob extends JobDescription {
  job: Job;
}

/** Checks what a jobs file exported. The schedule's syntax and the options' ranges are left to the schema. */
export function checkJobs(path: string, exported: unknown): LoadedJob[] {
  return inField(path, () => {
    if (!Array.isArray(exported)) {
      throw new InputError("the default export must be an array of jobs, or a function that returns one");
    }
    const jobs = Array.from(exported, checkJob);
    assertDistinctNames(jobs);
    return jobs;
  });
}

function checkJob(job: unknown, index: number): LoadedJob {
  if (isCalendar(job)) {
    throw new InputError(`item ${index + 1} is a Calendar; export it by itself: export const days = defineCalendar(…)`);
  }
  if (!isJob(job)) {
    const hint = typeof job === "function" ? "; if it is a class, export an instance" : "";
    throw new InputError(`item ${index + 1} is not a job, which has a name, configure() and execute()${hint}`);
  }
  return inField(`job "${job.name}"`, () => {
    if (job.name === HTTP_JOB) throw new InputError("that is the name of the built-in job; choose another");
    assertUsableName(job.name);
    return { job, name: job.name, options: checkedOptionsOf(job) };
  });
}

/** By its shape: a bundle has its own copy of the API. */
function isJob(value: unknown): value is Job {
  const { name, configure, execute } = (value ?? {}) as Partial<Record<keyof Job, unknown>>;
  return typeof name === "string" && typeof configure === "function" && typeof execute === "function";
}

export function assertUsableName(name: string): void {
  if (name.length > NAME_LIMIT || !isValidName(resourceNameOf(name))) {
    throw new InputError(
      `Kubernetes would refuse the name; use up to ${NAME_LIMIT} lower-case letters, digits, "_", "-" and ".", ` +
        "with a letter or digit at each end",
    );
  }
}

function checkedOptionsOf(job: Job): JobOptions {
  let options;
  try {
    options = optionsOf(job);
  } catch (error) {
    throw new InputError(`configure() failed: ${messageOf(error)}`);
  }
  const { schedule, after, timeoutSeconds = 1 } = options;
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1) {
    throw new InputError("timeoutSeconds: give a whole number of seconds above 0");
  }
  if (!after && (typeof schedule !== "string" || schedule.trim() === "")) {
    throw new InputError(
      'it has no schedule; in configure(), call job.cron("0 8 * * *"), job.everyHour() or job.after(…)',
    );
  }
  for (const [name, value] of Object.entries(options)) if (value !== undefined) assertJson(value, name);
  return options;
}

function assertDistinctNames(jobs: LoadedJob[]): void {
  const taken = new Map<string, string>();
  for (const { name } of jobs) {
    const resourceName = resourceNameOf(name);
    const other = taken.get(resourceName);
    if (other === name) throw new InputError(`two jobs are named "${name}"; rename one with register(job, { name })`);
    if (other) throw new InputError(`the jobs "${other}" and "${name}" would both be "${resourceName}" in Kubernetes`);
    taken.set(resourceName, name);
  }
}
