// The stretch of the past that --since and --until choose. A date is a whole day in each job's own zone.
import { zoneOf, type Zone } from "../calendar/zone.js";
import { InputError } from "../errors.js";
import { floorTo, HOUR, SECOND } from "../time.js";
import { endOf, instantOf, type WrittenTime } from "../written-time.js";

/** A time, or how many milliseconds ago. */
export type Bound = WrittenTime | { form: "ago"; duration: number };

export interface WrittenRange {
  since?: Bound;
  until?: Bound;
}

/** Both ends are included, and an open one is infinite. */
export interface Range {
  from: number;
  to: number;
}

/** No zone's clocks are further from UTC. */
const WIDEST_OFFSET = 14 * HOUR;

export function rangeIn(zone: Zone, { since, until }: WrittenRange, now: number): Range {
  const timeOf = (bound: Bound): number =>
    floorTo(SECOND, bound.form === "ago" ? now - bound.duration : instantOf(bound, zone));
  const lastTimeOf = (bound: Bound): number => (bound.form === "date" ? endOf(bound, zone) - SECOND : timeOf(bound));
  return { from: since ? timeOf(since) : -Infinity, to: until ? lastTimeOf(until) : Infinity };
}

export function dependsOnZone(bound: Bound | undefined): boolean {
  return bound?.form === "date" || bound?.form === "wallTime";
}

/** Holds the range of every zone. */
export function rangeInAnyZone(written: WrittenRange, now: number): Range {
  const { from, to } = rangeIn(zoneOf({}), written, now);
  const marginOf = (bound: Bound | undefined): number => (dependsOnZone(bound) ? WIDEST_OFFSET : 0);
  return { from: from - marginOf(written.since), to: to + marginOf(written.until) };
}

/** @param zone Absent where the jobs may have several. */
export function checkRange(zone: Zone | undefined, written: WrittenRange, now: number): void {
  const shownIn = zone ?? zoneOf({});
  const { from, to } = rangeIn(shownIn, written, now);
  if (from > to) {
    throw new InputError(
      `The range is reversed: --since (${shownIn.show(from)}) is after --until (${shownIn.show(to)}). Swap them.`,
    );
  }
  if ((zone ? from : rangeInAnyZone(written, now).from) > now) {
    throw new InputError(
      `--since (${shownIn.show(from)}) is in the future. Give a past time, or a duration such as 7d.`,
    );
  }
}

export function overlap(a: Range, b: Range): boolean {
  return a.from <= b.to && b.from <= a.to;
}
