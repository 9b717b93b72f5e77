// A ScheduledJob as the tables see it. It goes by the status, so it takes no right beyond the job's namespace.
import { zoneOf } from "../../core/calendar/zone.js";
import { isRunning } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { OpenRun } from "../../core/resource/status.js";
import { describePause, pausesIn } from "../../core/toggle.js";
import { ignoring } from "../../kube/api-error.js";
import type { JobView, OpenRunView } from "../views/job-view.js";
import type { Cluster } from "./cluster.js";
import { waitsAmong, waitsForLock, type WaitingRun } from "./waits.js";

/** What a job's own status cannot say. */
export interface Surroundings {
  waitsOf: (job: ScheduledJob) => WaitingRun[];
  refusalOf?: (job: ScheduledJob) => string | undefined;
}

export function viewOf(job: ScheduledJob, { waitsOf, refusalOf }: Surroundings): JobView {
  const { metadata, spec, status = {} } = job;
  const { state, nextRunTime, lastSuccessTime, lastFailure, consecutiveFailures, overdue, silenced } = status;
  const holders = new Map(waitsOf(job).map(({ jobName, heldBy }) => [jobName, heldBy]));
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    schedule: spec.schedule ?? "",
    timeZone: spec.timeZone,
    lock: spec.lock,
    lockName: spec.lock ? (spec.lockName ?? metadata.name) : undefined,
    tenant: spec.tenant,
    state,
    nextRunTime,
    lastSuccessTime,
    lastFailure,
    consecutiveFailures,
    overdue,
    silenced,
    pauses: pausesIn(status.disabled).map((pause) => ({ ...pause, message: describePause(pause, zoneOf(spec).show) })),
    problems: (status.conditions ?? [])
      .filter((condition) => condition.status === "False")
      .map(({ type, reason, message }) => ({ type, reason, message })),
    statusRefused: refusalOf?.(job),
    active: (status.active ?? []).map((run) => openRunView(run, holders.get(run.jobName))),
    runs: status.runs ?? [],
  };
}

function openRunView(run: OpenRun, heldBy: string[] | undefined): OpenRunView {
  const { scheduledTime, trigger, jobName, by, startTime, isSlow, stopping, waiting, withdrawn } = run;
  const state = stopping ? "Stopping" : isRunning(run) ? "Running" : "Waiting";
  return { scheduledTime, trigger, jobName, state, by, startTime, isSlow, stopping, waiting, withdrawn, heldBy };
}

/** For some of a namespace's jobs: the holder of a lock may be among the rest, which are read only if one waits for it. */
export async function findWaits(
  cluster: Cluster,
  jobs: ScheduledJob[],
  namespace: string | undefined,
): Promise<Surroundings["waitsOf"]> {
  const all = jobs.some(waitsForLock) ? await cluster.scheduledJobs(namespace).catch(ignoring(403)) : undefined;
  return waitsAmong(all ?? jobs);
}
