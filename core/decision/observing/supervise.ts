// Says why an observed CronJob's Job is not running, and leaves it so.
import { essentialStatusesOf, finishedAt, hasSucceeded, restartedContainerOf } from "../../cronjob/containers.js";
import { hasStopped, releasedAt } from "../../cronjob/jobs.js";
import { STALLED_AFTER } from "../../cronjob/lag.js";
import type { Job, Pod } from "../../kubernetes.js";
import type { Wait } from "../../resource/status.js";
import { SECOND } from "../../time.js";
import { isWorking, watchPending, type PendingInput, type Supervision } from "../runs/pending.js";

/** @param attempts Its pods, oldest first. */
export function superviseObserved(input: PendingInput, job: Job, attempts: Pod[], shownWait?: Wait): Supervision {
  if (job.spec.suspend) {
    const message = `The Job ${job.metadata.name} is suspended.`;
    return waitSince(input, releasedAt(job), { reason: "JobSuspended", message });
  }
  const living = attempts.filter((pod) => !hasStopped(pod));
  const done = living.find((pod) => hasSucceeded(job, pod));
  if (done && living.length === 1) return watchSidecars(input, job, done);
  if (living.some((pod) => isWorking(job, pod))) return {};
  if (living.some((pod) => isBetweenRestarts(job, pod)))
    return {
      wait: { reason: "Starting", message: "A container has failed, and Kubernetes pauses before its restart." },
    };
  return watchPending(input, job, attempts, shownWait);
}

/** That ends by itself, at the Job's backoffLimit. */
function isBetweenRestarts(job: Job, pod: Pod): boolean {
  const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  const name = restartedContainerOf(job, pod)?.name;
  const restarted = [...containerStatuses, ...initContainerStatuses].find((status) => status.name === name);
  return restarted !== undefined && (restarted.state?.waiting?.reason ?? "CrashLoopBackOff") === "CrashLoopBackOff";
}

/** A container that a webhook has added keeps the pod, and so the Job, from ever ending. */
function watchSidecars(input: PendingInput, job: Job, pod: Pod): Supervision {
  const sidecar = pod.status?.containerStatuses?.find(({ state }) => state?.running);
  const since = Math.max(...essentialStatusesOf(job, pod).map(finishedAt));
  if (!sidecar || input.now < since + STALLED_AFTER) return { wakeTimes: sidecar && [since + STALLED_AFTER] };
  const message = `Its own containers have succeeded, but "${sidecar.name}" still runs, so the Job does not end.`;
  return waitSince(input, since, { reason: "Stalled", message });
}

function waitSince({ spec, now }: PendingInput, since: number, wait: Wait): Supervision {
  const stuckAt = since + spec.pendingTimeoutSeconds * SECOND;
  return { wait, isStuck: now >= stuckAt, wakeTimes: [stuckAt] };
}
