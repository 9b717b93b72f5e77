import { existsSync } from "node:fs";
import { InputError } from "../../core/errors.js";
import { isValidName, resourceNameOf } from "../../core/job-options.js";
import type { JobsFile } from "../../local/jobs-file.js";
import type { LocalOptions } from "../../local/options.js";
import { localJobOf, type LocalJob } from "../../local/rules/job.js";
import { linkJobs } from "../../local/rules/link.js";
import { recordOf, type State } from "../../local/rules/state.js";
import { describeExports } from "../../runner/jobs-file/describe.js";
import { MANIFESTS } from "../../runner/jobs-file/format.js";

const DEFAULT_CODE = "jobs.ts";
const DEFAULT_YAML = "jobs.yaml";
const NAMES_SHOWN = 20;

export function jobsFileOf({ jobs }: LocalOptions): JobsFile {
  const path = jobs || (!existsSync(DEFAULT_CODE) && existsSync(DEFAULT_YAML) ? DEFAULT_YAML : DEFAULT_CODE);
  const isCode = !MANIFESTS.test(path);
  return { path, isCode, load: () => (isCode ? loadCode(path) : loadManifests(path)) };
}

async function loadCode(path: string): Promise<LocalJob[]> {
  const { jobs, calendars } = await describeExports(path);
  return linkJobs(jobs.map(localJobOf), calendars);
}

async function loadManifests(path: string): Promise<LocalJob[]> {
  return (await import("./manifests.js")).readJobs(path);
}

export async function findJob(name: string, options: LocalOptions): Promise<{ job: LocalJob; jobs: LocalJob[] }> {
  const file = jobsFileOf(options);
  const jobs = await file.load();
  const job = jobs.find(({ id }) => id === resourceNameOf(name));
  if (job) return { job, jobs };
  throw new InputError(`${file.path} has no job named "${name}". ${describeNames(jobs.map(({ name }) => name))}`);
}

/** A job's name in the state. The jobs file is needed only for a job that no scheduler has seen. */
export async function idOf(name: string, state: State, options: LocalOptions): Promise<string> {
  const id = resourceNameOf(name);
  if (isValidName(id) && recordOf(state, id)) return id;
  if (existsSync(jobsFileOf(options).path)) return (await findJob(name, options)).job.id;
  const known = describeNames(Object.keys(state.jobs));
  throw new InputError(`The state in ${options.stateDir} has no job named "${name}". ${known} Check --state-dir.`);
}

function describeNames(names: string[]): string {
  const more = names.length > NAMES_SHOWN ? `, and ${names.length - NAMES_SHOWN} more` : "";
  return `It has ${names.slice(0, NAMES_SHOWN).join(", ") || "none"}${more}.`;
}
