// Goes through an agenda day by day, and carries out its moves.
import { Series } from "../../calendar/series.js";
import { DAY } from "../../time.js";
import type { Outcome } from "../outcomes.js";
import { MOVE_LIMIT_DAYS, type Day, type Days, type Landing } from "./day.js";
import type { Moved } from "./moves.js";
import { calendarMissing, excepted, notMoved, type Hindrance } from "./outcomes.js";

/** Consecutive occurrences that fare alike. One that was moved comes alone. */
export interface Stretch {
  times: Series;
  movedFrom?: number;
  /** Set if they are not to run. */
  outcome?: Outcome;
}

type Arrival = [from: number, to: number];

/** What becomes of a scheduled time: it runs, it gets an outcome, or it has its turn at another time. */
type Fate = "runs" | "moved" | Outcome;

/**
 * Keeps `moved` up to date as it goes.
 *
 * @param seeksRuns It may leave out occurrences that are not to run, which is quicker in a long closure.
 */
export function* walk(days: Days, moved: Moved, after: number, until: number, seeksRuns = false): Generator<Stretch> {
  for (let time = nextOfInterest(days, moved, after); time <= until && time < Infinity;) {
    const day = days.at(time);
    const end = Math.min(until, day.end - 1);
    if (!seeksRuns || moved.size > 0 || !isDeadEnd(days, day))
      yield* new DayWalk(days, day, moved).stretches(time - 1, end);
    forgetMoves(days, moved, end);
    time = nextOfInterest(days, moved, end);
  }
}

/**
 * Forgets the moves that are over by `time`. If Saturday has run on Friday, that is kept until Sunday has its verdict:
 * Sunday is Coalesced if a run had Friday's time, and Missed if none had.
 */
export function forgetMoves(days: Days, moved: Moved, time: number): void {
  for (const [from, to] of moved) {
    if (Math.max(from, to) > time) continue;
    const lastToLand = days.at(to).landingsFromLater().get(to)?.at(-1);
    if (lastToLand === undefined || lastToLand <= time) moved.delete(from);
  }
}

/** Nothing runs on it, and nothing moves on from it to a later day. */
function isDeadEnd(days: Days, day: Day): boolean {
  const reach = days.terms.whenExcepted === "NextDay" ? MOVE_LIMIT_DAYS : 0;
  for (let ahead = 0; ahead <= reach; ahead++) if (!days.on(day.date + ahead * DAY).wholeException) return false;
  return true;
}

/** Nothing happens between `after` and this time. */
function nextOfInterest(days: Days, moved: Moved, after: number): number {
  const lead = days.terms.whenExcepted === "PreviousDay" ? (MOVE_LIMIT_DAYS + 2) * DAY : 0;
  let next = Math.max(after + 1, days.nextScheduled(after) - lead);
  for (const to of moved.values()) if (to > after) next = Math.min(next, to);
  return next;
}

class DayWalk {
  /** Equal outcomes are one object, which tells where a stretch ends. */
  private last?: { exception: string; hindrance?: Hindrance; date?: number; outcome: Outcome };
  private missing?: Outcome;
  private landingOf?: (clock: number) => Landing | undefined;
  /** The times to which occurrences have been moved. */
  private taken?: Set<number>;

  constructor(
    private readonly days: Days,
    private readonly day: Day,
    private readonly moved: Moved,
  ) {}

  *stretches(after: number, until: number): Generator<Stretch> {
    let done = after;
    let lastRun = NaN;
    for (const [from, to] of this.arrivals(after, until)) {
      yield* this.scheduled(done, to - 1);
      done = to - 1;
      const fate =
        from < to ? this.arriveLater(from, to, to === lastRun) : this.arriveEarlier(from, to, to === lastRun);
      if (fate === "moved") continue;
      if (fate === "runs") lastRun = to;
      yield { times: Series.of([to]), movedFrom: from, outcome: fate === "runs" ? undefined : fate };
    }
    yield* this.scheduled(done, until);
    this.rememberOwnRuns(after, until);
  }

  /** Friday's own run keeps Saturday from moving there. It is remembered as a move to its own time. */
  private rememberOwnRuns(after: number, until: number): void {
    const { day, moved } = this;
    for (const time of day.landingsFromLater().keys()) {
      const hasRun = after < time && time <= until && day.isScheduled(time) && !this.unknownAt(time);
      if (hasRun && !moved.has(time)) moved.set(time, time);
    }
  }

