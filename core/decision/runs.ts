// Keeps `status.active` in step with the Jobs: each Job is some run's, and a run ends with its Job.
import { MISSED, type Fate } from "../catch-up.js";
import { createdAt, type Job } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import type { OpenRun } from "../resource/status.js";
import { formatTime } from "../time.js";
import type { Draft } from "./draft.js";
import { noteFired } from "./eras.js";
import { retract } from "./history.js";
import { isAtGate, isBeingDeleted, isFinished, podsOf, scheduledTimeOf, tickOf } from "../cronjob/jobs.js";
import { verdictDueAt, verdictOf } from "./verdict.js";

export function trackJobs(draft: Draft): void {
  const isTracked = (job: Job): boolean =>
    draft.isRecorded(job) || draft.active.some((run) => run.jobUid === job.metadata.uid);
  const byTime = (a: Job, b: Job): number => scheduledTimeOf(a) - scheduledTimeOf(b);
  for (const job of draft.jobs.filter((job) => !isTracked(job)).sort(byTime)) openRun(draft, job);
  for (const run of draft.active) if (run.jobUid) closeIfEnded(draft, run);
}

function openRun(draft: Draft, job: Job): void {
  const { name, uid, annotations } = job.metadata;
  const tick = tickOf(job);
  const expected = draft.active.find((run) => run.jobName === name && !run.jobUid);
  if (expected) {
    Object.assign(expected, {
      jobUid: uid,
      payload: undefined,
      refusedSince: undefined,
      admitted: !isAtGate(job) || undefined,
    });
    return;
  }
  const isInherited = scheduledTimeOf(job) <= createdAt(draft.scheduledJob);
  const isUnwanted = isInherited
    ? isFinished(job)
    : tick === undefined
      ? annotations?.[ANNOTATIONS.trigger] !== undefined && isAtGate(job)
      : !claimTick(draft, tick, job);
  if (isUnwanted) return draft.markRecorded(uid);

  draft.active.push({
    scheduledTime: formatTime(scheduledTimeOf(job)),
    trigger: tick === undefined ? "Manual" : "Schedule",
    jobName: name,
    jobUid: uid,
    admitted: !isAtGate(job) || undefined,
  });
}

/** Enters a tick's Job in the ledger. False if the occurrence is already accounted for and the Job need not run. */
function claimTick(draft: Draft, tick: number, job: Job): boolean {
  const { ledger } = draft;
  const time = formatTime(tick);
  noteFired(ledger, tick);
  if (tick > Date.parse(ledger.watermark) && !ledger.ahead?.includes(time)) {
    ledger.ahead = [...(ledger.ahead ?? []), time];
    return true;
  }
  if (isAtGate(job)) return false;

  // The controller was slower than we allowed for. A Job that has started outranks what we concluded.
  draft.status.runs = retract(draft.status.runs, time);
  const standIn = draft.active.find((run) => run.trigger === "CatchUp" && run.scheduledTime === time && !run.admitted);
  if (standIn) draft.release(standIn);
  return true;
}

function closeIfEnded(draft: Draft, run: OpenRun): void {
  const job = draft.jobOf(run);
  if (job && !isAtGate(job)) Object.assign(run, { admitted: true, withdrawn: undefined, refusedSince: undefined });
  if (run.withdrawn && (!job || isBeingDeleted(job))) {
    const fate: Fate = run.refusedSince ? { verdict: "Failed", reason: "NeverStarted" } : MISSED;
    draft.close(run, { ...fate, jobName: run.jobName, message: run.withdrawn });
  } else if (job) {
    const attempts = podsOf(job, draft.observation.pods);
    if (draft.reached(verdictDueAt(job, attempts) ?? Infinity)) draft.close(run, verdictOf(job, attempts));
  } else if (run.admitted) {
    const message = "Its Job was removed while the operator was not watching, so how it ended is not known.";
    draft.close(run, { jobName: run.jobName, verdict: "Unknown", reason: "JobGone", message });
  } else {
    const message = "Its Job was deleted while it waited to start.";
    draft.close(run, { jobName: run.jobName, verdict: "Failed", reason: "Deleted", message });
  }
}
