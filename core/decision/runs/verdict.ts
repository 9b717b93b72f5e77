// How a Job ended, read from the Job and its last pod.
import { z } from "zod";
import {
  disruptionTargetOf,
  essentialStatusesOf,
  failedContainerOf,
  finishedAt,
  hasEndedBeforeDeletion,
  hasSucceeded,
  initStatusesOf,
  mainStatusOf,
} from "../../cronjob/containers.js";
import { endedAt, ending, hasStopped, isAtGate, isFinished } from "../../cronjob/jobs.js";
import { skipExitCodesOf } from "../../cronjob/skip-codes.js";
import type { ContainerStatus, Job, Pod } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import { declineOf } from "../../policy/declined.js";
import type { Outcome } from "../../policy/outcomes.js";
import type { Run } from "../../resource/status.js";
import { asSentence, truncate } from "../../text.js";
import { formatTime, SECOND } from "../../time.js";

/** How long the pod watch may lag behind the Job watch. */
const POD_LAG = 10 * SECOND;

type Cause = Pick<Run, "reason" | "message" | "exitCode">;

/**
 * When a Job's verdict can be given, or Infinity while it runs. It is 0 if each attempt was seen to stop.
 * `attempts` are its pods, oldest first.
 */
export function verdictDueAt(job: Job, attempts: Pod[]): number {
  if (endedAt(job) === Infinity) return Infinity;
  const counted = (job.status?.succeeded ?? 0) + (job.status?.failed ?? 0);
  // A Job that is deleted under way has not counted its last attempt.
  const uncounted = isFinished(job) || isAtGate(job) ? 0 : 1;
  const seenAll = attempts.length >= counted + uncounted && attempts.every(hasStopped);
  return seenAll ? 0 : endedAt(job) + POD_LAG;
}

/** For a Job that has finished, or was deleted before it could. `survivor` is a pod that it has left running. */
export function verdictOf(job: Job, attempts: Pod[], survivor?: Pod): Outcome {
  const [first, last] = [attempts[0], attempts.at(-1)];
  const firstContainer = first && (initStatusesOf(first)[0] ?? mainStatusOf(job, first));
  const run = {
    jobName: job.metadata.name,
    startTime: realTime(firstContainer?.state?.terminated?.startedAt) ?? job.status?.startTime,
    endTime: realTime(mainStatusOf(job, last)?.state?.terminated?.finishedAt) ?? formatTime(endedAt(job)),
  };
  const cause = causeOf(job, last);
  // Any other cause was not the job's choice, whatever code it left.
  const decline = last && (!cause || cause.reason === "ExitCode") && declineIn(job, last);
  if (decline) return { ...run, ...decline };
  if (!cause) return { ...run, verdict: "Succeeded", exitCode: 0 };
  const tries = (job.status?.failed ?? 0) > 1 ? ` It was tried ${job.status?.failed} times.` : "";
  // Someone who took the run for dead might start it again.
  const warning = survivor ? ` Its pod ${survivor.metadata.name} was left running, and may still do the work.` : "";
  // The job's own error may lack a full stop.
  const lead = (tries || warning) && cause.message !== undefined ? asSentence(cause.message) : cause.message;
  return { ...run, verdict: "Failed", ...cause, message: truncate(`${lead}${tries}${warning}`) };
}

/** The kubelet gives 1970 as the start of a container that could not start. */
function realTime(time: string | undefined): string | undefined {
  return time && Date.parse(time) > 0 ? time : undefined;
}

/** Only the main container can decline, and not once another has failed. */
function declineIn(job: Job, pod: Pod): Outcome | undefined {
  const main = mainStatusOf(job, pod);
  const end = main?.state?.terminated;
  // The kubelet makes up a code for a container that it has lost.
  if (!end || end.reason === "ContainerStatusUnknown" || (failedContainerOf(job, pod) ?? main) !== main)
    return undefined;
  return declineOf({ ...readSummary(end.message), exitCode: end.exitCode }, skipExitCodesOf(job));
}

