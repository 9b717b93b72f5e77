// How a Job ended, read from the Job and its last pod.
import { z } from "zod";
import type { ContainerStatus, Job, Pod } from "../kubernetes.js";
import type { Run } from "../resource/status.js";
import { truncate } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import { ending, failedContainerOf, hasStopped, mainStatusOf, scheduledTimeOf, tickOf } from "./jobs.js";

/** How long the pod watch may lag behind the Job watch. */
const POD_LAG = 10 * SECOND;

type Cause = Pick<Run, "reason" | "message" | "exitCode">;

/** When a Job's verdict can be given, or undefined while it runs. `attempts` are its pods, oldest first. */
export function verdictDueAt(job: Job, attempts: Pod[]): number | undefined {
  const end = ending(job);
  if (!end) return undefined;
  const counted = (job.status?.succeeded ?? 0) + (job.status?.failed ?? 0);
  const seenAll = attempts.length >= counted && attempts.every(hasStopped);
  return seenAll ? 0 : Date.parse(end.lastTransitionTime ?? job.metadata.creationTimestamp) + POD_LAG;
}

export function verdictOf(job: Job, attempts: Pod[]): Run {
  const end = ending(job);
  const [first, last] = [attempts[0], attempts.at(-1)];
  const run = {
    scheduledTime: formatTime(scheduledTimeOf(job)),
    trigger: tickOf(job) === undefined ? ("Manual" as const) : ("Schedule" as const),
    jobName: job.metadata.name,
    startTime: realTime(mainStatusOf(job, first)?.state?.terminated?.startedAt) ?? job.status?.startTime,
    endTime: realTime(mainStatusOf(job, last)?.state?.terminated?.finishedAt) ?? end?.lastTransitionTime,
  };
  if (end?.type === "Complete") return { ...run, verdict: "Succeeded", exitCode: 0 };

  const cause = last ? causeOf(job, last) : podGone(end?.message);
  const tries = (job.status?.failed ?? 0) > 1 ? ` It was tried ${job.status?.failed} times.` : "";
  return { ...run, verdict: "Failed", ...cause, message: truncate(`${cause.message}${tries}`) };
}

/** The kubelet gives 1970 as the start of a container that could not start. */
function realTime(time: string | undefined): string | undefined {
  return time && Date.parse(time) > 0 ? time : undefined;
}

function podGone(jobMessage = "no cause given"): Cause {
  return { reason: "Deleted", message: `The Job failed (${jobMessage}), and its pod was deleted.` };
}

function causeOf(job: Job, pod: Pod): Cause {
  const { reason, message, conditions } = pod.status ?? {};
  const [main, failed] = [mainStatusOf(job, pod), failedContainerOf(job, pod)];
  const exitCode = (failed ?? main)?.state?.terminated?.exitCode;

  if (reason === "DeadlineExceeded") {
    const limit = pod.spec?.activeDeadlineSeconds;
    return { reason: "Timeout", exitCode, message: `It was stopped after its timeout of ${limit} s.` };
  }
  const disruption = conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  if (reason === "Evicted" || disruption) {
    return { reason: "Evicted", exitCode, message: `The pod was evicted: ${message ?? disruption?.message}` };
  }
  if (pod.metadata.deletionTimestamp) return { reason: "Deleted", exitCode, message: "The pod was deleted." };
  if (!failed) return { reason: "NeverStarted", message: `The node did not run the pod: ${message ?? reason}` };
  return { exitCode, ...containerCause(failed, failed === main ? "The job" : `Container "${failed.name}"`) };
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
