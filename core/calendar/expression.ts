import { InputError } from "../errors.js";
import { parseDays, type DayFinder, type Days } from "./days.js";
import { HOURS, MINUTES, parseField, type Field } from "./field.js";
import { expandShorthand, SHORTHANDS } from "./shorthands.js";

/** One cron expression, in wall time. */
export interface Expression extends Omit<Days, "finders"> {
  /** The five fields as they were written. */
  fields: string[];
  minutes: Field;
  /** With all 24, it follows real time when the clocks change. */
  hours: Field;
  nextDay: DayFinder;
}

const EXPRESSION_LIMIT = 20;
const BYTE_LIMIT = 1024;

/** Each line of a schedule that is not blank. */
export function linesOf(schedule: string): string[] {
  if (Buffer.byteLength(schedule) > BYTE_LIMIT)
    throw new InputError("it is over 1 KB. Use ranges and steps, or two jobs.");
  const lines = schedule
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 0) throw new InputError('it is empty. Write a cron expression such as "0 3 * * *".');
  if (lines.length > EXPRESSION_LIMIT) {
    throw new InputError(
      `it has ${lines.length} expressions, and ${EXPRESSION_LIMIT} is the most. Combine some, or use two jobs.`,
    );
  }
  return lines;
}

export function parseExpression(text: string): Expression {
  const fields = splitFields(text);
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = fields;
  const [minutes, hours] = [parseField(minute, MINUTES), parseField(hour, HOURS)];
  const { finders, ...days } = parseDays(day, month, weekday);
  if (finders.length === 0) {
    throw new InputError(`"${text}" never fires: month ${month} has no day ${day}. Choose a date that exists.`);
  }
  return { fields, minutes, hours, ...days, nextDay: (from) => Math.min(...finders.map((find) => find(from))) };
}

export function splitFields(text: string): string[] {
  if (/^(CRON_)?TZ=/i.test(text)) throw new InputError("a zone does not go in the schedule. Put it in timeZone.");
  const fields = (expandShorthand(text) ?? text).split(/\s+/);
  if (fields.length === 5) return fields;
  if (fields.length === 1 || text.startsWith("@")) {
    throw new InputError(`"${text}" is not a schedule. Use five cron fields or ${Object.keys(SHORTHANDS).join(", ")}.`);
  }
  const seconds = fields.length === 6 ? " Seconds are not supported." : "";
  throw new InputError(
    `"${text}" has ${fields.length} fields.${seconds} Write five: minute, hour, day of the month, month, weekday.`,
  );
}
