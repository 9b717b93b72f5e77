// The annotations whose value is an end: that of a pause, and that of a silence.
import { authorKeyOf, authorOf, reasonKeyOf, type Annotated } from "./authors.js";
import type { Zone } from "./calendar/zone.js";
import { attempt, InputError } from "./errors.js";
import { truncate } from "./text.js";
import { floorTo, formatTime, SECOND } from "./time.js";
import { endOf, readTime } from "./written-time.js";

/** A status can hold no later time, in any zone. */
const LATEST_END = Date.parse("9999-01-01T00:00:00Z");

/** What it takes to read a job's annotations. */
export interface Reading {
  zone: Zone;
  now: number;
  areNamesVerified?: boolean;
}

export interface Until {
  /** Absent if the value is no time. */
  until?: string;
  reason?: string;
  by?: string;
  /** Why the value is no time. */
  complaint?: string;
}

export const keysAround = (key: string): string[] => [key, reasonKeyOf(key), authorKeyOf(key)];

/** `undefined` if there is no such annotation, or its time has come. */
export function readUntil(object: Annotated, key: string, { zone, now, areNamesVerified }: Reading): Until | undefined {
  const { [key]: value, [reasonKeyOf(key)]: reason } = object.annotations ?? {};
  if (value === undefined) return undefined;
  const details = { reason: reason ? truncate(reason, 200) : undefined, by: authorOf(object, key, areNamesVerified) };
  const end = attempt(() => endAt(value, zone));
  if (end instanceof InputError)
    return { ...details, complaint: `${key}: "${truncate(value, 60)}" is no time. ${end.message}` };
  return now < end ? { ...details, until: formatTime(end) } : undefined;
}

function endAt(text: string, zone: Zone): number {
  return Math.min(floorTo(SECOND, endOf(readTime(text), zone)), LATEST_END);
}
