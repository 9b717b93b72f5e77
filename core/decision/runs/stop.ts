// Ends a started run that a user has stopped or a later occurrence replaces, and keeps its log.
import { hasStopped } from "../../cronjob/jobs.js";
import { STALLED_AFTER } from "../../cronjob/lag.js";
import type { Job, Pod } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Wait } from "../../resource/status.js";
import type { Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { isAboutToEnd } from "./attempts.js";
import { endJob, endPod, forbidRetries } from "./endings.js";
import { isWorking } from "./pending.js";

const STALLED: Wait = { reason: "Stalled", message: "It is being stopped, and Kubernetes has not ended its Job yet." };

/** @param attempts The Job's pods, oldest first. */
export function stopJob(
  input: Pick<Situation, "lookedUp" | "now">,
  job: Job,
  attempts: Pod[],
  since: string,
): Effects & { wait?: Wait } {
  const step = nextStepToStop(input, job, attempts, since);
  // A container has its grace period, however long that is.
  if (attempts.some((pod) => !hasStopped(pod) && isWorking(job, pod))) return step;
  const stallsAt = Date.parse(since) + STALLED_AFTER;
  return input.now < stallsAt ? { ...step, wakeTimes: [stallsAt] } : { ...step, wait: STALLED };
}

function nextStepToStop({ lookedUp }: Pick<Situation, "lookedUp">, job: Job, attempts: Pod[], since: string): Effects {
  // A suspended Job has no pod, and no deadline counts for it.
  if (job.spec.suspend) return { writes: [{ kind: "deleteJob", job }] };
  const pod = attempts.findLast((attempt) => !hasStopped(attempt));
  if (pod ? pod.metadata.annotations?.[ANNOTATIONS.stopped] : isAboutToEnd(job, attempts)) return {};
  const annotations = { [ANNOTATIONS.stopped]: since };
  // Only a node heeds a pod's deadline.
  const ending = pod?.status?.startTime ? endPod(pod, annotations) : undefined;
  // A pod that has started since we ended its Job must not work on for as long as the Job controller is behind.
  if (job.spec.activeDeadlineSeconds === 1)
    return ending && !pod?.metadata.deletionTimestamp ? { writes: [ending] } : {};

  // What we do to the Job would delete a pod that our cache lacks, and its log.
  if (!lookedUp.podsOf.has(job.metadata.uid)) return { lookups: [{ kind: "pods", job }] };
  return { writes: [ending ? (forbidRetries(job, attempts) ?? ending) : endJob(job, annotations)] };
}
