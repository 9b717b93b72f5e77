// An occurrence is accounted for once it has a run or a verdict. The watermark is the time up to which all are.
// Jobs can come out of order, so `ledger.ahead` lists the later occurrences that are accounted for too.
import { isSameTiming } from "../../calendar/calendar.js";
import { isSameJson, unlessEmpty } from "../../json.js";
import type { Agenda, Occurrence as AgendaOccurrence } from "../../policy/agenda/agenda.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";
import { currentEra } from "./eras.js";
import { agendaOf, lateMovesOf, legsOf, mayHaveMoves, movesAt, type Leg } from "./legs.js";

export type Occurrence = AgendaOccurrence & Pick<Leg, "era" | "later">;

export function isAccountedFor({ watermark, ahead }: Ledger, time: number): boolean {
  return time <= Date.parse(watermark) || (ahead?.includes(formatTime(time)) ?? false);
}

export function withAccounted(ledger: Ledger, time: number): Ledger {
  return { ...ledger, ahead: [...(ledger.ahead ?? []), formatTime(time)] };
}

/**
 * The occurrences after the watermark up to `until`, oldest first. Those of a pause come only once it has ended.
 */
export function* occurrencesAfterWatermark(
  ledger: Ledger,
  until: number,
  { after = -Infinity, present }: { after?: number; present?: Agenda } = {},
): Generator<Occurrence> {
  for (const { era, later, ...leg } of legsOf(ledger, after, until)) {
    if (era.pause && !later[0]) return;
    for (const occurrence of agendaOf(era, present).occurrences(leg.after, leg.until, leg.moves))
      yield { ...occurrence, era, later };
  }
}

/** The pause, the other schedule or the exception that first kept the controller from firing the occurrence. */
export function interruptionOf({ time, era, later }: Occurrence): Era | undefined {
  const forbids = (other: Era): boolean => Boolean(other.agenda?.missing ?? agendaOf(other).objectionTo(time));
  return later.find((other) => other.pause !== undefined || !isSameTiming(era, other) || forbids(other));
}

/** The first that is to run. Nothing waits for one that is excepted. */
export function firstUnaccounted(ledger: Ledger, until: number): Occurrence | undefined {
  for (const occurrence of occurrencesAfterWatermark(ledger, until)) {
    if (!occurrence.outcome && !isAccountedFor(ledger, occurrence.time)) return occurrence;
  }
  return undefined;
}

/**
 * An occurrence that is moved leaves nothing to account for at its own time. Still, the watermark should pass it, so
 * that the move is stored and its era can be forgotten.
 *
 * @param clearUntil Nothing up to this time is left to account for.
 */
export function pastMoves(ledger: Ledger, watermark: number, clearUntil: number): number {
  if (!mayHaveMoves(ledger)) return watermark;
  const current = currentEra(ledger);
  const time = Math.min(clearUntil, current?.pause ? Date.parse(current.since) : Infinity);
  return time > watermark && !isSameJson(movesAt(ledger, watermark), movesAt(ledger, time)) ? time : watermark;
}

/** Moves the watermark, and forgets what lies behind it. */
export function withWatermark(ledger: Ledger, watermark: number): Ledger {
  if (watermark === Date.parse(ledger.watermark) && ledger.eras?.length === 1) return ledger;
  const ahead = ledger.ahead?.filter((time) => Date.parse(time) > watermark);
  const moved = { ...ledger, watermark: formatTime(watermark), moves: movesAt(ledger, watermark) };
  let firstOpen = 0;
  for (const leg of legsOf(moved, watermark, Infinity)) {
    if (!leg.later[0] || !isUneventful(leg) || lateMovesOf(leg).length > 0) break;
    firstOpen++;
  }
  return { ...moved, ahead: unlessEmpty(ahead), eras: ledger.eras?.slice(firstOpen) };
}

function isUneventful({ agenda, after, until, moves }: Leg): boolean {
  return (
    agenda.occurrences(after, until, moves).next().done! && isSameJson(moves, agenda.movesAfter(after, until, moves))
  );
}
