// Days and ranges of days, as a Calendar and a job's `except` write them. A date is a wall time at midnight.
import { attempt, inField, InputError } from "../../errors.js";
import { calendarSpecSchema, DAYS_LIMIT, RANGE_RULE, type CalendarSpec, type Days } from "../../resource/calendar.js";
import { describeIssues } from "../../resource/parse.js";
import { formatTime } from "../../time.js";
import { readTime } from "../../written-time.js";

/** Both ends are included. */
export interface DateRange {
  first: number;
  last: number;
  name?: string;
}

export function formatDate(date: number): string {
  return formatTime(date).slice(0, "2027-01-01".length);
}

export function readRange(field: string, { date, to = date, name }: Days): DateRange {
  const [first, last] = [inField(`${field}.date`, () => readDate(date)), inField(`${field}.to`, () => readDate(to))];
  if (last < first) throw new InputError(`${field}: ${RANGE_RULE.message}.`);
  return { first, last, name };
}

function readDate(text: string): number {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) throw new InputError(`"${text}" is not a date. Write it as 2027-01-31.`);
  return readTime(text).asUtc;
}

/** Many jobs name one Calendar, which seldom changes. */
const rangesByCalendar = new WeakMap<CalendarSpec, DateRange[] | InputError>();

/** A Calendar's days, or what is wrong with them. */
export function rangesOf(calendar: CalendarSpec): DateRange[] | InputError {
  const ranges =
    rangesByCalendar.get(calendar) ??
    attempt(() => {
      checkCount(calendar);
      return calendar.days.map((days, index) => readRange(`days.${index}`, days));
    });
  rangesByCalendar.set(calendar, ranges);
  return ranges;
}

/** Checks the spec of a Calendar that is read offline. Throws an InputError that names the field. */
export function parseCalendarSpec(input: unknown): CalendarSpec {
  checkCount(input);
  const { data: calendar, error } = calendarSpecSchema.safeParse(input, { reportInput: true });
  if (!calendar) throw new InputError(describeIssues(error, "Calendar"));
  const ranges = rangesOf(calendar);
  if (ranges instanceof InputError) throw ranges;
  return calendar;
}

function checkCount(calendar: unknown): void {
  const { days } = (calendar ?? {}) as { days?: unknown };
  if (Array.isArray(days) && days.length > DAYS_LIMIT) {
    throw new InputError(
      `days: it has ${days.length} entries, and 2,000 is the most. Remove past days, or join days into ranges.`,
    );
  }
}
