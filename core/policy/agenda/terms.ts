// A job's exceptions and bounds, read from its spec and its Calendars.
import { linesOf, parseExpression } from "../../calendar/expression.js";
import type { Zone } from "../../calendar/zone.js";
import { inField, InputError } from "../../errors.js";
import type { AgendaNote } from "../../resource/agenda.js";
import type { FindCalendar } from "../../resource/calendar.js";
import type { Spec } from "../../resource/spec.js";
import { floorTo, SECOND } from "../../time.js";
import { endOf, instantOf, readTime } from "../../written-time.js";
import { formatDate, rangesOf, readRange, type DateRange } from "./dates.js";
import { Minutes } from "./minutes.js";

export type AgendaFields = Pick<Spec, "except" | "whenExcepted" | "notBefore" | "notAfter">;

/** The days of one entry of `except`. */
export interface ExceptedDays {
  ranges: DateRange[];
  calendar?: string;
}

export interface During {
  text: string;
  minutes: Minutes[];
  name?: string;
}

export interface Terms {
  days: ExceptedDays[];
  during: During[];
  whenExcepted?: AgendaNote["whenExcepted"];
  /** Both are included, and infinite if they are not set. */
  notBefore: number;
  notAfter: number;
  /** Later than `after`, nobody can tell which days are excepted. */
  unknown?: { after: number; message: string };
  /** For terms that came from a note, which has no names: the entries from which to take them. */
  named?: Pick<Terms, "days" | "during">;
}

export const NO_TERMS: Terms = { days: [], during: [], notBefore: -Infinity, notAfter: Infinity };

/** Throws an InputError that names the field at fault. A Calendar that is missing or invalid is no fault of the spec. */
export function readTerms(fields: AgendaFields, zone: Zone, findCalendar: FindCalendar): Terms {
  const { except = [], whenExcepted } = fields;
  const terms: Terms = { days: [], during: [], ...readBounds(fields, zone) };
  if (whenExcepted !== "Skip" && except.length > 0) terms.whenExcepted = whenExcepted;
  for (const [index, { calendar, during, date, ...range }] of except.entries()) {
    const field = `except.${index}`;
    if (during !== undefined)
      terms.during.push({ ...inField(`${field}.during`, () => readDuring(during)), name: range.name });
    if (date !== undefined) terms.days.push({ ranges: [readRange(field, { date, ...range })] });
    if (calendar === undefined) continue;
    const ranges = rangesNamed(calendar, findCalendar);
    if (typeof ranges === "string") terms.unknown ??= { after: -Infinity, message: `${field}.calendar: ${ranges}` };
    else terms.days.push({ ranges, calendar });
  }
  return terms;
}

export function readDuring(text: string): During {
  const lines = linesOf(text);
  return { text: lines.join("\n"), minutes: lines.map((line) => new Minutes(parseExpression(line))) };
}

/** A Calendar's days, or why there are none. */
function rangesNamed(name: string, findCalendar: FindCalendar): DateRange[] | string {
  const calendar = findCalendar(name);
  if (!calendar) return `there is no Calendar "${name}". Create it, or remove the entry.`;
  const ranges = rangesOf(calendar);
  return ranges instanceof InputError ? `the Calendar "${name}" is invalid: ${ranges.message}` : ranges;
}

function readBounds({ notBefore, notAfter }: AgendaFields, zone: Zone): Pick<Terms, "notBefore" | "notAfter"> {
  const start = notBefore === undefined ? undefined : inField("notBefore", () => readTime(notBefore));
  const end = notAfter === undefined ? undefined : inField("notAfter", () => readTime(notAfter));
  const first = start ? floorTo(SECOND, instantOf(start, zone)) : -Infinity;
  const last = end ? floorTo(SECOND, endOf(end, zone) - (end.form === "date" ? 1 : 0)) : Infinity;
  if (last < first) throw new InputError(`notAfter: ${notAfter} is before notBefore, ${notBefore}. Swap them.`);
  return { notBefore: first, notAfter: last };
}

/** The entry that excepts a whole day, in words that follow "It falls". */
export function describeDate({ days, named }: Terms, date: number): string | undefined {
  const hasDate = ({ first, last }: DateRange): boolean => first <= date && date <= last;
  if (!days.some(({ ranges }) => ranges.some(hasDate))) return undefined;
  const { ranges, calendar } = [...(named?.days ?? []), ...days].find(({ ranges }) => ranges.some(hasDate))!;
  const { name } = ranges.find(hasDate)!;
  const day = name ? `${formatDate(date)} (${name})` : formatDate(date);
  return calendar ? `on ${day}, a day of the Calendar ${calendar}` : `on ${day}, which is excepted`;
}

export function describeDuring({ named }: Terms, during: During): string {
  const { text, name } = named?.during.find(({ text }) => text === during.text) ?? during;
  return `during "${text.replaceAll("\n", '", "')}"${name ? ` (${name})` : ""}, which is excepted`;
}
