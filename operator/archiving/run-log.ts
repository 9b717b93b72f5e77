import type { RunLog } from "../../core/archive/writing.js";
import { startOfWork, tellingContainerOf } from "../../core/cronjob/containers.js";
import type { Entry } from "../../core/resource/archive.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run } from "../../core/resource/status.js";
import { MINUTE, SECOND } from "../../core/time.js";
import { hasCode } from "../../kube/api-error.js";
import type { Client } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import { tellingAttemptOf } from "../attempt.js";
import type { Caches } from "../caches.js";
import { readExcerpt } from "./log-excerpt.js";

const SILENCE_MS = 10 * SECOND;
const TIMEOUT_MS = MINUTE;
/** The kubelet has answered 200 by the time that it finds the container gone. */
const KUBELET_ERROR = /^unable to retrieve container logs for \S+$/;

/** The log that `cronward logs --run` would print. It rejects where that may yet be read. */
export async function fetchRunLog(
  { client, caches, logBytes }: { client: Client; caches: Caches; logBytes: number },
  scheduledJob: ScheduledJob,
  { run, isEarlier }: Entry,
): Promise<RunLog> {
  const gone = isEarlier ? "Its pod was gone when archiving began." : "Its pod was gone before its log could be read.";
  const attempt = isNameTakenAgain(scheduledJob, run)
    ? undefined
    : tellingAttemptOf(caches, scheduledJob, run?.jobName);
  const hasWorked = attempt && startOfWork(attempt.job, attempt.pod) < Infinity;
  if (run?.reason === "NeverStarted" && !hasWorked) return { state: "None" };
  if (!attempt) return { state: "Lost", cause: gone };

  const { job, pod } = attempt;
  try {
    const chunks = await client.open("GET", PATHS.pods(pod.metadata.namespace, pod.metadata.name, "log"), {
      query: { container: tellingContainerOf(job, pod) },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      silenceMs: SILENCE_MS,
    });
    const log = await readExcerpt(chunks, logBytes);
    const isGone = KUBELET_ERROR.test(log.content.toString("latin1", 0, 200));
    return isGone ? { state: "Lost", cause: "Its node had removed its container." } : { state: "Stored", ...log };
  } catch (error) {
    if (hasCode(error, 404)) return { state: "Lost", cause: gone };
    if (hasCode(error, 400)) return { state: "Lost", cause: `Kubernetes had no log of it: ${error.message}` };
    throw error;
  }
}

/** A tick whose Job is removed before Kubernetes has noted it gets a second one, with another log. */
function isNameTakenAgain({ status }: ScheduledJob, run: Entry["run"]): boolean {
  const isLater = ({ jobName, startTime = "" }: Run): boolean =>
    jobName === run?.jobName && startTime > (run?.startTime ?? "");
  return status?.runs?.some(isLater) ?? false;
}
