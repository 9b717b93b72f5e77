// Says why an observed CronJob's Job is not running, and leaves it so.
import { allStatusesOf, lingeringSidecarOf, restartedContainerOf } from "../../cronjob/containers.js";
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
  const [sidecar] = living.length === 1 ? living.flatMap((pod) => lingeringSidecarOf(job, pod) ?? []) : [];
  if (sidecar && input.now < sidecar.since + STALLED_AFTER) return { wakeTimes: [sidecar.since + STALLED_AFTER] };
  if (sidecar) return waitSince(input, sidecar.since, { reason: "Stalled", message: sidecar.message });
  if (living.some((pod) => isWorking(job, pod))) return {};
  if (living.some((pod) => isBetweenRestarts(job, pod)))
    return {
      wait: { reason: "Starting", message: "A container has failed, and Kubernetes pauses before its restart." },
    };
  return watchPending(input, job, attempts, shownWait);
}

/** That ends by itself, at the Job's backoffLimit. */
function isBetweenRestarts(job: Job, pod: Pod): boolean {
  const name = restartedContainerOf(job, pod)?.name;
  const restarted = allStatusesOf(pod).find((status) => status.name === name);
  return restarted !== undefined && (restarted.state?.waiting?.reason ?? "CrashLoopBackOff") === "CrashLoopBackOff";
}

function waitSince({ spec, now }: PendingInput, since: number, wait: Wait): Supervision {
  const stuckAt = since + spec.pendingTimeoutSeconds * SECOND;
  return { wait, isStuck: now >= stuckAt, wakeTimes: [stuckAt] };
}
