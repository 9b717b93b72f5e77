import { localJobOf, type LocalJob } from "./rules/job.js";
import { describeJobsFile } from "../runner/jobs-file/describe.js";

/** One faulty job refuses the whole file, before anything has run. */
export async function loadJobs(jobsFile: string): Promise<LocalJob[]> {
  return (await describeJobsFile(jobsFile)).map(localJobOf);
}
