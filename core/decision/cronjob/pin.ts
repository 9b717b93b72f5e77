// Where no native expression gives the calendar's times, the CronJob is set to one occurrence after another.
import { isSameTiming, type Timing } from "../../calendar/calendar.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { nativeTicking, PIN_REACH, pinnedTicking, type Ticking } from "../../cronjob/ticking.js";
import type { Occurrence } from "../../policy/agenda/agenda.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { DAY, HOUR } from "../../time.js";
import { currentEra, withEra } from "../ledger/eras.js";
import { agendaOf, movesAt } from "../ledger/legs.js";
import { interruptionOf, isAccountedFor, occurrencesAfterWatermark } from "../ledger/watermark.js";

/** We look again at least this often, so a change of the clocks is seen before it needs a pin. */
const LOOK_AHEAD = 6 * HOUR;

/** A job is pinned this long before an exception, so that it does not run then even if the operator is down for days. */
const PIN_LEAD = 7 * DAY;

export interface Aim {
  ticking: Ticking;
  /** The occurrence that is to fire next. It may have come already. */
  due: number;
  isPinned: boolean;
  wakeTimes: number[];
}

/**
 * How to set the CronJob for an era, which is the ledger's last or is about to follow it.
 *
 * @param isSetTo Whether the CronJob has this timing already.
 */
export function aim(
  era: Era,
  before: Ledger,
  allowedDelay: number,
  isSetTo: (timing: Timing) => boolean,
  now: number,
): Aim {
  const ledger = era === currentEra(before) ? before : withEra(before, era);
  const agenda = agendaOf(era);
  const { calendar } = agenda;
  const opensAt = agenda.terms.notBefore - PIN_LEAD;
  const next = era.pause || now < opensAt ? undefined : nextToFire(era, ledger, now - allowedDelay, now);
  if (!next) {
    const wakeTimes = era.agenda ? [opensAt, now + LOOK_AHEAD] : [];
    return { ticking: nativeTicking(calendar, true), due: Infinity, isPinned: false, wakeTimes };
  }

  const { time: due, movedFrom } = next;
  const pin = pinnedTicking(due, now);
  const { from = Infinity, to = Infinity } = calendar.pinWindowNear(now) ?? {};
  const departure = agenda.firstDeparture(now, now + PIN_LEAD + LOOK_AHEAD, movesAt(ledger, now));
  // After a change of schedule the controller sleeps until the next tick, so a pin stays until it has fired.
  const isAwaitingPin = due <= now + CONTROLLER_LAG && isSetTo(pin) && !(calendar.native && isSetTo(calendar.native));
  const isPinned =
    calendar.needsPin(now) ||
    now >= departure - PIN_LEAD ||
    isAwaitingPin ||
    (due <= now && (movedFrom !== undefined || calendar.needsPin(due)));
  return {
    ticking: isPinned ? pin : nativeTicking(calendar, false),
    due,
    isPinned,
    wakeTimes: [from, to, departure - PIN_LEAD, departure, now + LOOK_AHEAD, isPinned ? due - PIN_REACH : Infinity],
  };
}

/** The first occurrence that is to run, is not accounted for, and can still start. */
function nextToFire(era: Era, ledger: Ledger, tooLate: number, now: number): Occurrence | undefined {
  const { eras = [] } = ledger;
  // Opening or closing the gate begins an era too, and overtakes no occurrence. Nor does a change of exceptions.
  const last = eras.findLastIndex((other) => other.pause || !isSameTiming(other, era));
  const { since } = eras[last + 1] ?? era;
  const before = eras[last];
  // We resume a moment after a pause's stated end, and an occurrence at that very time is to run.
  const pauseEnd =
    before?.until && isSameTiming(before, era)
      ? Math.max(Date.parse(before.until) - 1, Date.parse(before.since))
      : Infinity;
  const after = Math.max(Math.min(Date.parse(since), pauseEnd), Date.parse(ledger.watermark), tooLate);
  for (const past of occurrencesAfterWatermark(ledger, now, { after })) {
    if (!past.outcome && !interruptionOf(past) && !isAccountedFor(ledger, past.time)) return past;
  }

  const runAfter = (time: number): Occurrence | undefined => agendaOf(era).nextRun(time, movesAt(ledger, time));
  let next = runAfter(Math.max(after, now));
  while (next && isAccountedFor(ledger, next.time)) next = runAfter(next.time);
  return next;
}
