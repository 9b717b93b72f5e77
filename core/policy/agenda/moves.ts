// The moves that are half done: the original time or the new one has passed, and the other has not.
// A move to its own time stands for an occurrence that has had its turn. `forgetMoves` says how long each is kept.
import { unlessEmpty } from "../../json.js";
import type { Move } from "../../resource/agenda.js";
import { formatTime, MINUTE } from "../../time.js";

/** The new time of each original. */
export type Moved = Map<number, number>;

export function readMoves(moves: Move[] = []): Moved {
  const moved: Moved = new Map();
  for (const { from, to, count = 1, everyMinutes = 0 } of moves) {
    const original = Date.parse(from);
    const time = Date.parse(to);
    const step = everyMinutes * MINUTE;
    for (let index = 0; index < count; index++) moved.set(original + index * step, time + index * step);
  }
  return moved;
}

/** Evenly spaced ones share an entry, so a whole day of minutes takes one. */
export function writeMoves(moved: Moved): Move[] | undefined {
  const series: { from: number; to: number; count: number; step: number }[] = [];
  for (const [from, to] of [...moved].sort(([a], [b]) => a - b)) {
    const last = series.at(-1);
    const step = last ? (from - last.from) / last.count : 0;
    if (last && to - from === last.to - last.from && (last.count === 1 || step === last.step)) {
      Object.assign(last, { step, count: last.count + 1 });
    } else series.push({ from, to, count: 1, step: 0 });
  }
  const moves = series.map(({ from, to, count, step }) => ({
    from: formatTime(from),
    to: formatTime(to),
    ...(count > 1 && { count, everyMinutes: step / MINUTE }),
  }));
  return unlessEmpty(moves);
}
