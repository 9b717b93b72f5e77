// What a job's schedule, bounds, exceptions and Calendars say of a time. No history meets a change of the clocks.
import type { CalendarResource, Json } from "../journal.js";
import { dateIn, DAY, isDue } from "../time.js";
import type { Facts } from "./facts.js";
import type { JobRecord } from "./job-record.js";

const FURTHEST_MOVE_DAYS = 31;
const STEPS = { NextDay: DAY, PreviousDay: -DAY };

/** A spec, with the entries of its Calendars in place of their names. */
export interface Rules {
  spec: Json;
  exceptions: Json[];
  lacksCalendar: boolean;
}

/** Each set of rules that may have been in force at some time in the span. */
export function rulesDuring(job: JobRecord, facts: Facts, from: number, to = from): Rules[] {
  // A new job is judged from its creation by the Calendars that the operator finds when it first sees the job.
  const knownBy = Math.max(to, job.statuses.find(({ status }) => status.conditions?.length > 0)?.time ?? to);
  const including = (rules: Rules, entry: Json): Rules[] =>
    (entry.calendar ? calendarsDuring(entry.calendar, facts, from, knownBy) : [[entry]]).map((days) =>
      days ? { ...rules, exceptions: [...rules.exceptions, ...days] } : { ...rules, lacksCalendar: true },
    );
  return job.specsDuring(from, to).flatMap((spec) => {
    let all: Rules[] = [{ spec, exceptions: [], lacksCalendar: false }];
    for (const entry of spec.except ?? []) all = all.flatMap((rules) => including(rules, entry));
    return all;
  });
}

/** The days of each Calendar that a name may have meant, or `undefined` for none. */
function calendarsDuring(name: string, facts: Facts, from: number, to: number): (Json[] | undefined)[] {
  const versionsIn = (resource: CalendarResource) => {
    const edits = facts.calendarEdits.filter((edit) => edit.resource === resource && edit.name === name);
    return [{ time: -Infinity, days: undefined }, ...edits]
      .filter(({ time }, index) => time <= to && (edits[index]?.settledAt ?? Infinity) >= from)
      .map(({ days }) => days);
  };
  return [...new Set(versionsIn("calendars").flatMap((days) => (days ? [days] : versionsIn("sharedCalendars"))))];
}

export function isOccurrence({ spec }: Rules, time: number): boolean {
  return isDue(spec, time) && isInBounds(spec, time);
}

function isInBounds({ notBefore, notAfter, timeZone }: Json, time: number): boolean {
  const compare = (bound: string) =>
    bound.includes("T") ? time - Date.parse(bound) : dateIn(timeZone, time).localeCompare(bound);
  return !(notBefore && compare(notBefore) < 0) && !(notAfter && compare(notAfter) > 0);
}

export function isExcepted({ spec: { timeZone }, exceptions }: Rules, time: number): boolean {
  const day = exceptions.length > 0 && dateIn(timeZone, time);
  return exceptions.some(({ during, date, to = date }) =>
    during ? isDue({ schedule: during, timeZone }, time) : date <= day && day <= to,
  );
}

/** Whether anything may run for this time, be it an occurrence or a moved one. */
export function isAllowed(rules: Rules, time: number): boolean {
  return !rules.lacksCalendar && isInBounds(rules.spec, time) && !isExcepted(rules, time);
}

/** The same time on the nearest day that is not excepted, if the occurrence is to move. */
export function destinationOf(rules: Rules, time: number): number | undefined {
  const step = STEPS[rules.spec.whenExcepted];
  if (!step || !isOccurrence(rules, time) || !isExcepted(rules, time)) return undefined;
  const destination = nearestAllowed(rules, time, step);
  return destination && isInBounds(rules.spec, destination) ? destination : undefined;
}

export function nearestAllowed(rules: Rules, time: number, step: number): number | undefined {
  return daysFrom(time, step).find((other) => !isExcepted(rules, other));
}

function daysFrom(time: number, step: number): number[] {
  return Array.from({ length: FURTHEST_MOVE_DAYS }, (_, index) => time + (index + 1) * step);
}

/** The occurrences that move to this time. */
export function arrivalsAt(rules: Rules, time: number): number[] {
  const step = STEPS[rules.spec.whenExcepted];
  return step ? daysFrom(time, -step).filter((other) => destinationOf(rules, other) === time) : [];
}

/** Whether there would be a run at this time, had these rules always held. */
export function hasRunAt(rules: Rules, time: number): boolean {
  return isAllowed(rules, time) && (isOccurrence(rules, time) || arrivalsAt(rules, time).length > 0);
}
