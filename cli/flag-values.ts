// Parsers for the values of flags. Like options.ts, this imports no library but commander.
import { InvalidArgumentError } from "commander";
import type { Bound } from "../core/archive/range.js";
import { attempt, InputError } from "../core/errors.js";
import { DAY, HOUR, MINUTE, SECOND } from "../core/time.js";
import { readTime, type WrittenTime } from "../core/written-time.js";

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number, such as 0 or 60.");
  return Number(text);
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

export function writtenTime(text: string): WrittenTime {
  const time = attempt(() => readTime(text));
  if (time instanceof InputError) throw new InvalidArgumentError(time.message);
  return time;
}

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** In milliseconds. */
export function duration(text: string): number {
  if (/^\d+$/.test(text)) throw new InvalidArgumentError(`Give a unit, such as ${text}m or ${text}h.`);
  const isWellFormed = /^(\d{1,6}(\.\d+)?[smhdw]){1,5}$/i.test(text);
  const parts = isWellFormed ? [...text.toLowerCase().matchAll(/([\d.]+)(.)/g)] : [];
  const total = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0), 0);
  if (total < SECOND) throw new InvalidArgumentError("Give a duration, such as 90s, 30m, 2h, 1h30m or 7d.");
  return total;
}

/** A time, or a duration that counts back from now. */
export function pastTime(text: string): Bound {
  if (/^\s*\d{4}-/.test(text)) return writtenTime(text);
  if (/^\d{1,6}$/.test(text)) throw new InvalidArgumentError(`Give a unit, such as ${text}d or ${text}h.`);
  if (/^[\d.]+M$/.test(text))
    throw new InvalidArgumentError("M may mean months. Give days, such as 90d, or m for minutes.");
  if (/^\d[\d.smhdw]*[smhdw]$/i.test(text)) return { form: "ago", duration: duration(text) };
  throw new InvalidArgumentError(
    "Give a date, a time or a duration, such as 2027-01-31, 2027-01-31T08:00, 90d or 12h.",
  );
}

export function jsonValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as '{"day": "monday"}'.`);
  }
}
