// Why a tick of an observed CronJob has no Job. Left alone, the controller fires the newest tick as soon as it may.
import { Calendar, isSameTiming } from "../../calendar/calendar.js";
import { readCronJobSchedule } from "../../calendar/ticks.js";
import { isBeingDeleted, scheduledTimeOf, tickOf } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG, STALLED_AFTER } from "../../cronjob/lag.js";
import { createdAt, isOwnedBy, type CronJob, type Job } from "../../kubernetes.js";
import {
  lockHeld,
  noJobInTime,
  paused,
  REMOVED_UNSEEN,
  SCHEDULE_CHANGED,
  UNWATCHED,
  type Outcome,
} from "../../policy/outcomes.js";
import type { Era } from "../../resource/ledger.js";
import { floorTo, MINUTE } from "../../time.js";
import { allowedDelayOf } from "../cronjob/ticks.js";
import { beginOf } from "../ledger/eras.js";
import type { Chance, Evidence, Explanation } from "../ledger/explain.js";
import { holdAt, plainHoldsOf, type Hold } from "../ledger/holds.js";
import type { Occurrence } from "../ledger/watermark.js";
import type { Situation } from "../situation.js";

type Input = Pick<Situation, "cronJob" | "jobs" | "stored" | "watchingSince">;

/** A tick that the controller is not known to have fired. */
interface Tick extends Occurrence, Chance {
  /** The CronJob that it belongs to has been deleted since, and may have been made anew. */
  isOfEarlierCronJob: boolean;
  /** The newest tick that was fired, or NaN. */
  lastFired: number;
  obstacle?: string;
}

export function explainTick(input: Input, occurrence: Occurrence, { ledger, obstacle }: Evidence): Explanation {
  const { time, era } = occurrence;
  const lastFired = Date.parse(ledger.lastFired ?? "");
  if (time === lastFired) {
    // If the Job of that minute is there already, the controller notes the tick as fired and makes none.
    const outcome = hasJobInMinute(input, time) ? SAME_MINUTE : REMOVED_UNSEEN;
    return { outcome, certainAt: Math.max(time, nameSettledAt(input, time)) + CONTROLLER_LAG };
  }

  const tick: Tick = { ...occurrence, ...chanceOf(input, occurrence), lastFired, obstacle };
  const certainAt = certaintyOf(input, tick);
  if (era.pause && !mayHaveFiredAtResume(input, tick)) return { outcome: paused(era.pause), certainAt };

  const hold = holdOn(input, tick);
  const wasUnwatched = mayHaveFiredUnseen(input, tick, hold?.to ?? time);
  const isToBlame = hold !== undefined && leftNoFairChance(hold, tick);
  const because = (outcome: Outcome): Explanation => ({ outcome, certainAt, hold: isToBlame ? hold : undefined });

  // If the holder ended in time and we were not watching, the tick may have run after all.
  if (isToBlame && !(wasUnwatched && hold.to < tick.lastChance))
    return because(lockHeld(`the Job ${hold.job.metadata.name}`));
  if (hasJobInMinute(input, time)) return because(SAME_MINUTE);
  if (wasUnwatched) return because(UNWATCHED);
  return because(interruptionBefore(certainAt, tick) ?? noJobInTime(obstacle ?? likelyCauseOf(input, tick)));
}

function chanceOf({ cronJob }: Input, { time, era, later }: Occurrence): Chance & Pick<Tick, "isOfEarlierCronJob"> {
  const isOfEarlierCronJob = !cronJob || time <= createdAt(cronJob);
  const editedAt = beginOf(later.find((other) => !isSameTiming(era, other)));
  const replacedAt = cronJob && isOfEarlierCronJob ? createdAt(cronJob) : Infinity;
  const stoppedTicking = Math.min(editedAt, replacedAt);
  // The deadline of a deleted CronJob is not known.
  const deadline = isOfEarlierCronJob ? Infinity : time + allowedDelayOf(cronJob.spec);
  const tooLate = Math.min(Calendar.of(era).next(time), deadline);
  return { isOfEarlierCronJob, stoppedTicking, tooLate, lastChance: Math.min(tooLate, stoppedTicking) };
}

function certaintyOf(input: Input, { time, era, lastChance }: Tick): number {
  // Where several ticks share a minute, they wait for its end, and so get their verdicts in one write.
  const end = intervalOf(era) < MINUTE ? floorTo(MINUTE, lastChance) + MINUTE : lastChance;
  return Math.max(end, nameSettledAt(input, time)) + CONTROLLER_LAG;
}

/** Jobs are named by the minute. One that is being deleted frees its name, and the tick may then get a Job after all. */
function nameSettledAt({ jobs }: Input, time: number): number {
  const departing = jobs.find((job) => isInMinuteOf(time, tickOf(job)) && isBeingDeleted(job));
  return departing ? (departing.goneAt ?? time + 2 * MINUTE) : time;
}

