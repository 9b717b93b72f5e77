// A schedule in words, and what about it may surprise.
import cronstrue from "cronstrue";
import { DAY, floorTo, formatTime, HOUR, MINUTE } from "../time.js";
import type { Calendar } from "./calendar.js";
import type { Expression } from "./expression.js";
import { describeStep, unevenStepsIn, withStepsListed } from "./steps.js";

export function inWords({ expressions }: Calendar): string {
  return expressions.map(describeExpression).join("; ") || "Only when triggered";
}

function describeExpression({ fields, days, weekdays }: Expression): string {
  const needsBoth = fields[4]?.startsWith("+") || days.star || weekdays.star;
  const text = withStepsListed(fields).join(" ").replace("+", "").toUpperCase();
  const words = cronstrue.toString(text, {
    use24HourTimeFormat: true,
    logicalAndDayFields: needsBoth,
    throwExceptionOnParseError: false,
  });
  return words.startsWith("An error") ? text : words;
}

export function trapsOf(calendar: Calendar, after: number): string[] {
  return [...new Set([...calendar.expressions.flatMap(trapsIn), ...trapsAtChanges(calendar, after)])];
}

function trapsIn({ fields, days, weekdays }: Expression): string[] {
  const [, , day = "", , weekday = ""] = fields;
  const plusHint = /#|L|\dW/i.test(day + weekday) ? "" : " To ask for both, put + before the weekday.";
  const hasBothDays = !days.star && !weekdays.star && !weekday.startsWith("+");
  return [
    ...(hasBothDays ? [`Both day fields are set, so it runs when either matches.${plusHint}`] : []),
    ...unevenStepsIn(fields).map(describeStep),
  ];
}

function trapsAtChanges({ zone, expressions }: Calendar, after: number): string[] {
  return zone.changesIn(after, after + 366 * DAY).flatMap(({ before, after, at }) => {
    const [from, to] = [at + Math.min(before, after), at + Math.max(before, after)];
    const [wallTime] = expressions
      .filter(({ hours }) => hours.values.length < 24)
      .flatMap((expression) => wallTimesOn(expression, floorTo(DAY, from)))
      .filter((time) => from <= time && time < to);
    if (wallTime === undefined) return [];
    const [date, time] = [formatTime(wallTime).slice(0, 10), formatTime(wallTime).slice(11, 16)];
    return after > before
      ? `On ${date} the clocks skip ${time}. It runs once, within the hour after the change.`
      : `On ${date} the clocks show ${time} twice. It runs once, the first time.`;
  });
}

function wallTimesOn({ hours, minutes, nextDay }: Expression, day: number): number[] {
  return nextDay(day) === day
    ? hours.values.flatMap((hour) => minutes.values.map((minute) => day + hour * HOUR + minute * MINUTE))
    : [];
}
