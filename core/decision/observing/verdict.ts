// How an observed CronJob's Job ended. Kubernetes' own word decides, and the pods only say why.
import { Calendar } from "../../calendar/calendar.js";
import { hasSeveralPods, restartedContainerOf, startOfWork, tellingPodOf } from "../../cronjob/containers.js";
import { endedAt, ending, tickOf } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { isOwnedBy, type Job, type Pod } from "../../kubernetes.js";
import { neverStarted, replaced, type Outcome } from "../../policy/outcomes.js";
import type { Wait } from "../../resource/status.js";
import { isObstacle } from "../../resource/runs.js";
import { truncate } from "../../text.js";
import { formatTime } from "../../time.js";
import { currentEra } from "../ledger/eras.js";
import { containerCause, verdictOf } from "../runs/verdict.js";
import type { Situation } from "../situation.js";

export type VerdictInput = Pick<Situation, "cronJob" | "stored">;

export interface Remains {
  /** Its pods, oldest first. */
  attempts: Pod[];
  survivor?: Pod;
  /** Why it was not running when we last looked. */
  wait?: Wait;
}

export function observedVerdictOf(input: VerdictInput, job: Job, remains: Remains): Outcome {
  const { attempts, survivor } = remains;
  const pod = tellingPodOf(job, attempts);
  const isSimple = !hasSeveralPods(job) && !(pod && restartedContainerOf(job, pod));
  const ofPod = verdictOf(job, hasSeveralPods(job) && pod ? [pod] : attempts, survivor);
  const { jobName, startTime, endTime } = isSimple
    ? ofPod
    : { ...ofPod, startTime: job.status?.startTime, endTime: formatTime(endedAt(job)) };
  const run = { jobName, startTime, endTime };
  if (ending(job)?.type === "Complete") return { ...run, verdict: "Succeeded", exitCode: 0 };
  // Deleted just after its one pod had succeeded.
  if (!ending(job) && !hasSeveralPods(job) && ofPod.verdict === "Succeeded") return ofPod;
  const cause = causeOf(input, job, remains, pod) ?? (ofPod.verdict === "Failed" ? ofPod : unexplained(job));
  return { ...cause, ...run, message: cause.message && truncate(cause.message) };
}

/** The causes that only a Job which cronward did not set up can have. */
function causeOf(input: VerdictInput, job: Job, { attempts, wait }: Remains, pod?: Pod): Outcome | undefined {
  const end = ending(job);
  const obstacle = wait && isObstacle(wait) ? ` It was not running. ${wait.message}` : "";
  if (!end) {
    const successor = replacingTickOf(input, job);
    return successor ? { ...replaced(successor), message: `${replaced(successor).message}${obstacle}` } : undefined;
  }
  if (end.reason === "DeadlineExceeded") {
    const deadline = `the Job's activeDeadlineSeconds of ${job.spec.activeDeadlineSeconds} s`;
    return obstacle && attempts.every((attempt) => startOfWork(job, attempt) === Infinity)
      ? neverStarted(`It had not started by ${deadline}. ${wait?.message}`)
      : { verdict: "Failed", reason: "Timeout", message: `Kubernetes ended it after ${deadline}.` };
  }
  const restarted = pod && restartedContainerOf(job, pod);
  if (!restarted) return undefined;
  const { message, reason } = containerCause(restarted, `Container "${restarted.name}"`);
  const exitCode = restarted.state?.terminated?.exitCode;
  return { verdict: "Failed", reason, exitCode, message: `${message} It was restarted up to the Job's backoffLimit.` };
}

/** Under `Replace`, the controller deletes a Job that still runs when the next tick comes. */
function replacingTickOf({ cronJob, stored }: VerdictInput, job: Job): string | undefined {
  const era = currentEra(stored.ledger);
  const tick = tickOf(job);
  const mayReplace = cronJob?.spec.concurrencyPolicy === "Replace" && !cronJob.spec.suspend && isOwnedBy(job, cronJob);
  if (!mayReplace || !era || tick === undefined) return undefined;
  const newest = [...Calendar.of(era).occurrences(tick, endedAt(job) + CONTROLLER_LAG)].at(-1);
  return newest === undefined ? undefined : formatTime(newest);
}

function unexplained(job: Job): Outcome {
  const end = ending(job);
  return end
    ? { verdict: "Failed", reason: "ExitCode", message: `The Job failed: ${end.message ?? end.reason}` }
    : { verdict: "Failed", reason: "Deleted", message: "The Job was deleted before it ended." };
}
