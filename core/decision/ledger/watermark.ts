// An occurrence is accounted for once it has a run or a verdict. The watermark is the time up to which all are.
// Jobs can come out of order, so `ledger.ahead` lists the later occurrences that are accounted for too.
import { Calendar, isSameTiming } from "../../calendar/calendar.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";

export interface Occurrence {
  time: number;
  era: Era;
  /** The eras that followed, oldest first. */
  later: Era[];
}

export function isAccountedFor({ watermark, ahead }: Ledger, time: number): boolean {
  return time <= Date.parse(watermark) || (ahead?.includes(formatTime(time)) ?? false);
}

export function withAccounted(ledger: Ledger, time: number): Ledger {
  return { ...ledger, ahead: [...(ledger.ahead ?? []), formatTime(time)] };
}

/** The occurrences after the watermark up to `until`, oldest first. Those of a pause come only once it has ended. */
export function* occurrencesAfterWatermark({ watermark, eras = [] }: Ledger, until: number): Generator<Occurrence> {
  for (const [index, era] of eras.entries()) {
    const nextEra = eras[index + 1];
    if (era.pause && !nextEra) return;
    const after = Math.max(Date.parse(watermark), Date.parse(era.since));
    const end = Math.min(until, nextEra ? Date.parse(nextEra.since) : Infinity);
    const later = eras.slice(index + 1);
    for (const time of Calendar.of(era).occurrences(after, end)) yield { time, era, later };
  }
}

/** The pause or the other schedule that first kept the controller from firing the occurrence. */
export function interruptionOf({ era, later }: Occurrence): Era | undefined {
  return later.find((other) => other.pause !== undefined || !isSameTiming(era, other));
}

export function firstUnaccounted(ledger: Ledger, until: number): Occurrence | undefined {
  for (const occurrence of occurrencesAfterWatermark(ledger, until)) {
    if (!isAccountedFor(ledger, occurrence.time)) return occurrence;
  }
  return undefined;
}

/** Moves the watermark, and forgets what lies behind it. */
export function withWatermark(ledger: Ledger, watermark: number): Ledger {
  if (watermark === Date.parse(ledger.watermark) && ledger.eras?.length === 1) return ledger;
  const ahead = ledger.ahead?.filter((time) => Date.parse(time) > watermark);
  const firstOpen = ledger.eras?.findIndex((era, index, eras) => {
    const next = eras[index + 1];
    return !next || Calendar.of(era).next(Math.max(watermark, Date.parse(era.since))) <= Date.parse(next.since);
  });
  return {
    ...ledger,
    watermark: formatTime(watermark),
    ahead: ahead?.length ? ahead : undefined,
    eras: ledger.eras?.slice(firstOpen),
  };
}