/** Whether a Job that was made for the tick at `madeAt` could have come and gone without a trace. */
function mayHaveFiredUnseen({ watchingSince }: Input, tick: Tick, madeAt: number): boolean {
  return madeAt < watchingSince && (tick.time < tick.lastFired || tick.isOfEarlierCronJob);
}

/** A resume fires the newest tick of the pause. */
function mayHaveFiredAtResume(input: Input, tick: Tick): boolean {
  const resumedAt = beginOf(tick.later.find((other) => !other.pause));
  return resumedAt < tick.lastChance && mayHaveFiredUnseen(input, tick, resumedAt);
}

function wasUnderForbid({ era, later, lastChance }: Tick): boolean {
  return [era, ...later.filter((other) => beginOf(other) < lastChance)].some(({ observed }) => observed?.forbids);
}

/** The earlier Job for which Forbid held the tick back. */
function holdOn({ cronJob, jobs }: Input, tick: Tick): Hold | undefined {
  if (!wasUnderForbid(tick)) return undefined;
  const { time, isOfEarlierCronJob } = tick;
  const isOfPresentCronJob = (job: Job): boolean => cronJob !== undefined && isOwnedBy(job, cronJob);
  // Forbid goes by the Jobs of the CronJob that there was then.
  const siblings = jobs.filter((job) => (isOfEarlierCronJob ? !isOfPresentCronJob(job) : isOfPresentCronJob(job)));
  const earlier = plainHoldsOf(siblings).filter(({ job }) => scheduledTimeOf(job) < time);
  // A late start may take the lock a moment after this tick came.
  return holdAt(time, earlier) ?? holdAt(time + CONTROLLER_LAG, earlier);
}

/** A skip notifies nobody, so the holder is blamed only if it ended too late for the controller to start the tick. */
function leftNoFairChance(hold: Hold, { lastChance, obstacle }: Tick): boolean {
  return hold.to + (obstacle ? 0 : STALLED_AFTER) >= lastChance;
}

/** The outcome of a tick that a pause, a deletion or an edit kept from starting. */
function interruptionBefore(certainAt: number, tick: Tick): Outcome | undefined {
  const { later, lastChance, stoppedTicking, tooLate, isOfEarlierCronJob, obstacle } = tick;
  const pause = later.find((other) => other.pause && beginOf(other) <= lastChance)?.pause;
  if (pause && !obstacle) return paused(pause);
  // A deletion takes with it what may have held the tick back.
  if (stoppedTicking <= certainAt && isOfEarlierCronJob) return CRONJOB_DELETED;
  return stoppedTicking <= tooLate && !obstacle ? SCHEDULE_CHANGED : undefined;
}

function likelyCauseOf({ cronJob, jobs, watchingSince }: Input, tick: Tick): string {
  const { time, era, lastFired } = tick;
  const isEarlierJobGone = lastFired < time && !jobs.some((job) => tickOf(job) === lastFired);
  if (wasUnderForbid(tick) && time < watchingSince && isEarlierJobGone) return HOLDER_GONE;
  return suspicionOf(cronJob, era, lastFired);
}

function isInMinuteOf(time: number, tick = NaN): boolean {
  return floorTo(MINUTE, tick) === floorTo(MINUTE, time);
}

function hasJobInMinute({ jobs, stored: { runs = [] }, watchingSince }: Input, time: number): boolean {
  // For a time before our watch the history is no proof: its Job may have been removed, which frees the name.
  if (time < watchingSince) return jobs.some((job) => isInMinuteOf(time, tickOf(job)) && createdAt(job) <= time);
  const ran = runs.filter(({ trigger, jobName }) => trigger === "Schedule" && jobName);
  return (
    jobs.some((job) => isInMinuteOf(time, tickOf(job))) ||
    ran.some((run) => isInMinuteOf(time, Date.parse(run.scheduledTime)))
  );
}

function intervalOf({ schedule }: Era): number {
  return readCronJobSchedule(schedule).interval ?? Infinity;
}

/** What in the CronJob itself may be the cause, since Kubernetes tells of none of these. */
function suspicionOf(cronJob: CronJob | undefined, era: Era, lastFired: number): string {
  if (!cronJob) return "";
  const interval = intervalOf(era);
  const deadline = allowedDelayOf(cronJob.spec);
  if (interval < Infinity && deadline < interval)
    return "With @every, it never fires while startingDeadlineSeconds is less than the interval. Raise or remove that.";
  const hasFiredAtOtherTime = lastFired > Date.parse(era.since) && !Calendar.of(era).has(lastFired);
  return hasFiredAtOtherTime && !cronJob.spec.timeZone
    ? "It has fired at another time, so the controller manager may not run in UTC. Give the CronJob a timeZone."
    : "";
}

const HOLDER_GONE = "The Job before it may have held it back, and was removed while the operator was not watching.";

const SAME_MINUTE: Outcome = {
  verdict: "Skipped",
  reason: "Coalesced",
  message: "Kubernetes makes at most one Job a minute for a CronJob.",
};

const CRONJOB_DELETED: Outcome = { ...SCHEDULE_CHANGED, message: "The CronJob was deleted before it started." };
