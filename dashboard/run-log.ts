import { describeKeptJobs } from "../core/policy/keep.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { LOG_TAIL_LINES, readLogTail } from "../notify/log-tail.js";
import { plainText } from "../core/plain-text.js";
import type { Source } from "./source.js";
import type { RunLog } from "./views.js";

const TIMEOUT_MS = 15_000;

/** The end of a run's log, as a mail would have it, or why there is none. */
export async function runLogOf(source: Source, scheduledJob: ScheduledJob, jobName: string): Promise<RunLog> {
  try {
    const job = (await source.jobsOf(scheduledJob)).find(({ metadata }) => metadata.name === jobName);
    if (!job) return { absence: `This run's Job is gone. ${describeKeptJobs(scheduledJob.spec)}` };
    const pod = await source.lastPodWithLog(scheduledJob, job);
    if (!pod) return { absence: "This run has no pod that has started." };
    const log = await source.openLog(job, pod, { tailLines: LOG_TAIL_LINES }, AbortSignal.timeout(TIMEOUT_MS));
    const text = plainText(await readLogTail(log));
    return text ? { text } : { absence: "The log is empty." };
  } catch (error) {
    return { absence: source.explain(error), hasFailed: true };
  }
}
