// What a time on the command line means in a job's zone.
import type { Zone } from "../core/calendar/zone.js";
import { DAY, floorTo } from "../core/time.js";
import type { WrittenTime } from "./options.js";

/** A date stands for the start of its day. */
export function instantOf({ form, asUtc }: WrittenTime, zone: Zone): number {
  return form === "instant" ? asUtc : whenClocksShow(asUtc, zone);
}

/** A date includes its whole day or, if that is today, as much as has passed. */
export function rangeEndOf(end: WrittenTime, zone: Zone, now: number): number {
  const start = instantOf(end, zone);
  if (end.form !== "date" || start > now) return start;
  return Math.min(whenClocksShow(end.asUtc + DAY, zone) - 1, now);
}

/** As in a schedule, a time that comes twice is the first, and one that is skipped moves on with the clocks. */
function whenClocksShow(wallTime: number, zone: Zone): number {
  const { before, after, at } = zone.offsetsOn(floorTo(DAY, wallTime));
  const [byOldOffset, byNewOffset] = [wallTime - before, wallTime - after];
  return byOldOffset >= at && byNewOffset >= at ? byNewOffset : byOldOffset;
}
