import { LRUCache } from "lru-cache";
import { attempt, inField, InputError } from "../errors.js";
import { DAY, floorTo, HOUR, MINUTE } from "../time.js";
import { parseExpression, type Expression } from "./expression.js";
import { Zone, type Offsets } from "./zone.js";

export interface Timing {
  schedule: string;
  timeZone: string;
}

const MANUAL = "manual";

/** A CronJob needs a schedule, and Kubernetes takes the 31st of February. */
export const NEVER = "0 0 31 2 *";

/** When a job is due. */
export class Calendar {
  private static readonly parsed = new LRUCache<string, Calendar>({ max: 20_000 });
  private lastAnswer = { after: Infinity, next: Infinity };

  private constructor(
    private readonly expression: Expression | undefined,
    readonly zone: Zone,
  ) {}

  /** Throws an InputError that names the field at fault. */
  static of({ schedule, timeZone }: Timing): Calendar {
    const key = JSON.stringify([schedule, timeZone]);
    const calendar =
      Calendar.parsed.get(key) ??
      new Calendar(
        inField("schedule", () =>
          schedule.trim().toLowerCase() === MANUAL ? undefined : parseExpression(schedule.trim()),
        ),
        inField("timeZone", () => Zone.named(timeZone)),
      );
    Calendar.parsed.set(key, calendar);
    return calendar;
  }

  /** For a schedule that someone may have typed into a CronJob, where `undefined` is no error. */
  static tryOf(timing: Timing): Calendar | undefined {
    const calendar = attempt(() => Calendar.of(timing));
    return calendar instanceof InputError ? undefined : calendar;
  }

  /** The same times, as a CronJob takes them. */
  get native(): Timing {
    return { schedule: this.expression?.native ?? NEVER, timeZone: this.zone.name };
  }

  /** The first occurrence later than `after`, or Infinity for a manual job. */
  next(after: number): number {
    if (after < this.lastAnswer.after || after >= this.lastAnswer.next) {
      this.lastAnswer = { after, next: this.expression ? nextInstant(this.expression, this.zone, after) : Infinity };
    }
    return this.lastAnswer.next;
  }

  /** The occurrences later than `after`, up to and including `until`, oldest first. */
  *occurrences(after: number, until = Infinity): Generator<number> {
    for (let time = this.next(after); time <= until && time < Infinity; time = this.next(time)) yield time;
  }
}

function nextInstant({ hours, minutes, nextDay }: Expression, zone: Zone, after: number): number {
  let next = Infinity;
  // A change of offset at midnight interleaves two days, so we go on until no later day can hold an earlier time.
  for (let day = nextDay(floorTo(DAY, after) - 2 * DAY); day - DAY < next; day = nextDay(day + DAY)) {
    const offsets = zone.offsetsOn(day);
    const [most, least] = [Math.max(offsets.before, offsets.after), Math.min(offsets.before, offsets.after)];
    for (const hour of hours.map((hour) => day + hour * HOUR)) {
      if (hour + HOUR - least <= after || hour - most >= next) continue;
      for (const minute of minutes) {
        for (const time of instantsOf(hour + minute * MINUTE, offsets, hours.length === 24)) {
          if (time > after) next = Math.min(next, time);
        }
      }
    }
  }
  return next;
}

/** When a wall time runs. With a fixed hour that is exactly once, whatever the clocks do. */
function instantsOf(wallTime: number, { before, after, at }: Offsets, followsRealTime: boolean): number[] {
  const [early, late] = [wallTime - before, wallTime - after];
  if (early < at) return followsRealTime && late >= at ? [early, late] : [early];
  if (late >= at) return [late];
  return followsRealTime ? [] : [at + ((early - at) % HOUR)];
}
