// When a pause or a silence that is asked for now will end.
import type { Zone } from "../core/calendar/zone.js";
import { InputError } from "../core/errors.js";
import { floorTo, SECOND } from "../core/time.js";
import { endOf } from "../core/written-time.js";
import type { EndOptions } from "./options.js";

const LONGEST_YEARS = 10;

/** In whole seconds. `undefined` if neither flag is given. */
export function endFrom(options: EndOptions, zone: Zone, now: number): number | undefined {
  const end = askedEnd(options, zone, now);
  if (end === undefined) return undefined;
  if (end <= now) {
    throw new InputError(`${zone.show(end)} is in the past: it is ${zone.show(now)} now. Give a later end.`);
  }
  if (end > new Date(now).setUTCFullYear(new Date(now).getUTCFullYear() + LONGEST_YEARS)) {
    throw new InputError(`That is more than ${LONGEST_YEARS} years away. Give an earlier end.`);
  }
  return end;
}

function askedEnd({ until, for: duration }: EndOptions, zone: Zone, now: number): number | undefined {
  if (until) return floorTo(SECOND, endOf(until, zone));
  // Rounded up, so that it lasts no less than was asked.
  return duration === undefined ? undefined : floorTo(SECOND, now + duration + SECOND - 1);
}
