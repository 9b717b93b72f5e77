// A time as people type it, on the command line or in an annotation, and what it means in a job's zone.
import type { Zone } from "./calendar/zone.js";
import { InputError } from "./errors.js";
import { DAY, floorTo } from "./time.js";

/** Only an instant has an offset: the others are read in the job's zone. */
export interface WrittenTime {
  form: "instant" | "wallTime" | "date";
  asUtc: number;
}

export function readTime(text: string): WrittenTime {
  const [, day, clock, offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/i.exec(text.trim()) ?? [];
  if (!day) throw new InputError("Give a date or a time, such as 2027-01-31, 2027-01-31T08:00 or 2027-01-31T08:00Z.");
  // Date takes the 31st of February for a day in March.
  if (!new Date(day).toJSON()?.startsWith(day)) throw new InputError(`There is no day ${day}.`);
  const asUtc = Date.parse(`${day}T${clock ?? "00:00"}${offset?.toUpperCase() ?? "Z"}`);
  if (Number.isNaN(asUtc)) throw new InputError(`There is no time ${clock}${offset ?? ""}.`);
  if (offset) return { form: "instant", asUtc };
  return { form: clock ? "wallTime" : "date", asUtc };
}

/** A date stands for the start of its day. */
export function instantOf({ form, asUtc }: WrittenTime, zone: Zone): number {
  return form === "instant" ? asUtc : whenClocksShow(asUtc, zone);
}

/** When something that lasts until this time is over. A date includes its whole day. */
export function endOf(time: WrittenTime, zone: Zone): number {
  return time.form === "date" ? whenClocksShow(time.asUtc + DAY, zone) : instantOf(time, zone);
}

/** The last moment of a range of the past. Today includes as much as has passed. */
export function rangeEndOf(end: WrittenTime, zone: Zone, now: number): number {
  const start = instantOf(end, zone);
  return end.form !== "date" || start > now ? start : Math.min(endOf(end, zone) - 1, now);
}

/** As in a schedule, a time that comes twice is the first, and one that is skipped moves on with the clocks. */
function whenClocksShow(wallTime: number, zone: Zone): number {
  const { before, after, at } = zone.offsetsOn(floorTo(DAY, wallTime));
  const [byOldOffset, byNewOffset] = [wallTime - before, wallTime - after];
  return byOldOffset >= at && byNewOffset >= at ? byNewOffset : byOldOffset;
}
