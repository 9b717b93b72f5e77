// The three fields that choose the days.
import { CronExpressionParser } from "cron-parser";
import { LRUCache } from "lru-cache";
import { InputError } from "../errors.js";
import { DAY } from "../time.js";
import { DAYS, MONTHS, parseField, parseValue, WEEKDAYS, type Field, type FieldKind } from "./field.js";

/** Finds the first day of a schedule on or after a day. Both are wall times at midnight. */
export type DayFinder = (from: number) => number;

export interface Days {
  days: Field;
  months: Field;
  weekdays: Field;
  /** The three fields say it all, by Kubernetes' rule: there is no L, W, # or +. */
  isPlain: boolean;
  /** One for each way in which a day can match; none if the date never comes. */
  finders: DayFinder[];
}

export const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const SPECIAL_DAY = /^(LW?|\d+W)$/i;
const SPECIAL_WEEKDAY = /^(\w+)(L|#\d+)$/i;

export function parseDays(dayText: string, monthText: string, weekdayText: string): Days {
  const months = parseField(monthText, MONTHS);
  const [days, specialDays] = splitTerms(withFixedLastDay(dayText, months), SPECIAL_DAY, DAYS);
  const [weekdays, specialWeekdays] = splitTerms(weekdayText.replace(/^\+/, ""), SPECIAL_WEEKDAY, WEEKDAYS);
  const hasSpecials = specialDays.length + specialWeekdays.length > 0;
  const needsBoth = weekdayText.startsWith("+") && !days.star && !weekdays.star;
  if (needsBoth && hasSpecials) throw new InputError("+ does not go with L, W or #. Remove one of them.");

  const byDay = [...onDays(days, months), ...specialDays.flatMap((term) => onSpecialDay(term, months))];
  const byWeekday = [
    ...onWeekdays(weekdays, months),
    ...specialWeekdays.map((term) => finder(`* ${months.values.join()} ${normalizeSpecialWeekday(term)}`)),
  ];
  const finders = needsBoth
    ? byDay.map((find) => alsoOn(weekdays, find))
    : [...(weekdays.star || !days.star ? byDay : []), ...(weekdays.star ? [] : byWeekday)];
  return {
    days: { ...days, isNative: days.isNative && !/L/i.test(dayText) },
    months,
    weekdays: { ...weekdays, isNative: weekdays.isNative && !weekdayText.startsWith("+") },
    isPlain: !hasSpecials && !needsBoth,
    finders,
  };
}

function splitTerms(text: string, special: RegExp, kind: FieldKind): [Field, string[]] {
  const terms = text.split(",");
  const plain = terms.filter((term) => !special.test(term));
  const field = plain.length > 0 ? parseField(plain.join(), kind) : { values: [], star: false, isNative: false };
  return [field, terms.filter((term) => special.test(term)).map((term) => term.toUpperCase())];
}

/** In months of one length, the last day is a number, and the job need not be pinned. */
function withFixedLastDay(dayText: string, months: Field): string {
  const [length, other] = new Set(months.values.map((month) => LONGEST_MONTHS[month - 1]));
  return other || length === 29 ? dayText : dayText.replace(/(?<=^|,)L(?=,|$)/gi, String(length));
}

function onDays({ values: days }: Field, months: Field): DayFinder[] {
  const longest = Math.max(...months.values.map((month) => LONGEST_MONTHS[month - 1] ?? 0));
  return days.some((day) => day <= longest) ? [scanner(months, (date) => days.includes(date.getUTCDate()))] : [];
}

function onWeekdays({ values: weekdays }: Field, months: Field): DayFinder[] {
  return weekdays.length > 0 ? [scanner(months, (date) => weekdays.includes(date.getUTCDay()))] : [];
}

/** For plain fields, trying each day is much faster than asking cron-parser. */
function scanner({ values: months }: Field, matches: (date: Date) => boolean): DayFinder {
  return (from) => {
    const date = new Date(from);
    while (!months.includes(date.getUTCMonth() + 1) || !matches(date)) date.setTime(date.getTime() + DAY);
    return date.getTime();
  };
}

function onSpecialDay(term: string, months: Field): DayFinder[] {
  const day = term.replace("W", "");
  const finders = day === "L" ? [finder(`L ${months.values.join()} *`)] : onDays(parseField(day, DAYS), months);
  return term.endsWith("W") ? finders.map(onNearestWeekday) : finders;
}

function normalizeSpecialWeekday(term: string): string {
  const [, weekday = "", which = ""] = SPECIAL_WEEKDAY.exec(term) ?? [];
  if (!/^(L|#[1-5])$/.test(which)) throw new InputError(`"${term}" never comes. Use #1 to #5, or L for the last.`);
  return `${parseValue(weekday, WEEKDAYS) % 7}${which}`;
}

function onNearestWeekday(find: DayFinder): DayFinder {
  return (from) => {
    let day = find(from - 2 * DAY);
    while (nearestWeekday(day) < from) day = find(day + DAY);
    return nearestWeekday(day);
  };
}

/** Monday to Friday, within the same month. */
function nearestWeekday(day: number): number {
  const date = new Date(day);
  if (date.getUTCDay() === 6) return day + (date.getUTCDate() === 1 ? 2 : -1) * DAY;
  if (date.getUTCDay() === 0) return day + (new Date(day + DAY).getUTCDate() === 1 ? -2 : 1) * DAY;
  return day;
}

function alsoOn(weekdays: Field, find: DayFinder): DayFinder {
  return (from) => {
    let day = find(from);
    while (!weekdays.values.includes(new Date(day).getUTCDay())) day = find(day + DAY);
    return day;
  };
}

// Most jobs ask the same few questions, and cron-parser is slow to answer.
const answers = new LRUCache<string, number>({ max: 10_000 });

/** cron-parser searches in UTC, where no change of offset can mislead it. */
function finder(dayFields: string): DayFinder {
  return (from) => {
    const question = `${from} ${dayFields}`;
    const day =
      answers.get(question) ??
      CronExpressionParser.parse(`0 0 ${dayFields}`, { currentDate: from - 1, tz: "UTC" })
        .next()
        .getTime();
    answers.set(question, day);
    return day;
  };
}
