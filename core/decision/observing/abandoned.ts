// A run whose watch ends gets no verdict, since nothing has gone wrong with it. If the watch resumes, it is found again.
import type { OpenRun } from "../../resource/status.js";
import type { Announcement } from "../plan.js";
import type { Situation } from "../situation.js";

/** The installation no longer observes, or the job has dropped `observe` without adopting the CronJob. */
export function isNoLongerObserved(
  { blindness, jobs, labelledJobs }: Pick<Situation, "blindness" | "jobs" | "labelledJobs">,
  { jobUid }: OpenRun,
): boolean {
  if (jobUid === undefined || jobs.some(({ metadata }) => metadata.uid === jobUid)) return false;
  return blindness !== undefined || labelledJobs.some((job) => job.isObserved && job.metadata.uid === jobUid);
}

export function announceAbandonment({ jobName }: OpenRun): Announcement {
  const message = `The Job ${jobName} is no longer observed. It goes on, and gets no verdict.`;
  return { type: "Warning", reason: "NoLongerObserved", message };
}
