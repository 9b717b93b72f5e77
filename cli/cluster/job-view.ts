// A ScheduledJob as the tables see it. It goes by the status, so it takes no right beyond the job's namespace.
import { scheduleOf, timeZoneOf, zoneOfJob } from "../../core/job-timing.js";
import { isObserved } from "../../core/observing.js";
import { openRunView } from "../../core/open-run-view.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { describePause, pausesIn } from "../../core/toggle.js";
import { hasLock, hasRunInLine, waitsAmong, type WaitingRun } from "../../core/waits.js";
import { ignoring } from "../../kube/api-error.js";
import type { JobView } from "../views/job-view.js";
import type { Cluster } from "./cluster.js";

/** What a job's own status cannot say. */
export interface Surroundings {
  waitsOf: (job: ScheduledJob) => WaitingRun[];
  refusalOf?: (job: ScheduledJob) => string | undefined;
}

export function viewOf(job: ScheduledJob, { waitsOf, refusalOf }: Surroundings): JobView {
  const { metadata, spec, status = {} } = job;
  const { state, nextRunTime, lastSuccessTime, lastFailure, consecutiveFailures, overdue, silenced } = status;
  const { concurrencyPolicy, startingDeadlineSeconds } = status.observed ?? {};
  const waits = new Map(waitsOf(job).map((wait) => [wait.jobName, wait]));
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    schedule: scheduleOf(spec, status),
    after: spec.after,
    runIf: spec.runIf,
    timeZone: timeZoneOf(job),
    observed: isObserved(job) ? { concurrencyPolicy, startingDeadlineSeconds } : undefined,
    lock: hasLock(job),
    lockName: hasLock(job) ? (spec.lockName ?? metadata.name) : undefined,
    tenant: spec.tenant,
    state,
    nextRunTime,
    lastSuccessTime,
    lastFailure,
    consecutiveFailures,
    overdue,
    silenced,
    pauses: pausesIn(status.disabled).map((pause) => ({
      ...pause,
      message: describePause(pause, zoneOfJob(job).show),
    })),
    problems: (status.conditions ?? [])
      .filter((condition) => condition.status === "False")
      .map(({ type, reason, message }) => ({ type, reason, message })),
    statusRefused: refusalOf?.(job),
    active: (status.active ?? []).map((run) => openRunView(run, waits.get(run.jobName))),
    runs: status.runs ?? [],
  };
}

/** For some of a namespace's jobs: whom they wait for may be among the rest, which are read only if one is in line. */
export async function findWaits(
  cluster: Cluster,
  jobs: ScheduledJob[],
  namespace: string | undefined,
): Promise<Surroundings["waitsOf"]> {
  const all = jobs.some(hasRunInLine) ? await cluster.scheduledJobs(namespace).catch(ignoring(403)) : undefined;
  return waitsAmong(all ?? jobs, all !== undefined);
}
