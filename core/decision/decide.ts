import stableStringify from "safe-stable-stringify";
import { Calendar } from "../calendar/calendar.js";
import { isOwnedBy, type CronJob, type Job } from "../kubernetes.js";
import type { Status } from "../resource/status.js";
import { earliest, formatTime, SECOND } from "../time.js";
import { announceConditions, deliveryHealth, readiness, setCondition, stateOf } from "./conditions.js";
import { syncCronJob } from "./cronjob.js";
import { announceRun, recordRun } from "./history.js";
import { podsOf, scheduledTimeOf } from "./jobs.js";
import { openStatus } from "./ledger.js";
import type { Observation } from "./observation.js";
import { settle } from "./outbox.js";
import type { Plan } from "./plan.js";
import { pruneJob } from "./prune.js";
import { relistActiveJobs } from "./ticks.js";
import { verdictDueAt, verdictOf } from "./verdict.js";

/** We do not watch foreign CronJobs, so nothing tells us when one makes way. */
const CONFLICT_RECHECK = 30 * SECOND;

/** The operator's one decision: what to do next about a ScheduledJob. */
export function decide(observation: Observation, now: number): Plan {
  const { scheduledJob, pods, receipts } = observation;
  if (scheduledJob.metadata.deletionTimestamp) return {};

  const opened = openStatus(scheduledJob, observation.jobs);
  const { write, cronJob, problem, rejected } = syncCronJob(observation, opened.ledger, now);
  if (write) return { write };

  const jobs = observation.jobs.filter((job) => cronJob && isOwnedBy(job, cronJob));
  const isRecorded = (job: Job): boolean => opened.ledger.recorded?.includes(job.metadata.uid) ?? false;
  const unrecorded = jobs
    .filter((job) => !isRecorded(job))
    .sort((a, b) => scheduledTimeOf(a) - scheduledTimeOf(b))
    .map((job) => ({ job, dueAt: verdictDueAt(job, podsOf(job, pods)) ?? Infinity }));
  const finished = unrecorded.filter(({ dueAt }) => dueAt <= now).map(({ job }) => job);
  const runs = finished.map((job) => verdictOf(job, podsOf(job, pods)));

  const before = opened.conditions ?? [];
  const conditions = [readiness(observation, problem), deliveryHealth(observation)]
    .filter((finding) => finding !== undefined)
    .reduce((all, finding) => setCondition(all, finding, now), before);
  const nextRun = nextRunOf(cronJob, now);
  const recorded = [...observation.jobs.filter(isRecorded), ...finished].map((job) => job.metadata.uid).sort();
  const status = runs.reduce((status: Status, run) => recordRun(status, run, scheduledJob), {
    ...opened,
    observedGeneration: scheduledJob.metadata.generation,
    conditions,
    state: stateOf(observation, problem),
    disabled: observation.disabled,
    nextRunTime: nextRun === undefined ? undefined : formatTime(nextRun),
    outbox: settle(opened.outbox ?? [], receipts),
    ledger: { ...opened.ledger, recorded, rejected },
  });
  if (stableStringify(status) !== stableStringify(scheduledJob.status)) {
    const events = [...announceConditions(before, conditions), ...runs.map(announceRun)];
    return { write: { kind: "writeStatus", status, events } };
  }

  const tidying = [cronJob && relistActiveJobs(cronJob, jobs), pruneJob(jobs, status)].find(
    (candidate) => candidate && !observation.refusals[candidate.kind],
  );
  if (tidying) return { write: tidying };
  const recheck = problem?.reason === "NameConflict" ? now + CONFLICT_RECHECK : undefined;
  return { wakeAt: earliest(nextRun, recheck, ...unrecorded.map(({ dueAt }) => dueAt)) };
}

function nextRunOf(cronJob: CronJob | undefined, now: number): number | undefined {
  if (!cronJob || cronJob.spec.suspend) return undefined;
  return Calendar.tryOf({ timeZone: "UTC", ...cronJob.spec })?.next(now);
}
