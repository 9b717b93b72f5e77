import { LRUCache } from "lru-cache";
import { attempt, inField, InputError } from "../errors.js";
import { DAY, floorTo, HOUR } from "../time.js";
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
      const [next = Infinity] = this.occurrences(after);
      this.lastAnswer = { after, next };
    }
    return this.lastAnswer.next;
  }

  /** The occurrences later than `after`, up to and including `until`, oldest first. */
  *occurrences(after: number, until = Infinity): Generator<number> {
    if (!this.expression) return;
    const { nextDay, timesOfDay, everyHour } = this.expression;
    const times = timesOfDay();
    let waiting: number[] = [];
    for (let day = nextDay(floorTo(DAY, after) - 2 * DAY); ; day = nextDay(day + DAY)) {
      // A change of offset at midnight interleaves two days, so a time waits until no later day can precede it.
      const offsets = this.zone.offsetsOn(day);
      const dayStart = day - Math.max(offsets.before, offsets.after);
      yield* waiting.filter((time) => time < dayStart);
      if (dayStart > until) return;
      const due = times.flatMap((time) => instantsOf(day + time, offsets, everyHour));
      waiting = [...new Set([...waiting.filter((time) => time >= dayStart), ...due])]
        .filter((time) => time > after && time <= until)
        .sort((a, b) => a - b);
    }
  }
}

/** When a wall time runs. With a fixed hour that is exactly once, whatever the clocks do. */
function instantsOf(wallTime: number, { before, after, at }: Offsets, followsRealTime: boolean): number[] {
  const [early, late] = [wallTime - before, wallTime - after];
  const real = [...(early < at ? [early] : []), ...(late >= at ? [late] : [])];
  if (followsRealTime) return real;
  return [real[0] ?? at + ((early - at) % HOUR)];
}
