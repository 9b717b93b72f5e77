// What `list` says beside its table, with or without --watch.
import { unlessEmpty } from "../../core/json.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { whyNotReady } from "../../core/waits.js";
import { viewOf, type Surroundings } from "./job-view.js";
import { describeNoJobs, type Selection } from "./selection.js";

/** A job in `-o json`. Scripts read this, so it only ever gains fields. */
export function listingOf(job: ScheduledJob, surroundings: Surroundings): object {
  const view = viewOf(job, surroundings);
  const { namespace, name, schedule, timeZone, lock, lockName, state, nextRunTime, statusRefused, overdue } = view;
  return {
    namespace,
    name,
    schedule,
    after: view.after,
    timeZone,
    observed: view.observed,
    lock,
    lockName,
    pool: job.spec.pool,
    state,
    lastVerdict: view.runs[0]?.verdict,
    lastReason: view.runs[0]?.reason,
    lastSuccessTime: view.lastSuccessTime,
    consecutiveFailures: view.consecutiveFailures,
    nextRunTime,
    statusRefused,
    notReady: whyNotReady(job),
    overdue,
    waiting: unlessEmpty(surroundings.waitsOf(job)),
    active: unlessEmpty(view.active),
    pauses: unlessEmpty(view.pauses),
    silenced: view.silenced,
    problems: unlessEmpty(view.problems),
  };
}

/** @param selected How many jobs there were before --failing. */
export function describeEmptyList(selection: Selection, selected: number): string {
  return selected === 0 ? describeNoJobs(selection) : `No job is failing, of ${selected}.`;
}
