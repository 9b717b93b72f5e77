import { CronExpressionParser } from "cron-parser";
import { LRUCache } from "lru-cache";
import type { Field } from "./field.js";

/** Finds the first day of a schedule on or after a day. Both are wall times at midnight. */
export type DayFinder = (from: number) => number;

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** One finder for each way in which a day can match; none if the date never comes. */
export function dayFinders(days: Field, months: Field, weekdays: Field): DayFinder[] {
  const finders: DayFinder[] = [];
  const inMonths = months.values.join();
  if (weekdays.star || !days.star) {
    const longest = Math.max(...months.values.map((month) => LONGEST_MONTHS[month - 1] ?? 0));
    const possible = days.values.filter((day) => day <= longest);
    if (possible.length > 0) finders.push(finder(`0 0 ${days.star ? "*" : possible.join()} ${inMonths} *`));
  }
  if (!weekdays.star) finders.push(finder(`0 0 * ${inMonths} ${weekdays.values.join()}`));
  return finders;
}

// Most jobs ask the same few questions, and cron-parser is slow to answer.
const answers = new LRUCache<string, number>({ max: 10_000 });

/** cron-parser searches in UTC, where no change of offset can mislead it. */
function finder(expression: string): DayFinder {
  return (from) => {
    const question = `${from} ${expression}`;
    const day =
      answers.get(question) ??
      CronExpressionParser.parse(expression, { currentDate: from - 1, tz: "UTC" })
        .next()
        .getTime();
    answers.set(question, day);
    return day;
  };
}
