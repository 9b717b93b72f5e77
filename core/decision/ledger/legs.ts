// The time since the watermark, era by era: each with its agenda, and the moves that it began with.
import { attempt, InputError } from "../../errors.js";
import { Agenda, hasTerms, type Occurrence } from "../../policy/agenda/agenda.js";
import type { Move } from "../../resource/agenda.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { MINUTE } from "../../time.js";
import type { Situation } from "../situation.js";

/** The part of an era that is later than `after`, up to and including `until`. It may be empty. */
export interface Leg {
  era: Era;
  /** The eras that followed, oldest first. */
  later: Era[];
  agenda: Agenda;
  after: number;
  until: number;
  /** As of `after`. */
  moves?: Move[];
}

/** @param present The agenda by which outcomes name their exception. */
export function agendaOf(era: Era, present?: Agenda): Agenda {
  const agenda = Agenda.noted(era, era.agenda);
  return present ? agenda.namedBy(present) : agenda;
}

/** The exceptions and bounds that the spec and the Calendars have now, if there are any and they can be read. */
export function presentAgenda(
  { spec, findCalendar }: Pick<Situation, "spec" | "findCalendar">,
  era: Pick<Era, "schedule" | "timeZone"> | undefined,
): Agenda | undefined {
  const agenda = era && hasTerms(spec) ? attempt(() => Agenda.of(era, spec, findCalendar)) : undefined;
  return agenda instanceof InputError ? undefined : agenda;
}

export function* legsOf({ watermark, eras = [], moves }: Ledger, from: number, to: number): Generator<Leg> {
  for (const [index, era] of eras.entries()) {
    const agenda = agendaOf(era);
    const later = eras.slice(index + 1);
    const start = Math.max(Date.parse(watermark), Date.parse(era.since));
    const until = Math.min(to, later[0] ? Date.parse(later[0].since) : Infinity);
    moves = agenda.movesAfter(start, Math.min(from, until), moves);
    const after = Math.max(start, from);
    yield { era, later, agenda, after, until, moves };
    if (later[0]) moves = agenda.movesAfter(after, until, moves);
  }
}

/** The runs that an era would have moved back to just after its end. The controller may have fired them even so. */
export function lateMovesOf({ era, later: [next], agenda, after, moves }: Leg): Occurrence[] {
  if (!next || era.pause || era.agenda?.whenExcepted !== "PreviousDay") return [];
  const end = Date.parse(next.since);
  const beyond = agenda.occurrences(Math.max(after, end), end + MINUTE, agenda.movesAfter(after, end, moves));
  return [...beyond].filter(({ movedFrom, outcome }) => movedFrom && !outcome);
}

/** The moves as of a time that is not before the watermark. */
export function movesAt(ledger: Ledger, time: number): Move[] | undefined {
  if (!mayHaveMoves(ledger)) return undefined;
  const last = [...legsOf(ledger, time, time)].at(-1);
  return last ? last.moves : ledger.moves;
}

export function mayHaveMoves({ moves, eras = [] }: Ledger): boolean {
  return moves !== undefined || eras.some(({ agenda }) => agenda?.whenExcepted);
}
