// A run whose containers do not start: says why, and fails it after pendingTimeoutSeconds.
import {
  allStatusesOf,
  essentialStatusesOf,
  finishedAt,
  initStatusesOf,
  lastInitEndOf,
  mainStatusOf,
} from "../../cronjob/containers.js";
import { hasStopped, releasedAt } from "../../cronjob/jobs.js";
import { STALLED_AFTER } from "../../cronjob/lag.js";
import { createdAt, type Job, type Pod } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Wait } from "../../resource/status.js";
import { truncate } from "../../text.js";
import { MINUTE, SECOND } from "../../time.js";
import type { Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { endJob } from "./endings.js";

/** The Job controller waits at most this long before a retry. */
const LONGEST_BACKOFF = 10 * MINUTE;
/** An ordinary start is quicker, and is not worth a word. After this we look for a cause, and again this often. */
const SLOW_START = 10 * SECOND;
const STUCK_RECHECK = 5 * MINUTE;

export type PendingInput = Pick<Situation, "spec" | "lookedUp" | "watchingSince" | "now">;

export interface Supervision extends Effects {
  wait?: Wait;
  /** Of an observed Job, which is not ended: its time is up. */
  isStuck?: boolean;
}

/** An init container does a part of the run, however long that takes. */
export function isWorking(job: Job, pod: Pod): boolean {
  return (
    initStatusesOf(pod).some(({ state }) => state?.running) ||
    essentialStatusesOf(job, pod).every((container) => container?.state?.running ?? container?.state?.terminated)
  );
}

/**
 * @param attempts The Job's pods, oldest first. None of them is working.
 * @param shownWait What the status says so far.
 */
export function watchPending(input: PendingInput, job: Job, attempts: Pod[], shownWait?: Wait): Supervision {
  const { spec, lookedUp, now } = input;
  const pod = attempts.findLast((attempt) => !hasStopped(attempt));
  const isBetweenAttempts = !pod && isRetry(job, attempts);
  const since = pod ? podPendingSince(job, pod, attempts) : podMissingSince(input, job, attempts);
  const failAt = since + (isBetweenAttempts ? LONGEST_BACKOFF : 0) + spec.pendingTimeoutSeconds * SECOND;
  const explainAt = Math.min(since + SLOW_START, failAt);
  if (now < explainAt) return { wakeTimes: [explainAt] };

  const shown = pod && causeOn(pod);
  if (!shown && !lookedUp.warnings) return { lookups: [{ kind: "warnings" }] };
  const warning = lookedUp.warnings?.get((pod ?? job).metadata.uid);
  const cause = shown ?? (warning && `${warning.reason}: ${warning.message}`);
  // A pod can take long to start with nothing wrong, as when its image is large.
  const isStalled = !pod && !isBetweenAttempts && now >= since + STALLED_AFTER;
  const hasListedPods = lookedUp.podsOf.has(job.metadata.uid);
  const becomesStalled = isStalled && !cause && shownWait?.reason !== "Stalled";
  if ((becomesStalled || now >= failAt) && !hasListedPods) return { lookups: [{ kind: "pods", job }] };

  const wait: Wait = cause
    ? { reason: "Pending", message: truncate(cause, 400) }
    : { reason: isStalled ? "Stalled" : "Starting", message: describeProgress(pod, isBetweenAttempts) };
  if (now < failAt) return { wait, wakeTimes: [failAt, shown ? Infinity : now + SLOW_START] };
  if (job.isObserved) return { wait, isStuck: true, wakeTimes: shown ? [] : [now + STUCK_RECHECK] };

  const message = `It had not started after ${spec.pendingTimeoutSeconds} s. ${cause ?? "Kubernetes gives no reason."}`;
  return { wait, writes: [endJob(job, { [ANNOTATIONS.neverStarted]: truncate(message) })] };
}

function isRetry(job: Job, attempts: Pod[]): boolean {
  return (job.status?.failed ?? 0) > 0 || attempts.some(hasStopped);
}

function startOf(job: Job): number {
  return Date.parse(job.status?.startTime ?? "") || releasedAt(job);
}

function podPendingSince(job: Job, pod: Pod, attempts: Pod[]): number {
  return Math.max(isRetry(job, attempts) ? createdAt(pod) : startOf(job), lastInitEndOf(pod));
}

function podMissingSince({ watchingSince }: PendingInput, job: Job, attempts: Pod[]): number {
  if (!isRetry(job, attempts)) return startOf(job);
  const last = attempts.at(-1);
  if (last?.status?.phase === "Succeeded") return Infinity;
  const endedAt = Math.min(finishedAt(mainStatusOf(job, last)), last?.goneAt ?? Infinity);
  return endedAt < Infinity ? endedAt : Math.max(watchingSince, releasedAt(job));
}

/** Why a pod does not start, where the pod itself says so. */
export function causeOn(pod: Pod): string | undefined {
  const waiting = allStatusesOf(pod).find(({ state }) => state?.waiting?.message)?.state?.waiting;
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const { reason, message } = waiting ?? unscheduled ?? {};
  return message ? `${reason}: ${message}` : undefined;
}

function describeProgress(pod: Pod | undefined, isBetweenAttempts: boolean): string {
  if (pod) return "Its pod is starting.";
  return isBetweenAttempts
    ? "An attempt has failed, and Kubernetes pauses before the next."
    : "Its Job has no pod yet.";
}
