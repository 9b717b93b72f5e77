// How a Job ended, read from the Job and its last pod.
import { z } from "zod";
import type { ContainerStatus, Job, Pod } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import type { Run } from "../resource/status.js";
import { truncate } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import {
  endedAt,
  ending,
  essentialStatusesOf,
  failedContainerOf,
  hasStopped,
  hasSucceeded,
  mainStatusOf,
} from "../cronjob/jobs.js";

/** How long the pod watch may lag behind the Job watch. */
const POD_LAG = 10 * SECOND;

type Cause = Pick<Run, "reason" | "message" | "exitCode">;

/** When a Job's verdict can be given, or undefined while it runs. `attempts` are its pods, oldest first. */
export function verdictDueAt(job: Job, attempts: Pod[]): number | undefined {
  if (endedAt(job) === Infinity) return undefined;
  const counted = (job.status?.succeeded ?? 0) + (job.status?.failed ?? 0);
  const seenAll = attempts.length >= counted && attempts.every(hasStopped);
  return seenAll ? 0 : endedAt(job) + POD_LAG;
}

/** For a Job that has finished, or was deleted before it could. */
export function verdictOf(job: Job, attempts: Pod[]): Omit<Run, "scheduledTime" | "trigger"> {
  const [first, last] = [attempts[0], attempts.at(-1)];
  const run = {
    jobName: job.metadata.name,
    startTime: realTime(mainStatusOf(job, first)?.state?.terminated?.startedAt) ?? job.status?.startTime,
    endTime: realTime(mainStatusOf(job, last)?.state?.terminated?.finishedAt) ?? formatTime(endedAt(job)),
  };
  const cause = causeOf(job, last);
  if (!cause) return { ...run, verdict: "Succeeded", exitCode: 0 };
  const tries = (job.status?.failed ?? 0) > 1 ? ` It was tried ${job.status?.failed} times.` : "";
  return { ...run, verdict: "Failed", ...cause, message: truncate(`${cause.message}${tries}`) };
}

/** The kubelet gives 1970 as the start of a container that could not start. */
function realTime(time: string | undefined): string | undefined {
  return time && Date.parse(time) > 0 ? time : undefined;
}

/** Why the run failed, if it did. */
function causeOf(job: Job, pod: Pod | undefined): Cause | undefined {
  const end = ending(job);
  const interruption = pod && interruptionOf(job, pod);
  if (!interruption && (end?.type === "Complete" || (pod && hasSucceeded(job, pod)))) return undefined;

  const neverStarted = job.metadata.annotations?.[ANNOTATIONS.neverStarted];
  if (neverStarted) return { reason: "NeverStarted", message: neverStarted };
  if (!end) return { reason: "Deleted", message: "The Job was deleted before it ended." };
  if (!pod) return { reason: "Deleted", message: `The Job failed (${end.message}), and its pod was deleted.` };

  const [main, failed] = [mainStatusOf(job, pod), failedContainerOf(job, pod)];
  const exitCode = (failed ?? main)?.state?.terminated?.exitCode;
  if (interruption) return { exitCode, ...interruption };
  if (!failed)
    return {
      reason: "NeverStarted",
      message: `The node did not run the pod: ${pod.status?.message ?? pod.status?.reason}`,
    };
  return { exitCode, ...containerCause(failed, failed === main ? "The job" : `Container "${failed.name}"`) };
}

/** What cut the attempt short. A job that is told to stop may well exit with 0, and has not succeeded. */
function interruptionOf(job: Job, pod: Pod): Cause | undefined {
  const { annotations, deletionTimestamp = "", deletionGracePeriodSeconds = 0 } = pod.metadata;
  if (annotations?.[ANNOTATIONS.sidecarsStopped]) return undefined;
  const { reason, message, conditions } = pod.status ?? {};
  if (reason === "DeadlineExceeded") {
    // Then it was only a sidecar that ran out of time.
    const deadline = Date.parse(pod.status?.startTime ?? "") + (pod.spec?.activeDeadlineSeconds ?? 0) * SECOND;
    if (
      essentialStatusesOf(job, pod).every(
        (status) => Date.parse(status?.state?.terminated?.finishedAt ?? "") < deadline,
      )
    )
      return undefined;
    return { reason: "Timeout", message: `It was stopped after its timeout of ${pod.spec?.activeDeadlineSeconds} s.` };
  }
  if (reason === "Evicted") return { reason, message: `The pod was evicted: ${message}` };

  const finishedAt = Date.parse(mainStatusOf(job, pod)?.state?.terminated?.finishedAt ?? "") || Infinity;
  const disruption = conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  const deletedAt = Date.parse(deletionTimestamp) - deletionGracePeriodSeconds * SECOND;
  if (deletedAt > finishedAt) return undefined;
  if (disruption) return { reason: "Evicted", message: `The pod was evicted: ${disruption.message}` };
  return deletionTimestamp ? { reason: "Deleted", message: "The pod was deleted while it ran." } : undefined;
}

function containerCause({ state }: ContainerStatus, subject: string): Cause {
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
  error: z.string().optional(),
});

/** Only run-job's summary is used. Any other termination message may be a piece of the log. */
function readSummary(message = ""): z.infer<typeof summarySchema> | undefined {
  try {
    return summarySchema.parse(JSON.parse(message));
  } catch {
    return undefined;
  }
}
