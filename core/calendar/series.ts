// Many occurrences at once, at a cost that does not grow with how many a day has.
import { DAY, floorTo, HOUR, MINUTE } from "../time.js";
import type { Expression } from "./expression.js";

/** The times `start + offset`, oldest first. Days with the same times share one list of offsets. */
export interface Batch {
  start: number;
  offsets: number[];
}

/** Occurrences, oldest first, that are counted and looked up without being listed. */
export class Series {
  readonly length: number;

  constructor(private readonly batches: Batch[]) {
    this.length = batches.reduce((sum, { offsets }) => sum + offsets.length, 0);
  }

  static of(times: number[]): Series {
    return new Series([{ start: 0, offsets: times }]);
  }

  /** The times from index `from` up to, but not including, index `to`. */
  slice(from: number, to = this.length): number[] {
    const times: number[] = [];
    let index = 0;
    for (const { start, offsets } of this.batches) {
      if (index >= to) break;
      if (index + offsets.length > from) {
        times.push(...offsets.slice(Math.max(0, from - index), to - index).map((offset) => start + offset));
      }
      index += offsets.length;
    }
    return times;
  }

  at(index: number): number {
    return this.slice(index, index + 1)[0]!;
  }
}

/** A batch for each day with occurrences later than `after` and up to `until`, while the zone's offset stays the same. */
export function dailyBatches(expressions: Expression[], offset: number, after: number, until: number): Batch[] {
  // For each day, a bit for each expression that matches it.
  const matching = new Map<number, number>();
  for (const [index, { nextDay }] of expressions.entries()) {
    for (let day = nextDay(floorTo(DAY, after + offset)); day <= until + offset; day = nextDay(day + DAY)) {
      matching.set(day, (matching.get(day) ?? 0) | (1 << index));
    }
  }

  const timesByBits = new Map<number, number[]>();
  const batches = [...matching].map(([day, bits]) => {
    const times = timesByBits.get(bits) ?? timesOfDay(expressions.filter((_, index) => bits & (1 << index)));
    timesByBits.set(bits, times);
    const start = day - offset;
    const isWhole = after < start && start + DAY <= until;
    return { start, offsets: isWhole ? times : times.filter((time) => after < start + time && start + time <= until) };
  });
  return batches.sort((a, b) => a.start - b.start);
}

function timesOfDay(expressions: Expression[]): number[] {
  const times: number[] = [];
  for (const { hours, minutes } of expressions) {
    for (const hour of hours.values) for (const minute of minutes.values) times.push(hour * HOUR + minute * MINUTE);
  }
  return expressions.length > 1 ? [...new Set(times)].sort((a, b) => a - b) : times;
}
