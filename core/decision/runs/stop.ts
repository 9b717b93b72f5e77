// Ends a started run that a user has asked to stop, and keeps its log.
import { hasStopped } from "../../cronjob/jobs.js";
import type { Job, Pod } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { endJob, endPod, forbidRetries } from "./endings.js";

/** @param attempts The Job's pods, oldest first. */
export function stopJob({ lookedUp }: Pick<Situation, "lookedUp">, job: Job, attempts: Pod[], since: string): Effects {
  // A suspended Job has no pod, and no deadline counts for it.
  if (job.spec.suspend) return { writes: [{ kind: "deleteJob", job }] };
  const pod = attempts.findLast((attempt) => !hasStopped(attempt));
  if (job.spec.activeDeadlineSeconds === 1 || pod?.metadata.annotations?.[ANNOTATIONS.stopped]) return {};
  // What we do to the Job would delete a pod that our cache lacks, and its log.
  if (!lookedUp.podsOf.has(job.metadata.uid)) return { lookups: [{ kind: "pods", job }] };

  const annotations = { [ANNOTATIONS.stopped]: since };
  // Only a node heeds a pod's deadline.
  if (pod?.status?.startTime) return { writes: [forbidRetries(job, attempts) ?? endPod(pod, annotations)] };
  const isAboutToEnd = !pod && attempts.at(-1)?.status?.phase === "Succeeded";
  return isAboutToEnd ? {} : { writes: [endJob(job, annotations)] };
}
