// When a native CronJob fires around a change of offset. Kubernetes' cron library steps through the days, then the
// hours, then the minutes, and looks at the date again only when it sees the hour 0. That makes it skip and repeat
// times, lose a day where the change is half an hour, and lose a day or run on a wrong one where there is no midnight.
import { DAY, floorTo, HOUR, MINUTE } from "../time.js";
import type { Expression } from "./expression.js";
import { matchesDay } from "./native.js";
import type { Offsets } from "./zone.js";

export interface Window {
  from: number;
  to: number;
}

/** From a day before the change until the controller is right again, if it would ever be wrong. */
export function pinWindow(native: Expression, change: Offsets, ourNext: (after: number) => number): Window | undefined {
  const [from, until] = [change.at - DAY, change.at + DAY];
  const wrongTimes: number[] = [];
  // What it finds depends on where it starts: at its last tick, or whenever it is woken.
  const starts = Array.from({ length: 27 }, (_, hours) => from + hours * HOUR);
  for (let time = ourNext(change.at - 3 * HOUR); time < change.at + 3 * HOUR; time = ourNext(time)) starts.push(time);
  for (const start of starts) {
    const [theirs, ours] = [controllerNext(native, change, start, until), ourNext(start)];
    if (theirs !== ours && Math.min(theirs, ours) < until) wrongTimes.push(Math.min(theirs, ours));
  }
  if (wrongTimes.length === 0) return undefined;
  return { from, to: Math.max(change.at + Math.abs(change.after - change.before), ...wrongTimes) + MINUTE };
}

/**
 * The first tick later than `after`, or Infinity if there is none up to `until`.
 * Where the clocks go back in the middle of an hour, as on Chatham, it can answer with a time that has passed.
 */
export function controllerNext(
  expression: Expression,
  { before, after: later, at }: Offsets,
  after: number,
  until: number,
): number {
  const wall = (time: number): number => time + (time < at ? before : later);
  const clock = (time: number): Date => new Date(wall(time));
  // As Go resolves a wall time: by the offset that holds when UTC shows that time, corrected once.
  const instant = (wallTime: number): number => {
    const guess = wallTime - (wall(wallTime) - wallTime);
    return wallTime - (wall(guess) - guess);
  };
  const isDay = (date: Date): boolean =>
    matchesDay(expression, date.getUTCMonth() + 1, date.getUTCDate(), date.getUTCDay());

  let time = floorTo(MINUTE, after) + MINUTE;
  let hasStepped = false;
  const step = (unit: number): void => {
    time = (hasStepped || unit === MINUTE ? time : instant(floorTo(unit, wall(time)))) + unit;
    hasStepped = true;
  };
  search: while (time <= until) {
    if (!isDay(clock(time))) {
      const start = hasStepped ? time : instant(floorTo(DAY, wall(time)));
      time = instant(wall(start) + DAY);
      // It goes to the nearest hour 0. From 01:00 on a day with no midnight, that is back, and then past the whole day.
      const hour = clock(time).getUTCHours();
      time += (hour > 12 ? 24 - hour : -hour) * HOUR;
      // Where a whole day is left out, as once on Samoa, the library never gets past it.
      if (time <= start) time = at;
      hasStepped = true;
      continue;
    }
    while (!expression.hours.values.includes(clock(time).getUTCHours())) {
      step(HOUR);
      if (clock(time).getUTCHours() === 0) continue search;
    }
    while (!expression.minutes.values.includes(clock(time).getUTCMinutes())) {
      step(MINUTE);
      if (clock(time).getUTCMinutes() === 0) continue search;
    }
    return time <= until ? time : Infinity;
  }
  return Infinity;
}
