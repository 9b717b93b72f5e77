// Why a tick of an observed CronJob has no Job. Left alone, the controller fires the newest tick as soon as it may.
import { Calendar, isSameTiming } from "../../calendar/calendar.js";
import { readCronJobSchedule } from "../../calendar/ticks.js";
import { isBeingDeleted, scheduledTimeOf, tickOf } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG, STALLED_AFTER } from "../../cronjob/lag.js";
import { createdAt, isOwnedBy, type CronJob, type Job } from "../../kubernetes.js";
import {
  lockHeld,
  missed,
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
import type { Evidence, Explanation } from "../ledger/explain.js";
import { holdAt, plainHoldsOf } from "../ledger/holds.js";
import type { Occurrence } from "../ledger/watermark.js";
import type { Situation } from "../situation.js";

type Input = Pick<Situation, "cronJob" | "jobs" | "stored" | "watchingSince">;

export function explainTick(
  input: Input,
  { time, era, later }: Occurrence,
  { ledger, obstacle }: Evidence,
): Explanation {
  const { cronJob, jobs, watchingSince } = input;
  const lastFired = Date.parse(ledger.lastFired ?? "");
  // If the Job of that minute is there already, the controller notes the tick as fired and makes none.
  const isNameTaken = (): boolean => hasJobInMinute(input, time);
  // That Job may have made way for this tick's, of which the watch has yet to tell.
  const departing = jobs.find((job) => isInMinuteOf(time, tickOf(job)) && isBeingDeleted(job));
  const nameSettledAt = departing ? (departing.goneAt ?? time + 2 * MINUTE) : time;
  if (time === lastFired)
    return {
      outcome: isNameTaken() ? SAME_MINUTE : REMOVED_UNSEEN,
      certainAt: Math.max(time, nameSettledAt) + CONTROLLER_LAG,
    };

  const isOfEarlierCronJob = !cronJob || time <= createdAt(cronJob);
  const edit = later.find((other) => !isSameTiming(era, other));
  const stoppedTicking = Math.min(beginOf(edit), cronJob && isOfEarlierCronJob ? createdAt(cronJob) : Infinity);
  const tooLate = Math.min(Calendar.of(era).next(time), time + allowedDelayOf(isOfEarlierCronJob ? {} : cronJob.spec));
  const lastChance = Math.min(tooLate, stoppedTicking);
  const isCrowded = intervalOf(era) < MINUTE;
  // The ticks of one minute get their verdict in one write.
  const certainAt =
    Math.max(isCrowded ? floorTo(MINUTE, lastChance) + MINUTE : lastChance, nameSettledAt) + CONTROLLER_LAG;
  const mayHaveFiredUnseen = (since: number): boolean =>
    since < watchingSince && (time < lastFired || isOfEarlierCronJob);
  // A resume fires the newest tick.
  const resumedAt = beginOf(later.find((other) => !other.pause));
  if (era.pause && !(resumedAt < lastChance && mayHaveFiredUnseen(resumedAt)))
    return { outcome: paused(era.pause), certainAt };

  const forbade = [era, ...later.filter((other) => beginOf(other) < lastChance)].some(
    ({ observed }) => observed?.forbids,
  );
  // Forbid goes by the Jobs of the CronJob that there was then.
  const wasItsJob = (job: Job): boolean => isOfEarlierCronJob !== (cronJob !== undefined && isOwnedBy(job, cronJob));
  const holds = forbade ? plainHoldsOf(jobs.filter(wasItsJob)) : [];
  const earlier = holds.filter(({ job }) => scheduledTimeOf(job) < time);
  // A late start may take the lock a moment after this tick came.
  const hold = holdAt(time, earlier) ?? holdAt(time + CONTROLLER_LAG, earlier);
  // A skip notifies nobody, so it is right only if the controller had no fair chance once the holder had ended.
  const wasHeld = hold && hold.to + (obstacle ? 0 : STALLED_AFTER) >= lastChance;
  const pause = later.find((other) => other.pause && beginOf(other) <= lastChance)?.pause;
  const wasUnwatched = mayHaveFiredUnseen(hold?.to ?? time);

  const outcomeOf = (): Outcome => {
    if (wasHeld && !(wasUnwatched && hold.to < lastChance)) return lockHeld(`the Job ${hold.job.metadata.name}`);
    if (isNameTaken()) return SAME_MINUTE;
    if (wasUnwatched) return UNWATCHED;
    if (pause && !obstacle) return paused(pause);
    // A deletion takes with it what may have held the tick back.
    if (stoppedTicking <= certainAt && isOfEarlierCronJob) return CRONJOB_DELETED;
    if (stoppedTicking <= tooLate && !obstacle) return SCHEDULE_CHANGED;
    const isHolderGone =
      forbade && time < watchingSince && lastFired < time && !jobs.some((job) => tickOf(job) === lastFired);
    const cause = obstacle ?? (isHolderGone ? HOLDER_GONE : suspicionOf(cronJob, era, lastFired));
    return missed(`Kubernetes made no Job for it in time. ${cause}`.trim());
  };
  return { outcome: outcomeOf(), certainAt, hold: wasHeld ? hold : undefined };
}

function isInMinuteOf(time: number, tick = NaN): boolean {
  return floorTo(MINUTE, tick) === floorTo(MINUTE, time);
}

function hasJobInMinute({ jobs, stored: { runs = [] }, watchingSince }: Input, time: number): boolean {
  // A Job that is removed frees its name, so of a time that we did not see, only one that is still there is proof.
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
  const [interval, deadline] = [intervalOf(era), allowedDelayOf(cronJob.spec)];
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
