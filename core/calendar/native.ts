// The one expression, if there is one, that gives Kubernetes the same wall times as ours.
import { LONGEST_MONTHS } from "./days.js";
import { parseExpression, type Expression } from "./expression.js";
import { ascending, listed, type Field } from "./field.js";

export function nativeExpression(expressions: Expression[]): Expression | undefined {
  if (!expressions.every(({ isPlain }) => isPlain)) return undefined;
  const [only, other] = expressions;
  if (only && !other) return respell(only);
  return unionsOf(expressions).find((union) => isSameAs(union, expressions));
}

function respell(expression: Expression): Expression {
  const { minutes, hours, days, months, weekdays, fields } = expression;
  const parsed = [minutes, hours, days, months, weekdays];
  if (parsed.every(({ isNative }) => isNative)) return expression;
  return parseExpression(parsed.map((field, index) => (field.isNative ? fields[index] : listed(field))).join(" "));
}

/** If one expression will do, it has each field's values together, or else runs on every day. */
function unionsOf(expressions: Expression[]): Expression[] {
  const union = (fields: Field[]): string =>
    fields.every(({ star }) => star) ? "*" : ascending(fields.flatMap(({ values }) => values)).join();
  const all = (key: "minutes" | "hours" | "months"): string => union(expressions.map((expression) => expression[key]));
  const chosen = (key: "days" | "weekdays"): string =>
    union(expressions.map((expression) => expression[key]).filter(({ star }) => !star));
  return [
    ["*", "*"],
    [chosen("days"), chosen("weekdays")],
  ].map(([days, weekdays]) => parseExpression([all("minutes"), all("hours"), days, all("months"), weekdays].join(" ")));
}

/** Every date falls on every weekday in some year, so this tries each kind of day that there is. */
function isSameAs(union: Expression, expressions: Expression[]): boolean {
  const timesPerDay = union.hours.values.length * union.minutes.values.length;
  const timesOf = new Map<string, number>();
  for (const [index, length] of LONGEST_MONTHS.entries()) {
    for (let day = 1; day <= length; day++) {
      for (let weekday = 0; weekday < 7; weekday++) {
        const matches = expressions.map((expression) => matchesDay(expression, index + 1, day, weekday));
        const times = timesOf.get(matches.join()) ?? countTimes(expressions.filter((_, index) => matches[index]));
        timesOf.set(matches.join(), times);
        if (times !== (matchesDay(union, index + 1, day, weekday) ? timesPerDay : 0)) return false;
      }
    }
  }
  return true;
}

function countTimes(expressions: Expression[]): number {
  const times = expressions.flatMap(({ hours, minutes }) =>
    hours.values.flatMap((hour) => minutes.values.map((minute) => hour * 60 + minute)),
  );
  return new Set(times).size;
}

export function matchesDay(
  { months, days, weekdays }: Expression,
  month: number,
  day: number,
  weekday: number,
): boolean {
  const [byDay, byWeekday] = [days.values.includes(day), weekdays.values.includes(weekday)];
  return months.values.includes(month) && (days.star || weekdays.star ? byDay && byWeekday : byDay || byWeekday);
}
