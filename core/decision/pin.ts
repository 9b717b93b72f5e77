// Where no native expression gives the calendar's times, the CronJob is set to one occurrence after another.
import { Calendar, isSameTiming } from "../calendar/calendar.js";
import { nativeTicking, PIN_REACH, pinnedTicking, type Ticking } from "../cronjob/ticking.js";
import type { Era } from "../resource/ledger.js";
import { formatTime, HOUR } from "../time.js";
import type { Draft } from "./draft.js";
import { allowedDelayOf } from "./judge.js";

/** A window comes into sight at least this long before it matters. */
const LOOK_AHEAD = 6 * HOUR;

export interface Aim {
  ticking: Ticking;
  /** The occurrence that is to fire next. It may have come already. */
  due: number;
  isPinned: boolean;
}

export function aim(draft: Draft, era: Era): Aim {
  const { now } = draft;
  const calendar = Calendar.of(era);
  const due = era.pause ? Infinity : nextToFire(draft, era, calendar);
  if (due === Infinity) return { ticking: nativeTicking(calendar, true), due, isPinned: false };

  const { from = now + LOOK_AHEAD, to = now + LOOK_AHEAD } = calendar.pinWindowNear(now) ?? {};
  for (const time of [from, to, now + LOOK_AHEAD]) draft.reached(time);
  const isPinned = calendar.needsPin(now) || (due <= now && calendar.needsPin(due));
  if (isPinned) draft.reached(due - PIN_REACH);
  return { ticking: isPinned ? pinnedTicking(due, now) : nativeTicking(calendar, false), due, isPinned };
}

/** The first occurrence that has neither a Job nor a verdict, and can still start. */
function nextToFire(draft: Draft, era: Era, calendar: Calendar): number {
  const { ledger, now } = draft;
  const eras = [...(ledger.eras ?? []), era];
  // Opening or closing the gate begins an era too, and overtakes no occurrence.
  const { since } = eras[eras.findLastIndex((other) => other.pause || !isSameTiming(other, era)) + 1] ?? era;
  let due = calendar.next(Math.max(Date.parse(since), Date.parse(ledger.watermark), now - allowedDelayOf(draft)));
  while (due < Infinity && ledger.ahead?.includes(formatTime(due))) due = calendar.next(due);
  return due;
}
