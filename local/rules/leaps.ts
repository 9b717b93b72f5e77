// A clock that was far ahead and has been put right must not stop a job until that time comes, nor run anything twice.
import { unlessEmpty } from "../../core/json.js";
import { floorTo, formatTime, HOUR, MINUTE } from "../../core/time.js";
import { isWithin, type JobRecord } from "./state.js";

/** A clock that is set back by less is simply waited for. */
const LEAP = HOUR;
const REMEMBERED_LEAPS = 5;

/** Moves the watermark back, if the clock has returned to a span that it had leapt over. */
export function afterFalseLeap(record: JobRecord, now: number): JobRecord {
  const { leaps = [], watermark, claimedAhead = [] } = record;
  const index = leaps.findIndex((leap) => isWithin([leap], now));
  if (index < 0 || watermark - now <= LEAP) return record;
  const ahead = leaps.slice(index);
  // Between the leaps, time passed in the ordinary way, and runs took place.
  const lived = ahead.map(({ until }, place) => ({
    from: until + 1,
    until: (ahead[place + 1]?.from ?? watermark + 1) - 1,
  }));
  return {
    ...record,
    watermark: Math.max(ahead[0]!.from, floorTo(MINUTE, now)) - 1,
    leaps: leaps.slice(0, index),
    claimedAhead: [...claimedAhead, ...lived],
  };
}

/** What to remember of a claim that began at the watermark `before`. */
export function withLeap(record: JobRecord, before: number): JobRecord {
  const { watermark, waiting, leaps: earlier = [], claimedAhead = [] } = record;
  const firstToRun = Math.min(watermark + 1, ...waiting.filter((time) => time > before));
  const leap = firstToRun - before > LEAP ? [{ from: before + 1, until: firstToRun - 1 }] : [];
  const leaps = [...earlier, ...leap].slice(-REMEMBERED_LEAPS);
  // The watermark may yet return to the start of a leap.
  const ahead = claimedAhead.filter(({ until }) => until >= (leaps[0]?.from ?? watermark));
  return { ...record, leaps: unlessEmpty(leaps), claimedAhead: unlessEmpty(ahead) };
}

/** For a watermark that is ahead of the clock, and cannot move back. */
export function describeSetBack(watermark: number): string {
  return (
    `The clock was set back. Minutes up to ${formatTime(watermark)} will not run again. ` +
    "If the clock is right now, and that is too long to wait, delete state.json."
  );
}
