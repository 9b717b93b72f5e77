// One day in a job's zone: which of its minutes are scheduled, which are excepted, and where those move.
// Nothing here depends on what has happened before.
import { LRUCache } from "lru-cache";
import { instantsOf, type Calendar } from "../../calendar/calendar.js";
import type { Series } from "../../calendar/series.js";
import type { Offsets } from "../../calendar/zone.js";
import { DAY, floorTo, HOUR } from "../../time.js";
import { Minutes } from "./minutes.js";
import { describeDate, describeDuring, type Terms } from "./terms.js";

export const MOVE_LIMIT_DAYS = 31;

/** The same local time on the nearest allowed day. */
export interface Landing {
  day: Day;
  time: number;
}

/** The days of one agenda. */
export class Days {
  readonly schedule: Minutes[];
  private readonly known = new LRUCache<number, Day>({ max: 3 * MOVE_LIMIT_DAYS });

  constructor(
    readonly calendar: Calendar,
    readonly terms: Terms,
  ) {
    this.schedule = calendar.expressions.map((expression) => new Minutes(expression));
  }

  on(date: number): Day {
    const known = this.known.get(date);
    if (known) return known;
    const day = new Day(this, date);
    this.known.set(date, day);
    return day;
  }

  at(time: number): Day {
    let day = this.on(floorTo(DAY, time));
    while (time < day.start) day = this.on(day.date - DAY);
    while (time >= day.end) day = this.on(day.date + DAY);
    return day;
  }

  isInBounds(time: number): boolean {
    return this.terms.notBefore <= time && time <= this.terms.notAfter;
  }

  /** The schedule's own times within the bounds, later than `after` and up to `until`. */
  scheduled(after: number, until: number): Series {
    return this.calendar.series(Math.max(after, this.terms.notBefore - 1), Math.min(until, this.terms.notAfter));
  }

  nextScheduled(after: number): number {
    const time = this.calendar.next(Math.max(after, this.terms.notBefore - 1));
    return time <= this.terms.notAfter ? time : Infinity;
  }

  /** Finds where times of `day` land, going forward (1) or back (-1), at most 31 days from the date `origin`. */
  landingsFrom(day: Day, direction: number, origin = day.date): (clock: number) => Landing | undefined {
    const open: Day[] = [];
    for (
      let date = day.date + direction * DAY;
      Math.abs(date - origin) <= MOVE_LIMIT_DAYS * DAY;
      date += direction * DAY
    ) {
      const other = this.on(date);
      if (!other.wholeException) open.push(other);
      if (other.takesEveryMove) break;
    }
    return (clock) => {
      for (const other of open) {
        const time = other.timeAt(clock);
        if (other.start <= time && time < other.end && !other.exceptionAt(time)) return { day: other, time };
      }
      return undefined;
    };
  }
}

export class Day {
  /** Its first instant, and that of the next day. */
  readonly start: number;
  readonly end: number;
  /** Set if one entry excepts all of it. An exception is given in words that follow "It falls". */
  readonly wholeException?: string;
  readonly hasExceptions: boolean;

  private readonly offsets: Offsets;
  private readonly excepted: { minutes: Minutes; exception: string }[];
  private scheduled?: Minutes[];
  private movingBack?: [from: number, to: number][];
  private landingHere?: Map<number, number[]>;

  constructor(
    private readonly days: Days,
    readonly date: number,
  ) {
    const { calendar, terms } = days;
    this.offsets = calendar.zone.offsetsOn(date);
    this.start = this.timeAt(0);
    this.end = instantsOf(date + DAY, calendar.zone.offsetsOn(date + DAY), false)[0]!;
    this.excepted = terms.during.flatMap((during) =>
      during.minutes
        .filter((minutes) => minutes.hasDay(date))
        .map((minutes) => ({ minutes, exception: describeDuring(terms, during) })),
    );
    this.wholeException = describeDate(terms, date) ?? this.excepted.find(({ minutes }) => minutes.isAllDay)?.exception;
    this.hasExceptions = this.wholeException !== undefined || this.excepted.length > 0;
  }

  /** No move passes over it. */
  get takesEveryMove(): boolean {
    return !this.hasExceptions && this.isSteady;
  }

  /** When a schedule would run this time of day. */
  timeAt(clock: number): number {
    const wallTime = this.date + clock;
    return this.isSteady ? wallTime - this.offsets.before : instantsOf(wallTime, this.offsets, false)[0]!;
  }

  exceptionAt(time: number): string | undefined {
    if (this.wholeException) return this.wholeException;
    const clock = this.clockAt(time);
    for (const { minutes, exception } of this.excepted) if (minutes.hasClock(clock)) return exception;
    return undefined;
  }

  isScheduled(time: number): boolean {
    const isNearChange = Math.abs(time - this.offsets.at) <= 2 * HOUR;
    return isNearChange ? this.days.calendar.has(time) : this.namesClock(this.clockAt(time));
  }

  /** The time of day that an occurrence stands for. When the clocks skip 02:30, that is 02:30, though it runs at 03:30. */
  clockOf(time: number): number {
    const { before, after, at } = this.offsets;
    const clock = this.clockAt(time);
    const wasSkipped = at <= time && time < at + Math.min(after - before, HOUR) && !this.namesClock(clock);
    return wasSkipped ? time + before - floorTo(DAY, time + before) : clock;
  }

  /** Under PreviousDay: for each of its times, the occurrences of later days that land there, oldest first. */
  landingsFromLater(): Map<number, number[]> {
    if (this.landingHere) return this.landingHere;
    const landings = (this.landingHere = new Map<number, number[]>());
    if (this.wholeException || this.days.terms.whenExcepted !== "PreviousDay") return landings;
    for (let ahead = 1; ahead <= MOVE_LIMIT_DAYS; ahead++) {
      const later = this.days.on(this.date + ahead * DAY);
      if (later.takesEveryMove) break;
      for (const [from, to] of later.movesBack()) {
        if (this.start <= to && to < this.end) landings.set(to, [...(landings.get(to) ?? []), from]);
      }
    }
    return landings;
  }

  /** Its excepted occurrences that have an earlier time to go to, free or not. */
  private movesBack(): [from: number, to: number][] {
    if (!this.hasExceptions) return [];
    if (this.movingBack) return this.movingBack;
    const landingOf = this.days.landingsFrom(this, -1);
    this.movingBack = [];
    for (const from of this.days.scheduled(this.start - 1, this.end - 1).slice(0)) {
      const to = this.exceptionAt(from) && landingOf(this.clockOf(from));
      if (to && this.days.isInBounds(to.time)) this.movingBack.push([from, to.time]);
    }
    return this.movingBack;
  }

  private get isSteady(): boolean {
    return this.offsets.at === Infinity;
  }

  /** What the clocks show, as the time since midnight. */
  private clockAt(time: number): number {
    const { before, after, at } = this.offsets;
    return time + (time < at ? before : after) - this.date;
  }

  private namesClock(clock: number): boolean {
    this.scheduled ??= this.days.schedule.filter((minutes) => minutes.hasDay(this.date));
    return this.scheduled.some((minutes) => minutes.hasClock(clock));
  }
}
