// Why an occurrence has no Job.
import { isSameTiming } from "../calendar/calendar.js";
import { MISSED, type Fate } from "../catch-up.js";
import { createdAt } from "../kubernetes.js";
import type { Era } from "../resource/ledger.js";
import { floorTo, MINUTE, SECOND } from "../time.js";
import { SETTLE, type Draft } from "./draft.js";
import type { Occurrence } from "./eras.js";
import { endedAt, isAtGate, releasedAt, tickOf } from "../cronjob/jobs.js";
import { lastScheduled } from "./ticks.js";

/** Why an occurrence has no Job, and from when we can be sure that it gets none. */
export interface Finding extends Fate {
  message: string;
  certainAt: number;
  mayCatchUp: boolean;
  holder?: string;
}

/** When one of the CronJob's own Jobs made Forbid hold ticks back. */
export interface Hold {
  jobName: string;
  from: number;
  to: number;
}

export function allowedDelayOf({ cronJob, spec }: Draft): number {
  return (cronJob?.spec.startingDeadlineSeconds ?? spec.startingDeadlineSeconds) * SECOND;
}

export function holdsOf({ cronJob, jobs, spec }: Draft): Hold[] {
  if (cronJob?.spec.concurrencyPolicy !== "Forbid") return [];
  return jobs
    .filter((job) => tickOf(job) !== undefined && (spec.catchUp !== "None" || !isAtGate(job)))
    .map((job) => ({
      jobName: job.metadata.name,
      // With catch-up, a Job that waits at the gate queues later ticks as well as one that runs.
      from: spec.catchUp === "None" ? releasedAt(job) : createdAt(job),
      to: endedAt(job),
    }));
}

export function holderAt(time: number, holds: Hold[], slack = 0): string | undefined {
  return holds.find(({ from, to }) => from <= time && to > time - slack)?.jobName;
}

export function judge(draft: Draft, { time, era, nextEra }: Occurrence, holds: Hold[]): Finding {
  const { cronJob, ledger, observation } = draft;
  const lastFired = Date.parse(ledger.lastFired ?? "");
  if (time === lastFired)
    return gone(time + SETTLE, "Kubernetes made a Job for it, which was removed before the operator saw it.");

  const eraEnd = nextEra ? Date.parse(nextEra.since) : Infinity;
  if (era.pause) return paused(era.pause, eraEnd + SETTLE);

  const mark = cronJob?.status?.lastScheduleTime ? lastScheduled(cronJob) : -Infinity;
  const deadline = time + allowedDelayOf(draft);
  const stoppedTicking = nextEra && (nextEra.pause || !isSameTiming(era, nextEra)) ? eraEnd : Infinity;
  // The controller fires only the newest tick, and none behind a mark, past its deadline or of an earlier schedule.
  const certainAt =
    Math.min(mark > time ? mark : Infinity, lastFired > time ? lastFired : Infinity, deadline, stoppedTicking) + SETTLE;

  // If we skipped this very tick, we had not yet heard that its holder had just ended.
  const holder = holderAt(time, holds, floorTo(MINUTE, mark) === time ? MINUTE : 0);
  if (holder) return { ...lockHeld(holder), certainAt, mayCatchUp: true, holder };

  const wasUnwatched = time < observation.watchingSince && (!cronJob || time < lastFired);
  if (wasUnwatched && !era.gated) {
    return gone(
      certainAt,
      "It has no Job. Either none was made, or it was removed while the operator was not watching.",
    );
  }
  if (stoppedTicking <= deadline && !(time < lastFired && lastFired <= stoppedTicking)) {
    if (nextEra?.pause) return paused(nextEra.pause, certainAt);
    const message = "The schedule was edited before it started.";
    return { verdict: "Skipped", reason: "ScheduleChanged", message, certainAt, mayCatchUp: false };
  }
  return { ...MISSED, message: "Kubernetes made no Job for it in time.", certainAt, mayCatchUp: true };
}

export function lockHeld(holder: string): Fate & { message: string } {
  return { verdict: "Skipped", reason: "LockHeld", message: `The lock was held by the Job ${holder}.` };
}

export function pauseFate(reason: NonNullable<Era["pause"]>): Fate & { message: string } {
  return {
    verdict: "Skipped",
    reason,
    message: reason === "Suspended" ? "The job was suspended." : "Scheduling was disabled.",
  };
}

function paused(reason: NonNullable<Era["pause"]>, certainAt: number): Finding {
  return { ...pauseFate(reason), certainAt, mayCatchUp: reason === "SchedulingDisabled" };
}

/** It may have run, so it is never run again. */
function gone(certainAt: number, message: string): Finding {
  return { verdict: "Unknown", reason: "JobGone", message, certainAt, mayCatchUp: false };
}