/** Why the run failed, if it did. */
function causeOf(job: Job, pod: Pod | undefined): Cause | undefined {
  const end = ending(job);
  const interruption = pod && disruptionOf(job, pod);
  if (!interruption && (end?.type === "Complete" || (pod && hasSucceeded(job, pod)))) return undefined;

  const neverStarted = job.metadata.annotations?.[ANNOTATIONS.neverStarted];
  if (neverStarted && pod && hasRun(job, pod)) {
    return { reason: "Timeout", message: `${neverStarted} It then started after all, and was stopped.` };
  }
  if (neverStarted) return { reason: "NeverStarted", message: neverStarted };
  if (!end) return { reason: "Deleted", message: "The Job was deleted before it ended." };
  const podIsGone: Cause = { reason: "Deleted", message: `The Job failed (${end.message}), and its pod was deleted.` };
  if (!pod) return podIsGone;

  const [main, failed] = [mainStatusOf(job, pod), failedContainerOf(job, pod)];
  const exitCode = (failed ?? main)?.state?.terminated?.exitCode;
  if (interruption) return { exitCode, ...interruption };
  // A pod that is still there has been read afresh.
  if (!failed && !hasStopped(pod)) return podIsGone;
  if (!failed)
    return {
      reason: "NeverStarted",
      message: `The node did not run the pod: ${pod.status?.message ?? pod.status?.reason}`,
    };
  return { exitCode, ...containerCause(failed, failed === main ? "The job" : `Container "${failed.name}"`) };
}

function hasRun(job: Job, pod: Pod): boolean {
  return essentialStatusesOf(job, pod).every(
    (container) => container?.state?.running ?? realTime(container?.state?.terminated?.startedAt),
  );
}

/** What cut the attempt short. A job that is told to stop may well exit with 0, and has not succeeded. */
function disruptionOf(job: Job, pod: Pod): Cause | undefined {
  if (pod.metadata.annotations?.[ANNOTATIONS.sidecarsStopped]) return undefined;
  const { reason, message } = pod.status ?? {};
  // What befalls the pod after these have ended changes nothing.
  const failed = failedContainerOf(job, pod);
  const decisive = failed ? [failed] : essentialStatusesOf(job, pod);
  if (reason === "DeadlineExceeded") {
    const timeout = Date.parse(pod.status?.startTime ?? "") + (pod.spec?.activeDeadlineSeconds ?? 0) * SECOND;
    const deadline = Date.parse(pod.metadata.annotations?.[ANNOTATIONS.stopped] ?? "") || timeout;
    if (decisive.every((container) => finishedAt(container) < deadline)) return undefined;
    return { reason: "Timeout", message: `It was stopped after its timeout of ${pod.spec?.activeDeadlineSeconds} s.` };
  }
  if (reason === "Evicted") return { reason, message: `The pod was evicted: ${message}` };

  const isDeleted = pod.metadata.deletionTimestamp !== undefined;
  if (isDeleted && decisive.every((container) => hasEndedByItself(pod, container))) return undefined;
  const disruption = disruptionTargetOf(pod);
  if (disruption) return { reason: "Evicted", message: `The pod was evicted: ${disruption.message}` };
  return isDeleted ? { reason: "Deleted", message: "The pod was deleted while it ran." } : undefined;
}

/** run-job's summary says whether it was told to stop, even where the times cannot. */
function hasEndedByItself(pod: Pod, container: ContainerStatus | undefined): boolean {
  return (
    hasEndedBeforeDeletion(pod, container) || readSummary(container?.state?.terminated?.message)?.stopped === false
  );
}

export function containerCause({ state }: ContainerStatus, subject: string): Cause {
  const { reason, message, exitCode } = state?.terminated ?? {};
  const summary = readSummary(message);
  if (reason === "OOMKilled" || summary?.outOfMemory) {
    return { reason: "OOMKilled", message: `${subject} ran out of memory. Raise resources.limits.memory.` };
  }
  if (reason === "StartError" || reason === "ContainerCannotRun") {
    return { reason: "NeverStarted", message: `${subject} could not start: ${message}` };
  }
  const detail = summary?.error ? `: ${summary.error}` : ".";
  return { reason: "ExitCode", message: `${subject} exited with code ${exitCode}${detail}` };
}

const summarySchema = z.object({
  durationMs: z.number(),
  outOfMemory: z.boolean().optional(),
  stopped: z.boolean().optional(),
  signal: z.string().optional(),
  error: z.string().optional(),
  declined: z.string().optional(),
});

/** Only run-job's summary is used. Any other termination message may be a piece of the log. */
function readSummary(message = ""): z.infer<typeof summarySchema> | undefined {
  try {
    return summarySchema.parse(JSON.parse(message));
  } catch {
    return undefined;
  }
}
