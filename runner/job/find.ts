import { InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import type { JobRequest } from "../arguments.js";
import type { LoadedJob } from "../jobs-file/check.js";
import { loadJobs } from "../jobs-file/load.js";

const SUGGESTIONS = 3;

export async function findJob({ name, jobsFile }: JobRequest): Promise<LoadedJob> {
  const { jobs } = await loadJobs(jobsFile);
  const wanted = resourceNameOf(name);
  const job = jobs.find((candidate) => resourceNameOf(candidate.name) === wanted);
  if (job) return job;

  const { distance } = await import("fastest-levenshtein");
  const remoteness = (other: string): number => (other.includes(wanted) ? 0 : distance(wanted, other));
  const nearest = jobs
    .map((candidate) => candidate.name)
    .sort((a, b) => remoteness(resourceNameOf(a)) - remoteness(resourceNameOf(b)))
    .slice(0, SUGGESTIONS);
  const hint = nearest.length > 0 ? `the nearest: ${nearest.join(", ")}` : "it has no jobs";
  throw new InputError(`${jobsFile} has no job named "${name}"; ${hint}`);
}
