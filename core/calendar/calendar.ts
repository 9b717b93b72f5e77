import { LRUCache } from "lru-cache";
import { attempt, inField, InputError } from "../errors.js";
import { DAY, floorTo, HOUR, MINUTE } from "../time.js";
import { pinWindow, type Window } from "./controller.js";
import { linesOf, parseExpression, type Expression } from "./expression.js";
import { nativeExpression } from "./native.js";
import { dailyBatches, Series, type Batch } from "./series.js";
import { nextInterval, nextTick, readCronJobSchedule } from "./ticks.js";
import { Zone, type Offsets } from "./zone.js";

export interface Timing {
  schedule: string;
  timeZone: string;
  /** Set if the schedule is an observed CronJob's, and so means what Kubernetes makes of it. */
  observed?: {
    /** With `@every`: the time from which it counts. */
    anchor?: string;
  };
}

export function isSameTiming(a: Timing, b: Timing): boolean {
  return a.schedule === b.schedule && a.timeZone === b.timeZone;
}

export const MANUAL = "manual";

/** A CronJob needs a schedule, and Kubernetes takes the 31st of February. */
export const NEVER = "0 0 31 2 *";

/** When a job is due. */
export class Calendar {
  private static readonly parsed = new LRUCache<string, Calendar>({ max: 20_000 });
  private lastAnswer = { after: Infinity, next: Infinity };

  private lastWindow?: { at: number; window?: Window };
  private readonly nativeExpression: Expression | undefined;

  private constructor(
    /** None for a manual job, or for `@every`. */
    readonly expressions: Expression[],
    readonly zone: Zone,
    /** For an observed CronJob. What it finds can depend on where it starts, so no answer is remembered. */
    private readonly nextTick?: (after: number) => number,
  ) {
    this.nativeExpression = expressions.length > 0 ? nativeExpression(expressions) : undefined;
  }

  /** Throws an InputError that names the field at fault. For a job, which may use H, pass its `timingOf`. */
  static of({ schedule, timeZone, observed }: Timing): Calendar {
    if (observed && schedule !== MANUAL) return Calendar.ofTicks({ schedule, timeZone, observed });
    const key = `${timeZone.length} ${timeZone}${schedule}`;
    const known = Calendar.parsed.get(key);
    if (known) return known;
    const calendar = new Calendar(
      inField("schedule", () =>
        schedule.trim().toLowerCase() === MANUAL ? [] : linesOf(schedule).map(parseExpression),
      ),
      inField("timeZone", () => Zone.named(timeZone)),
    );
    Calendar.parsed.set(key, calendar);
    return calendar;
  }

  private static ofTicks({ schedule, timeZone, observed }: Required<Timing>): Calendar {
    const key = JSON.stringify([schedule, timeZone]);
    const known = Calendar.parsed.get(key);
    if (known) return known;
    const { inlineZone, expression, interval } = inField("schedule", () => readCronJobSchedule(schedule));
    const zone = inField("timeZone", () => Zone.named(inlineZone ?? timeZone));
    const anchor = Date.parse(observed.anchor ?? "") || 0;
    if (interval) return new Calendar([], zone, (after) => nextInterval(interval, anchor, after));
    const ours = new Calendar(expression ? [expression] : [], zone);
    const calendar = expression
      ? new Calendar([expression], zone, (after) => nextTick(expression, zone, after, (time) => ours.next(time)))
      : ours;
    Calendar.parsed.set(key, calendar);
    return calendar;
  }

  /** For a schedule that someone may have typed into a CronJob, where `undefined` is no error. */
  static tryOf(timing: Timing): Calendar | undefined {
    const calendar = attempt(() => Calendar.of(timing));
    return calendar instanceof InputError ? undefined : calendar;
  }

  /** The same wall times, as a CronJob takes them, if it can. */
  get native(): Timing | undefined {
    const schedule = this.expressions.length > 0 ? this.nativeExpression?.fields.join(" ") : NEVER;
    return schedule === undefined ? undefined : { schedule, timeZone: this.zone.name };
  }

