import { InputError } from "../errors.js";

import { dayFinders, type DayFinder } from "./days.js";
import { DAYS, HOURS, MINUTES, MONTHS, parseField, WEEKDAYS } from "./field.js";
import { expandShorthand, SHORTHANDS } from "./shorthands.js";

/** One cron expression, in wall time. */
export interface Expression {
  /** As a CronJob takes it. */
  native: string;
  minutes: number[];
  /** With all 24, it follows real time when the clocks change. */
  hours: number[];
  nextDay: DayFinder;
}

export function parseExpression(text: string): Expression {
  const fields = splitFields(text);
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = fields;
  const minutes = parseField(minute, MINUTES).values;
  const hours = parseField(hour, HOURS).values;
  const finders = dayFinders(parseField(day, DAYS), parseField(month, MONTHS), parseField(weekday, WEEKDAYS));
  if (finders.length === 0) {
    throw new InputError(`"${text}" never fires: month ${month} has no day ${day}. Choose a date that exists.`);
  }
  return {
    native: fields.join(" "),
    minutes,
    hours,
    nextDay: (from) => Math.min(...finders.map((find) => find(from))),
  };
}

function splitFields(text: string): string[] {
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
