import { isObstacle } from "../../../core/resource/runs.js";
import type { EndedRun, GoingRun, JobDetail } from "../../job/views.js";
import type { Run } from "../../views.js";

/**
 * The run that a job's page shows until the user picks one.
 * @param shown The Job of the run that it has shown so far. One that the user has watched to its end stays.
 */
export function tellingRunOf(job: JobDetail, shown?: string): GoingRun | EndedRun | Run | undefined {
  const { active, runs } = job;
  const going = active.filter(({ waiting }) => !waiting || isObstacle(waiting));
  const watched = runs.find(({ jobName }) => shown && jobName === shown);
  const isLatest = watched && runs.every(({ endTime = "" }) => endTime <= (watched.endTime ?? ""));
  return (
    going.find(({ jobName }) => jobName === shown) ??
    going[0] ??
    (isLatest ? watched : undefined) ??
    (job.consecutiveFailures > 0 ? job.lastFailure : undefined) ??
    runs.find(({ startTime }) => startTime) ??
    active[0] ??
    runs[0]
  );
}
