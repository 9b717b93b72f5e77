// The days of a recurrence rule (RFC 5545, 3.3.10). ical.js parses the rule, but its iterator is not used: it moves
// the 29th of February to March, misreads BYDAY=20MO, and never returns from a daily rule that no day matches.
import { z } from "zod";
import { InputError } from "../../errors.js";
import { DAY } from "../../time.js";

const WEEKDAYS = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];
const WEEK = 7 * DAY;

/** jCal has a list only where there are several values. */
const setOf = <T>(item: z.ZodType<T>): z.ZodType<Set<T> | undefined> =>
  z
    .preprocess((value) => [value].flat(), z.array(item))
    .transform((items) => new Set(items))
    .optional();
const position = z.int().refine((value) => value !== 0);
const midnight = z.literal(0).optional();

const ruleSchema = z.strictObject({
  freq: z.enum(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
  interval: z.int().max(9999).default(1),
  count: z.int().min(1).optional(),
  until: z.string().optional(),
  /** The day on which a week starts. Sunday is 1. */
  wkst: z.int().default(2),
  bymonth: setOf(z.int()),
  bymonthday: setOf(position),
  byyearday: setOf(position),
  byday: setOf(z.string().transform((day) => day.replace("+", ""))),
  bysetpos: setOf(position),
  byhour: midnight,
  byminute: midnight,
  bysecond: midnight,
  rscale: z.literal("GREGORIAN").optional(),
  // What a final semicolon leaves.
  "": z.undefined().optional(),
});

export type Rule = z.infer<typeof ruleSchema>;

export function checkAtMostDaily(written: unknown): void {
  const { freq } = written as { freq?: string };
  if (freq === "SECONDLY" || freq === "MINUTELY" || freq === "HOURLY")
    throw new InputError(`FREQ=${freq} repeats within a day, and a Calendar holds whole days. Remove the event.`);
}

export function readRule(written: unknown): Rule {
  const { data: rule, error } = ruleSchema.safeParse(written);
  if (!rule) {
    const parts = error.issues.flatMap((issue) => (issue.code === "unrecognized_keys" ? issue.keys : issue.path[0]));
    const part = String(parts[0]).toUpperCase();
    throw new InputError(`its ${part} is missing, wrong or not supported. Mend it, or list the days in RDATE.`);
  }
  const { freq, bymonthday, bymonth, byday, byyearday } = rule;
  if (freq === "YEARLY" && bymonthday && !(bymonth ?? byday ?? byyearday))
    throw new InputError("programs differ on whether a yearly BYMONTHDAY means one month or all. Add BYMONTH.");
  if ((freq === "DAILY" || freq === "WEEKLY") && [...(byday ?? [])].some((day) => !WEEKDAYS.includes(day)))
    throw new InputError("a number in BYDAY needs FREQ=MONTHLY or FREQ=YEARLY.");
  return rule;
}

/** From its first day to the day after its last. */
export interface Span {
  start: number;
  end: number;
}

/**
 * The days that a rule picks for an event that begins on `first`, in order, whatever its COUNT and UNTIL.
 * `onSearch` is told how many days are looked at, and may throw.
 */
export function* daysOfRule(
  rule: Rule,
  first: number,
  within: Span,
  onSearch: (days: number) => void,
): Generator<number> {
  const filled = withDefaults(rule, new Date(first));
  for (let index = 0; ; index += rule.interval) {
    const period = periodOf(rule, first, index);
    if (period.start >= within.end) return;
    const isWanted = period.end > within.start;
    onSearch(isWanted ? (period.end - period.start) / DAY : 1);
    if (isWanted) yield* daysOfPeriod(filled, period).filter((day) => day >= within.start && day < within.end);
  }
}

/** What a rule leaves open is as on the event's first day. */
function withDefaults(rule: Rule, first: Date): Rule {
  if (rule.freq === "DAILY" || (rule.byday ?? rule.bymonthday ?? rule.byyearday)) return rule;
  if (rule.freq === "WEEKLY") return { ...rule, byday: new Set([weekdayOf(first)]) };
  const bymonth = rule.bymonth ?? (rule.freq === "YEARLY" ? new Set([first.getUTCMonth() + 1]) : undefined);
  return { ...rule, bymonth, bymonthday: new Set([first.getUTCDate()]) };
}

/** The day, week, month or year that comes `index` after the one with `day` in it. */
function periodOf({ freq, wkst }: Pick<Rule, "freq" | "wkst">, day: number, index = 0): Span {
  const date = new Date(day);
  const startOf = (index: number): number => {
    switch (freq) {
      case "DAILY":
        return day + index * DAY;
      case "WEEKLY":
        return day - ((date.getUTCDay() + 8 - wkst) % 7) * DAY + index * WEEK;
      case "MONTHLY":
        return new Date(day).setUTCMonth(date.getUTCMonth() + index, 1);
      case "YEARLY":
        return new Date(day).setUTCFullYear(date.getUTCFullYear() + index, 0, 1);
    }
  };
  return { start: startOf(index), end: startOf(index + 1) };
}

function daysOfPeriod(rule: Rule, { start, end }: Span): number[] {
  const days: number[] = [];
  for (let day = start; day < end; day += DAY) if (matches(rule, day)) days.push(day);
  const { bysetpos } = rule;
  return bysetpos ? days.filter((_, index) => bysetpos.has(index + 1) || bysetpos.has(index - days.length)) : days;
}

function matches({ freq, wkst, bymonth, bymonthday, byyearday, byday }: Rule, day: number): boolean {
  const date = new Date(day);
  /** Which day or week of its month or year it is, counted from the start and from the end. */
  const placesIn = (freq: Rule["freq"], unit: number): number[] => {
    const { start, end } = periodOf({ freq, wkst }, day);
    return [Math.floor((day - start) / unit) + 1, -Math.ceil((end - day) / unit)];
  };
  if (bymonth && !bymonth.has(date.getUTCMonth() + 1)) return false;
  if (bymonthday && !placesIn("MONTHLY", DAY).some((place) => bymonthday.has(place))) return false;
  if (byyearday && !placesIn("YEARLY", DAY).some((place) => byyearday.has(place))) return false;
  if (!byday || byday.has(weekdayOf(date))) return true;
  return placesIn(bymonth ? "MONTHLY" : freq, WEEK).some((place) => byday.has(`${place}${weekdayOf(date)}`));
}

const weekdayOf = (date: Date): string => WEEKDAYS[date.getUTCDay()] ?? "";
