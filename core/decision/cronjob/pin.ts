// Where no native expression gives the calendar's times, the CronJob is set to one occurrence after another.
import { Calendar, isSameTiming } from "../../calendar/calendar.js";
import { nativeTicking, PIN_REACH, pinnedTicking, type Ticking } from "../../cronjob/ticking.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { HOUR } from "../../time.js";
import { isAccountedFor } from "../ledger/watermark.js";

/** A window comes into sight at least this long before it matters. */
const LOOK_AHEAD = 6 * HOUR;

export interface Aim {
  ticking: Ticking;
  /** The occurrence that is to fire next. It may have come already. */
  due: number;
  isPinned: boolean;
  wakeTimes: number[];
}

/** How to set the CronJob for an era, which is the ledger's last or is about to follow it. */
export function aim(era: Era, ledger: Ledger, allowedDelay: number, now: number): Aim {
  const calendar = Calendar.of(era);
  const due = era.pause ? Infinity : nextToFire(era, ledger, now - allowedDelay);
  if (due === Infinity) return { ticking: nativeTicking(calendar, true), due, isPinned: false, wakeTimes: [] };

  const { from = Infinity, to = Infinity } = calendar.pinWindowNear(now) ?? {};
  const isPinned = calendar.needsPin(now) || (due <= now && calendar.needsPin(due));
  return {
    ticking: isPinned ? pinnedTicking(due, now) : nativeTicking(calendar, false),
    due,
    isPinned,
    wakeTimes: [from, to, now + LOOK_AHEAD, isPinned ? due - PIN_REACH : Infinity],
  };
}

/** The first occurrence that is not accounted for, and can still start. */
function nextToFire(era: Era, ledger: Ledger, tooLate: number): number {
  const calendar = Calendar.of(era);
  const eras = [...(ledger.eras ?? []), era];
  // Opening or closing the gate begins an era too, and overtakes no occurrence.
  const last = eras.findLastIndex((other) => other.pause || !isSameTiming(other, era));
  const [{ since } = era, before] = [eras[last + 1], eras[last]];
  // We resume a moment after a pause's stated end, and an occurrence at that very time is to run.
  const pauseEnd =
    before?.until && isSameTiming(before, era)
      ? Math.max(Date.parse(before.until) - 1, Date.parse(before.since))
      : Infinity;
  let due = calendar.next(Math.max(Math.min(Date.parse(since), pauseEnd), Date.parse(ledger.watermark), tooLate));
  while (due < Infinity && isAccountedFor(ledger, due)) due = calendar.next(due);
  return due;
}
