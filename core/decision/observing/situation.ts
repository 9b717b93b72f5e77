// What a situation holds for a job that only observes its CronJob.
import { isManagedCronJob } from "../../cronjob/managed.js";
import { createdAt, isOwnedBy, type Job } from "../../kubernetes.js";
import { KIND } from "../../names.js";
import { formatTime } from "../../time.js";
import type { Observation } from "../observation.js";
import { alreadyManaged, OBSERVE_DISABLED, type Problem } from "../problems.js";
import type { Situation } from "../situation.js";

/** Under `Forbid` its own Jobs hold it, and nobody shares it. */
const OWN_LOCK = { id: "", peers: [], jobs: [], pods: [] };

export function asObserved(
  observation: Observation,
  { disabled, observedSince, now }: Pick<Situation, "disabled" | "observedSince" | "now">,
): Partial<Situation> {
  const blindness = blindnessOf(observation);
  const cronJob = blindness ? undefined : observation.cronJob;
  const { scheduledJob } = observation;
  // A job that was created while we were away has been observed since then.
  const begin = formatTime(scheduledJob.status?.ledger ? now : createdAt(scheduledJob));
  return {
    blindness,
    observedSince: blindness ? undefined : (observedSince ?? begin),
    cronJob,
    isNameTaken: false,
    jobs: blindness ? [] : observedJobsIn(observation),
    pause: cronJob?.spec.suspend ? "Suspended" : undefined,
    pauseEnd: undefined,
    disabled: undefined,
    bypassing: disabled,
    lock: OWN_LOCK,
  };
}

/** A Job from before an eject still has our labels, and so was not cached as observed. */
function observedJobsIn({ cronJob, jobs }: Observation): Job[] {
  return jobs.flatMap((job) => {
    if (job.isObserved) return job;
    return cronJob && isOwnedBy(job, cronJob) ? { ...job, isObserved: true } : [];
  });
}

function blindnessOf({ scheduledJob, cronJob, installation }: Observation): Problem | undefined {
  const owner = cronJob?.metadata.ownerReferences?.find(({ kind }) => kind === KIND);
  if (cronJob && isManagedCronJob(cronJob)) return alreadyManaged(scheduledJob, owner?.name);
  return installation.mayObserve ? undefined : OBSERVE_DISABLED;
}
