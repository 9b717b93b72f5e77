// A clock that was far ahead and has been put right must not stop a job until that time comes, nor run anything twice.
import { floorTo, HOUR, MINUTE } from "../../core/time.js";
import { isWithin, type JobRecord } from "./state.js";

/** A clock that is set back by less is simply waited for. */
const LEAP = HOUR;

/** Moves the watermark back, if the clock has returned to a span that it had leapt over. */
export function afterFalseLeap(record: JobRecord, now: number): JobRecord {
  const { leap, watermark, claimedAhead = [] } = record;
  if (!leap || !isWithin([leap], now) || watermark - now <= LEAP) return record;
  return {
    ...record,
    watermark: Math.max(leap.from, floorTo(MINUTE, now)) - 1,
    leap: undefined,
    claimedAhead: [...claimedAhead, { from: leap.until + 1, until: watermark }],
  };
}

/** What to remember of a claim that began at the watermark `before`. */
export function withLeap(record: JobRecord, before: number): JobRecord {
  const { watermark, waiting } = record;
  const firstToRun = Math.min(watermark + 1, ...waiting.filter((time) => time > before));
  const leap = firstToRun - before > LEAP ? { from: before + 1, until: firstToRun - 1 } : record.leap;
  // The watermark may yet return to the start of the leap.
  const ahead = record.claimedAhead?.filter(({ until }) => until >= (leap?.from ?? watermark));
  return { ...record, leap, claimedAhead: ahead?.length ? ahead : undefined };
}