  /** The occurrences of other days that land in this span. Of those that meet, the oldest comes first. */
  private arrivals(after: number, until: number): Arrival[] {
    const { day, moved } = this;
    const arrivals = [...moved].filter(([from, to]) => from < to);
    for (const [to, originals] of day.landingsFromLater()) {
      const from = originals.find((original) => !moved.has(original));
      if (from !== undefined && !day.isScheduled(to)) arrivals.push([from, to]);
    }
    return arrivals.filter(([, to]) => after < to && to <= until).sort((a, b) => a[1] - b[1] || a[0] - b[0]);
  }

  /** One that does not run here gets its verdict when its own time comes. */
  private arriveEarlier(from: number, to: number, isTaken: boolean): Fate {
    if (isTaken || this.unknownAt(to)) return "moved";
    this.moved.set(from, to);
    return "runs";
  }

  /** Its own time has passed, and anything may have been edited since. */
  private arriveLater(from: number, to: number, isTaken: boolean): Fate {
    const { days, day, moved } = this;
    const unknown = this.unknownAt(to);
    if (unknown) return unknown;
    if (!days.isInBounds(to)) return notMoved(undefined, "outOfBounds", day.date);
    if (!day.exceptionAt(to)) return isTaken || day.isScheduled(to) ? notMoved(undefined, "taken", day.date) : "runs";

    const origin = days.at(from);
    const landing = days.landingsFrom(day, 1, origin.date)(origin.clockOf(from));
    if (!landing) return notMoved(undefined, "notFound");
    moved.set(from, landing.time);
    this.taken?.add(landing.time);
    return "moved";
  }

  private *scheduled(after: number, until: number): Generator<Stretch> {
    const { days, day, moved } = this;
    const times = days.scheduled(after, until);
    if (times.length === 0) return;
    const stretch = (alike: Series, fate: Fate): Stretch[] =>
      fate === "moved" ? [] : [{ times: alike, outcome: fate === "runs" ? undefined : fate }];

    const isUniform = !day.hasExceptions || (day.wholeException && !days.terms.whenExcepted);
    if (isUniform && moved.size === 0 && this.unknownAt(after) === this.unknownAt(until))
      return yield* stretch(times, this.fateOf(times.at(0)));

    let alike: number[] = [];
    let shared: Fate = "moved";
    for (const time of times.slice(0)) {
      const fate = this.fateOf(time);
      if (fate !== shared) {
        yield* stretch(Series.of(alike), shared);
        alike = [];
        shared = fate;
      }
      alike.push(time);
    }
    yield* stretch(Series.of(alike), shared);
  }

  private fateOf(time: number): Fate {
    const { days, day, moved } = this;
    if (moved.has(time)) return "moved";
    const unknown = this.unknownAt(time);
    const exception = day.exceptionAt(time);
    if (unknown || !exception) return unknown ?? "runs";
    const { whenExcepted } = days.terms;
    if (!whenExcepted) return this.outcome(exception);

    this.landingOf ??= days.landingsFrom(day, whenExcepted === "NextDay" ? 1 : -1);
    const landing = this.landingOf(day.clockOf(time));
    if (!landing) return this.outcome(exception, "notFound");
    const hindrance = this.hindranceTo(time, landing);
    if (hindrance) return this.outcome(exception, hindrance, landing.day.date);
    moved.set(time, landing.time);
    this.taken?.add(landing.time);
    return "moved";
  }

  private hindranceTo(from: number, { day, time }: Landing): Hindrance | undefined {
    if (!this.days.isInBounds(time)) return "outOfBounds";
    this.taken ??= new Set(this.moved.values());
    if (this.taken.has(time)) return "taken";
    if (time < from) return "past";
    return day.isScheduled(time) ? "taken" : undefined;
  }

  private unknownAt(time: number): Outcome | undefined {
    const { unknown } = this.days.terms;
    return unknown && time > unknown.after ? (this.missing ??= calendarMissing(unknown.message)) : undefined;
  }

  private outcome(exception: string, hindrance?: Hindrance, date?: number): Outcome {
    const { last } = this;
    if (last?.exception === exception && last.hindrance === hindrance && last.date === date) return last.outcome;
    const outcome = hindrance ? notMoved(exception, hindrance, date) : excepted(exception);
    this.last = { exception, hindrance, date, outcome };
    return outcome;
  }
}
