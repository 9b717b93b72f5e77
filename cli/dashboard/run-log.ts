import { WHAT_IS_KEPT } from "../../core/cronjob/jobs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { LOG_TAIL_LINES, readLogTail } from "../../notify/log-tail.js";
import { plainText } from "../../notify/plain-text.js";
import type { Cluster } from "../cluster/cluster.js";
import { lastPodWithLog, openLog } from "../cluster/logs.js";
import { explain } from "../explain.js";
import type { RunLog } from "./views.js";

const TIMEOUT_MS = 15_000;

/** The end of a run's log, as a mail would have it, or why there is none. */
export async function runLogOf(cluster: Cluster, scheduledJob: ScheduledJob, jobName: string): Promise<RunLog> {
  try {
    const job = (await cluster.jobsOf(scheduledJob)).find(({ metadata }) => metadata.name === jobName);
    if (!job) return { absence: `This run's Job is gone. ${WHAT_IS_KEPT}` };
    const pod = await lastPodWithLog(cluster, scheduledJob, job);
    if (!pod) return { absence: "This run has no pod that has started." };
    const log = await openLog(cluster, job, pod, { tailLines: LOG_TAIL_LINES }, AbortSignal.timeout(TIMEOUT_MS));
    const text = plainText(await readLogTail(log));
    return text ? { text } : { absence: "The log is empty." };
  } catch (error) {
    return { absence: explain(error), hasFailed: true };
  }
}
