// How the CronJob controller is kept from firing a tick. It fires the newest one that is later than
// status.lastScheduleTime and within the deadline, so moving that time forward skips ticks.
import { Calendar, isSameTiming, type Timing } from "../../calendar/calendar.js";
import { createdAt, type CronJob, type CronJobSpec } from "../../kubernetes.js";
import { DAY, floorTo, formatTime, MINUTE, SECOND } from "../../time.js";
import type { Write } from "../plan.js";

type SkipTicks = Extract<Write, { kind: "patchCronJobStatus" }>;

/** The controller fires nothing up to this time. */
export function lastScheduled(cronJob: CronJob): number {
  const time = cronJob.status?.lastScheduleTime;
  return time ? Date.parse(time) : createdAt(cronJob);
}

export function allowedDelayOf({ startingDeadlineSeconds }: Pick<CronJobSpec, "startingDeadlineSeconds">): number {
  return (startingDeadlineSeconds ?? Infinity) * SECOND;
}

/** The write that must come first, if changing the CronJob to `next` would fire a tick from the past, other than `due`. */
export function skipRevivedTicks(
  cronJob: CronJob,
  next: CronJobSpec,
  now: number,
  due = Infinity,
): SkipTicks | undefined {
  if (next.suspend) return undefined;
  const { spec } = cronJob;
  const keepsTicking = !spec.suspend && isSameTiming(nativeOf(spec), nativeOf(next));
  // A tick that is about to fire anyway stays; only a longer deadline can revive one.
  const upTo = Math.min(keepsTicking ? now - allowedDelayOf(spec) : now, due - SECOND);
  const after = Math.max(lastScheduled(cronJob), now - allowedDelayOf(next));
  return after < upTo && nextTick(next, after, upTo) <= upTo ? skipTicks(cronJob, upTo) : undefined;
}

/** The controller writes whole minutes, and we never do, which tells a skipped tick from a fired one. */
export function unlikeATick(time: number): number {
  return Math.max(time, floorTo(MINUTE, time) + SECOND);
}

export function skipTicks(cronJob: CronJob, upTo: number): SkipTicks {
  return { kind: "patchCronJobStatus", cronJob, status: { lastScheduleTime: formatTime(unlikeATick(upTo)) } };
}

/** The last tick that the controller fired, unless we have skipped past it since. */
export function lastFiredBy(cronJob: CronJob): number | undefined {
  const time = Date.parse(cronJob.status?.lastScheduleTime ?? "");
  return time % MINUTE === 0 ? time : undefined;
}

/** An adopted CronJob may spell our schedule in its own way. */
function nativeOf({ schedule, timeZone = "UTC" }: CronJobSpec): Timing {
  return Calendar.tryOf({ schedule, timeZone })?.native ?? { schedule, timeZone };
}

function nextTick(spec: CronJobSpec, after: number, upTo: number): number {
  const calendar = Calendar.tryOf(nativeOf(spec));
  const isReliable = calendar && calendar.zone.offsetAt(after - DAY) === calendar.zone.offsetAt(upTo);
  // What only Kubernetes reads, such as @every, may fire in any minute. So may anything near a change of offset.
  return isReliable ? calendar.next(after) : floorTo(MINUTE, after) + MINUTE;
}
