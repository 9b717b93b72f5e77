// A run's log, from its pod or else from the archive, or the true reason why there is none.
import { jobNamed, podsOfRun } from "../../client/jobs.js";
import { lastPodWithLog, openLog } from "../../client/pod-logs.js";
import { owedBy } from "../../core/archive/owed.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { LogText } from "../../core/log-text.js";
import { isObserved } from "../../core/observing.js";
import { describeKeptJobs } from "../../core/policy/keep.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run } from "../../core/resource/status.js";
import { ignoring } from "../../kube/api-error.js";
import type { Client } from "../../kube/client.js";
import { describeCut, LINES_TO_ASK_FOR, readLogTail } from "../../notify/log-tail.js";
import { explainLostLog } from "../../notify/lost-log.js";
import type { Source } from "../source.js";
import { logsCommandFor } from "./commands.js";
import { zoneOfSubject } from "./record.js";
import { verdictsIn } from "./runs.js";
import type { Subject } from "./subject.js";
import type { RunLog } from "./views.js";

const TIMEOUT_MS = 15_000;
const NEVER_STARTED = "This run never started, so it has no log.";
const NO_CONTAINER = "No container of this run is known to have started, so it has no log.";
const ON_ITS_WAY = "Whether the archive has a copy will show in a moment.";
const EMPTY = "The log is empty.";

/** The first of these that the cluster does not have. */
type Lack = "Job" | "pod" | "container";

export async function runLogOf(source: Source, subject: Subject, jobName: string): Promise<RunLog> {
  try {
    const log = await readLog(source.client, subject, jobName, source.explain);
    return log.text ? { ...log, command: logsCommandFor(subject, jobName, source) } : log;
  } catch (error) {
    return { absence: source.explain(error), mayCome: true };
  }
}

async function readLog(client: Client, subject: Subject, jobName: string, explain: Source["explain"]): Promise<RunLog> {
  const { namespace, name, job, archive } = subject;
  const open = job?.status?.active?.find((run) => run.jobName === jobName);
  if (open && !open.admitted && !open.bypassedGate) return { absence: "This run has not started yet." };
  const ended = job && verdictsIn(job).find((run) => run.jobName === jobName);
  const empty = { absence: ended?.reason === "NeverStarted" ? NEVER_STARTED : EMPTY };

  const found = job ? await tailInCluster(client, job, jobName) : { lack: "Job" as const };
  if ("text" in found) return found.text ? found : open ? { absence: "The log is empty so far." } : empty;
  if (open) return { absence: "No container of this run is running." };
  const lack = job && ended && whyNoLog(job, ended, found.lack);
  if (!archive) return { absence: lack ?? `The cluster has no log of ${jobName}.` };

  const neverHadOne = lack === NEVER_STARTED || lack === NO_CONTAINER;
  const both = (more: string): string => (lack ? `${lack} ${more}` : more);
  try {
    const log = await archive.log({ namespace, name, run: jobName });
    if ("missing" in log) {
      if (neverHadOne) return { absence: lack };
      const isOwed = job && owedBy(job).some(({ run, log }) => run?.jobName === jobName && log === "Owed");
      return isOwed ? { absence: both(ON_ITS_WAY), mayCome: true } : { absence: both(log.missing) };
    }
    const text = LogText.of(log.content.toString(), await zoneOfSubject({ ...subject, archive }));
    return text ? { text, isArchived: true } : empty;
  } catch (error) {
    return neverHadOne ? { absence: lack } : { absence: both(explain(error)), mayCome: true };
  }
}

/** The end of the log, as a mail would have it. */
async function tailInCluster(
  client: Client,
  scheduledJob: ScheduledJob,
  jobName: string,
): Promise<{ text: string } | { lack: Lack }> {
  const job = await jobNamed(client, scheduledJob, jobName);
  if (!job) return { lack: "Job" };
  const pod = await lastPodWithLog(client, scheduledJob, job);
  if (!pod) return { lack: (await podsOfRun(client, scheduledJob, job)).length > 0 ? "container" : "pod" };
  const opening = openLog(client, job, pod, { tailLines: LINES_TO_ASK_FOR }, AbortSignal.timeout(TIMEOUT_MS));
  // A pod can go before its log is opened.
  const log = await opening.catch(ignoring(404));
  if (!log) return { lack: "pod" };
  const tail = await readLogTail(log);
  const [text, cut] = [LogText.of(tail.text, zoneOfJob(scheduledJob)), describeCut(tail)];
  return { text: cut ? `[The log is ${cut}.]\n${text}` : text };
}

function whyNoLog(job: ScheduledJob, run: Run, lack: Lack): string {
  const { verdict, reason, startTime } = run;
  if (verdict === "Unknown") return "This run's Job was removed unseen, and any log with it.";
  if (reason === "NeverStarted" || (!startTime && verdict !== "Succeeded")) return NEVER_STARTED;
  if (reason === "Evicted") return "This run's pod was evicted, and its log went with it.";
  if (lack === "container") return NO_CONTAINER;
  if (reason === "Deleted") return `This run's ${lack} was deleted, and its log went with it.`;
  if (isObserved(job)) return explainLostLog(lack, run) ?? NEVER_STARTED;
  return lack === "pod"
    ? "This run's pod has been deleted, and its log went with it."
    : `This run's Job has been deleted, and its log went with it. ${describeKeptJobs(job.spec)}`;
}
