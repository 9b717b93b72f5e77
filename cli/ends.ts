// When a pause or a silence that is asked for now will end.
import type { Zone } from "../core/calendar/zone.js";
import { InputError } from "../core/errors.js";
import { floorTo, SECOND } from "../core/time.js";
import { endOf } from "../core/written-time.js";
import type { EndOptions } from "./options.js";

const LONGEST_YEARS = 10;

/** In whole seconds. `undefined` if neither flag is given. */
export function endFrom(options: EndOptions, zone: Zone, now: number): number | undefined {
  const exact = options.until ? endOf(options.until, zone) : options.for && now + options.for + SECOND - 1;
  if (exact === undefined) return undefined;
  const end = floorTo(SECOND, exact);
  if (end <= now) {
    throw new InputError(`${zone.show(end)} is in the past: it is ${zone.show(now)} now. Give a later end.`);
  }
  if (end > new Date(now).setUTCFullYear(new Date(now).getUTCFullYear() + LONGEST_YEARS)) {
    throw new InputError(`That is more than ${LONGEST_YEARS} years away. Give an earlier end.`);
  }
  return end;
}
