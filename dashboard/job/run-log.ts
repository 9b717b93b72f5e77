import { jobsOf } from "../../client/jobs.js";
import { lastPodWithLog, openLog } from "../../client/pod-logs.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { LogText } from "../../core/log-text.js";
import { isObserved } from "../../core/observing.js";
import { describeKeptJobs } from "../../core/policy/keep.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { describeCut, LINES_TO_ASK_FOR, readLogTail } from "../../notify/log-tail.js";
import { explainLostLog } from "../../notify/lost-log.js";
import type { Source } from "../source.js";
import type { RunLog } from "./views.js";

const TIMEOUT_MS = 15_000;

/** The end of a run's log, as a mail would have it, or why there is none. */
export async function runLogOf(source: Source, scheduledJob: ScheduledJob, jobName: string): Promise<RunLog> {
  try {
    const job = (await jobsOf(source.client, scheduledJob)).find(({ metadata }) => metadata.name === jobName);
    if (!job) return { absence: whyNoLog(scheduledJob, jobName, "Job") };
    const pod = await lastPodWithLog(source.client, scheduledJob, job);
    if (!pod) return { absence: whyNoLog(scheduledJob, jobName, "pod") };
    const log = await openLog(
      source.client,
      job,
      pod,
      { tailLines: LINES_TO_ASK_FOR },
      AbortSignal.timeout(TIMEOUT_MS),
    );
    const tail = await readLogTail(log);
    const text = LogText.of(tail.text, zoneOfJob(scheduledJob));
    const cut = describeCut(tail);
    if (cut) return { text: `[The log is ${cut}.]\n${text}` };
    return text ? { text } : { absence: "The log is empty." };
  } catch (error) {
    return { absence: source.explain(error), hasFailed: true };
  }
}

function whyNoLog(scheduledJob: ScheduledJob, jobName: string, missing: "Job" | "pod"): string {
  const notStarted = "This run has no pod that has started.";
  if (!isObserved(scheduledJob))
    return missing === "Job" ? `This run's Job is gone. ${describeKeptJobs(scheduledJob.spec)}` : notStarted;
  const ended = scheduledJob.status?.runs?.find((run) => run.jobName === jobName);
  return missing === "pod" && !ended ? notStarted : (explainLostLog(missing, ended) ?? notStarted);
}