  /** Whether a CronJob must be given each occurrence by itself at this time. */
  needsPin(time: number): boolean {
    const window = this.pinWindowNear(time);
    return !this.native || (window !== undefined && window.from <= time && time < window.to);
  }

  /** Set if the offset changes within about a day, and a native CronJob would get that wrong. */
  pinWindowNear(time: number): Window | undefined {
    const change = this.zone.offsetsOn(floorTo(DAY, time));
    if (change.at === Infinity || !this.nativeExpression) return undefined;
    if (this.lastWindow?.at !== change.at) {
      this.lastWindow = {
        at: change.at,
        window: pinWindow(this.nativeExpression, change, (after) => this.next(after)),
      };
    }
    return this.lastWindow.window;
  }

  /** The first occurrence later than `after`, or Infinity for a manual job. */
  next(after: number): number {
    if (this.nextTick) return this.nextTick(after);
    if (after < this.lastAnswer.after || after >= this.lastAnswer.next) {
      this.lastAnswer = {
        after,
        next: Math.min(...this.expressions.map((expression) => nextInstant(expression, this.zone, after))),
      };
    }
    return this.lastAnswer.next;
  }

  /** Whether an occurrence falls at exactly this time. */
  has(time: number): boolean {
    return this.next(time - 1) === time;
  }

  /** The occurrences later than `after`, up to and including `until`, oldest first. */
  *occurrences(after: number, until = Infinity): Generator<number> {
    for (let time = this.next(after); time <= until && time < Infinity; time = this.next(time)) yield time;
  }

  /** The same occurrences, for a span that may hold millions. */
  series(after: number, until: number): Series {
    if (this.next(after) > until) return new Series([]);
    if (until - after <= HOUR || this.nextTick) return Series.of([...this.occurrences(after, until)]);

    const parts: Batch[][] = [];
    let done = after;
    const addSteady = (end: number): void => {
      if (end > done) parts.push(dailyBatches(this.expressions, this.zone.offsetAt(end), done, end));
      done = Math.max(done, end);
    };
    for (const change of this.zone.changesIn(after - DAY, until)) {
      addSteady(change.at - 1);
      // Wall times that the change repeats or skips run in this stretch, so it is gone through one by one.
      const end = Math.min(change.at + Math.max(Math.abs(change.after - change.before), HOUR), until);
      parts.push([{ start: 0, offsets: [...this.occurrences(done, end)] }]);
      done = Math.max(done, end);
    }
    addSteady(until);
    return new Series(parts.flat());
  }
}

function nextInstant({ hours, minutes, nextDay }: Expression, zone: Zone, after: number): number {
  let next = Infinity;
  // A change of offset at midnight interleaves two days, so we go on until no later day can hold an earlier time.
  for (let day = nextDay(floorTo(DAY, after) - 2 * DAY); day - DAY < next; day = nextDay(day + DAY)) {
    const offsets = zone.offsetsOn(day);
    const [most, least] = [Math.max(offsets.before, offsets.after), Math.min(offsets.before, offsets.after)];
    for (const hour of hours.values.map((hour) => day + hour * HOUR)) {
      if (hour + HOUR - least <= after || hour - most >= next) continue;
      for (const minute of minutes.values) {
        for (const time of instantsOf(hour + minute * MINUTE, offsets, hours.values.length === 24)) {
          if (time > after) next = Math.min(next, time);
        }
      }
    }
  }
  return next;
}

/** When a wall time runs. With a fixed hour that is exactly once, whatever the clocks do. */
export function instantsOf(wallTime: number, { before, after, at }: Offsets, followsRealTime: boolean): number[] {
  const [early, late] = [wallTime - before, wallTime - after];
  if (early < at) return followsRealTime && late >= at ? [early, late] : [early];
  if (late >= at) return [late];
  return followsRealTime ? [] : [at + ((early - at) % HOUR)];
}
