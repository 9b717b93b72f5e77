// When Kubernetes fires a CronJob that cronward did not write, quirks included.
import { LRUCache } from "lru-cache";
import { InputError } from "../errors.js";
import { DAY, floorTo, HOUR, MINUTE, SECOND } from "../time.js";
import type { Timing } from "./calendar.js";
import { controllerNext } from "./controller.js";
import { parseDays } from "./days.js";
import { parseExpression, splitFields, type Expression } from "./expression.js";
import type { Zone } from "./zone.js";

/** A CronJob's schedule, as the controller reads it. With neither `expression` nor `interval` it never fires. */
export interface CronJobSchedule {
  /** The zone that old CronJobs name in the schedule. It outranks `timeZone`. */
  inlineZone?: string;
  expression?: Expression;
  /** That of `@every`, in milliseconds. */
  interval?: number;
}

/** It is asked for at each tick of a long pause. */
const recentlyRead = new LRUCache<string, CronJobSchedule>({ max: 1000, memoMethod: parseSchedule });

/** Throws an InputError for one that cannot be read. It takes some that the API server would refuse. */
export function readCronJobSchedule(text: string): CronJobSchedule {
  return recentlyRead.memo(text);
}

function parseSchedule(text: string): CronJobSchedule {
  const { inlineZone, schedule } = splitInlineZone(text);
  if (schedule.startsWith("@every ")) return { inlineZone, interval: intervalOf(schedule.slice("@every ".length)) };
  const plain = inPlainSpelling(schedule);
  const fields = splitFields(plain);
  const [, , day = "", month = "", weekday = ""] = fields;
  if (parseDays(day, month, weekday).finders.length > 0) return { inlineZone, expression: parseExpression(plain) };
  // Kubernetes takes a date that never comes, but only at a time of day that exists.
  parseTimeOfDay(fields);
  return { inlineZone };
}

/** Without a zone it runs in that of the controller manager, which no API tells. Nearly always that is UTC. */
export function timingOfCronJob(
  { schedule, timeZone = "UTC" }: { schedule: string; timeZone?: string },
  anchor?: string,
): Timing {
  return { schedule, timeZone, observed: { anchor } };
}

export function splitInlineZone(text: string): { inlineZone?: string; schedule: string } {
  const [, inlineZone, schedule = text] = /^\s*(?:CRON_)?TZ=(\S+)\s+(.*)$/s.exec(text) ?? [];
  return { inlineZone, schedule: schedule.trim() };
}

/** Why the API server would refuse a schedule that `readCronJobSchedule` can read. A zone in it is not judged. */
export function refusalOfSchedule(text: string): string | undefined {
  const { inlineZone, schedule } = splitInlineZone(text);
  if (!/\s/.test(schedule) || schedule.startsWith("@")) {
    if (!inlineZone && text !== schedule) return `there is white space around "${schedule}"`;
    const isKnown = /^@(every .*|[a-z]+)$/.test(schedule);
    return isKnown ? undefined : `Kubernetes does not know the name "${schedule}"`;
  }
  const count = schedule.split(/\s+/).length;
  if (count !== 5) return `it has ${count} fields`;
  const fields = splitFields(inPlainSpelling(schedule));
  const [, , day = "", month = "", weekday = ""] = fields;
  const { days, months, weekdays, isPlain } = parseDays(day, month, weekday);
  if (!isPlain || /L/i.test(day) || weekday.startsWith("+")) return "Kubernetes knows no L, W, # or +";
  const { minutes, hours } = parseTimeOfDay(fields);
  const foreign = fields[[minutes, hours, days, months, weekdays].findIndex(({ isNative }) => !isNative)];
  return foreign && `in "${foreign}", a range must go upwards, and Sunday is only 0`;
}

function parseTimeOfDay([minute, hour]: string[]): Expression {
  return parseExpression(`${minute} ${hour} * * *`);
}

/** Kubernetes overlooks a stray comma, a plus sign and whatever follows `*-`, and takes a step of any size. */
function inPlainSpelling(schedule: string): string {
  return schedule
    .replace(/(?<=^|[\s,]),+|,+(?=\s|$)/g, "")
    .replace(/(?<=[*?])-[^\s,/]*/g, "")
    .replace(/\+(?=\d)/g, "")
    .replace(/\/0*[1-9]\d{4,}/g, "/9999");
}

const UNITS: Record<string, number> = { h: HOUR, m: MINUTE, s: SECOND, ms: 1, us: 1e-3, µs: 1e-3, μs: 1e-3, ns: 1e-6 };
const AMOUNT = /(\d+\.?\d*|\.\d+)(h|ms|m|s|us|µs|μs|ns)/g;

/** A duration as Go writes it. The controller drops fractions of a second, and takes one second at least. */
function intervalOf(duration: string): number {
  const amounts = duration.replace(/^[+-]/, "");
  if (amounts !== "0" && (!amounts || amounts.replace(AMOUNT, "")))
    throw new InputError(`"${duration}" is not a duration. Write one such as 90m or 1h30m.`);
  const sum = [...amounts.matchAll(AMOUNT)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * UNITS[unit]!,
    0,
  );
  // In floating point, 2.3h falls just short of its last second.
  return duration.startsWith("-") ? SECOND : Math.max(SECOND, floorTo(SECOND, sum + UNITS.us!));
}

/** `@every` counts from the last tick that was fired, or else from the CronJob's creation. */
export function nextInterval(interval: number, anchor: number, after: number): number {
  return anchor + (Math.floor((after - anchor) / interval) + 1) * interval;
}

const LONGEST_SEARCH = 40 * DAY;

/** @param ourNext The next time by cronward's own rules, which differ only near a change of offset. */
export function nextTick(
  expression: Expression,
  zone: Zone,
  after: number,
  ourNext: (after: number) => number,
): number {
  const ours = ourNext(after);
  for (const change of zone.changesIn(after - DAY, ours + DAY)) {
    // A search that passes a change of half an hour stays that much off, however many days it goes on.
    const [following] = zone.changesIn(change.at, change.at + LONGEST_SEARCH);
    const until = Math.max(change.at + DAY, (following?.at ?? change.at + LONGEST_SEARCH) - 2 * DAY);
    const tick = controllerNext(expression, change, Math.max(after, change.at - 2 * DAY), until);
    if (tick <= after) return nextTick(expression, zone, after + MINUTE, ourNext);
    if (tick < Infinity) return tick;
    if (ours <= until) return nextTick(expression, zone, until, ourNext);
  }
  return ours;
}
