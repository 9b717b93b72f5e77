// When Kubernetes fires a CronJob that cronward did not write, quirks included.
import { attempt, InputError } from "../errors.js";
import { DAY, HOUR, MINUTE, SECOND } from "../time.js";
import { controllerNext } from "./controller.js";
import { parseExpression, type Expression } from "./expression.js";
import type { Zone } from "./zone.js";

/** A CronJob's schedule, as the controller reads it. With neither `expression` nor `interval` it never fires. */
export interface CronJobSchedule {
  /** The zone that old CronJobs name in the schedule. It outranks `timeZone`. */
  inlineZone?: string;
  expression?: Expression;
  /** That of `@every`, in milliseconds. */
  interval?: number;
}

/** Throws an InputError for one that cannot be read. It takes some that the API server would refuse. */
export function readCronJobSchedule(text: string): CronJobSchedule {
  const { inlineZone, schedule } = splitInlineZone(text);
  if (schedule.startsWith("@every ")) return { inlineZone, interval: intervalOf(schedule.slice("@every ".length)) };
  const expression = attempt(() => parseExpression(inPlainSpelling(schedule)));
  if (!(expression instanceof InputError)) return { inlineZone, expression };
  if (expression.message.includes("never fires")) return { inlineZone };
  throw expression;
}

export function splitInlineZone(text: string): { inlineZone?: string; schedule: string } {
  const [, inlineZone, schedule = text] = /^\s*(?:CRON_)?TZ=(\S+)\s+(.*)$/s.exec(text) ?? [];
  return { inlineZone, schedule: schedule.trim() };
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
  return duration.startsWith("-") ? SECOND : Math.max(SECOND, Math.floor(sum / SECOND) * SECOND);
}

/** `@every` counts from the last tick that was fired, or else from the CronJob's creation. */
export function nextInterval(interval: number, anchor: number, after: number): number {
  return anchor + (Math.floor((after - anchor) / interval) + 1) * interval;
}

/** @param ourNext The next time by cronward's own rules, which differ only near a change of offset. */
export function nextTick(
  expression: Expression,
  zone: Zone,
  after: number,
  ourNext: (after: number) => number,
): number {
  const ours = ourNext(after);
  for (const change of zone.changesIn(after - DAY, ours + DAY)) {
    const [from, until] = [Math.max(after, change.at - 2 * DAY), change.at + DAY];
    const tick = controllerNext(expression, change, from, until);
    if (tick < Infinity) return tick;
    if (ours <= until) return nextTick(expression, zone, until, ourNext);
  }
  return ours;
}
