// A job's agenda: its schedule with its exceptions and bounds.
//
// A preview, such as `next -f`, takes `Agenda.of(...)`, calls `check(now)`, and lists `occurrences(now)`.
// A backfill lists `runsBetween(...)`, as if today's agenda had always held.
// A scheduler stores two things beside its watermark:
// - `note(now)`. It judges the time since the watermark by `Agenda.noted(...)`, so an edit never changes the past.
// - The moves. It passes them to each walk, and replaces them by `movesAfter(...)` whenever the watermark moves.
import { LRUCache } from "lru-cache";
import { Calendar, type Timing } from "../../calendar/calendar.js";
import { InputError } from "../../errors.js";
import type { AgendaNote, Move } from "../../resource/agenda.js";
import type { FindCalendar } from "../../resource/calendar.js";
import type { Run } from "../../resource/status.js";
import { DAY, floorTo, formatTime } from "../../time.js";
import type { Outcome } from "../outcomes.js";
import { Days, MOVE_LIMIT_DAYS } from "./day.js";
import { readMoves, writeMoves } from "./moves.js";
import { keyOf, NOTE_PERIOD, noteOf, readNote } from "./note.js";
import { exceptedSince, OUT_OF_BOUNDS_SINCE } from "./outcomes.js";
import { NO_TERMS, readTerms, type AgendaFields, type Terms } from "./terms.js";
import { forgetMoves, walk, type Stretch } from "./walk.js";

export type { AgendaFields, Stretch };

export interface Occurrence {
  time: number;
  /** The excepted occurrence that was moved to this time. */
  movedFrom?: number;
  /** Set if it is not to run. With `movedFrom`, an edit has undone the move, and another may have the same `time`. */
  outcome?: Outcome;
}

/** How an occurrence is recorded. One that could not run at its new time has its verdict at the original one. */
export function timesOf({ time, movedFrom, outcome }: Occurrence): Pick<Run, "scheduledTime" | "movedFrom"> {
  if (movedFrom === undefined || outcome) return { scheduledTime: formatTime(movedFrom ?? time) };
  return { scheduledTime: formatTime(time), movedFrom: formatTime(movedFrom) };
}

export function hasTerms({ except, notBefore, notAfter }: AgendaFields): boolean {
  return Boolean(except?.length) || (notBefore ?? notAfter) !== undefined;
}

/** How far the next run is looked for, from the next scheduled time on. */
const HORIZON_YEARS = 8;

export class Agenda {
  private static readonly plain = new WeakMap<Calendar, Agenda>();
  private static readonly bySpec = new WeakMap<AgendaFields, { sources: unknown[]; agenda: Agenda }>();
  private static readonly byNote = new LRUCache<string, Agenda>({ max: 20_000 });

  private knownDays?: Days;
  private lastNote?: { period: number; note: AgendaNote };
  private lastCheck?: { day: number; complaint?: string };
  private lastDeparture?: { after: number; until: number; time: number };
  private named?: WeakMap<Agenda, Agenda>;
  private lastAnswer?: { after: number; until: number; next?: Occurrence };

  private constructor(
    readonly calendar: Calendar,
    readonly terms: Terms,
  ) {}

  /** Throws an InputError that names the field at fault. For a Calendar that is missing or invalid, see `missing`. */
  static of(timing: Timing, fields: AgendaFields, findCalendar: FindCalendar): Agenda {
    if (!hasTerms(fields)) return Agenda.noted(timing, undefined);
    const calendar = Calendar.of(timing);
    const { except } = fields;
    const sources = [calendar, ...(except ?? []).map((entry) => entry.calendar && findCalendar(entry.calendar))];
    const known = Agenda.bySpec.get(fields);
    if (known?.sources.every((source, index) => source === sources[index])) return known.agenda;
    const agenda = new Agenda(calendar, readTerms(fields, calendar.zone, findCalendar));
    Agenda.bySpec.set(fields, { sources, agenda });
    return agenda;
  }

  /** A schedule with neither exceptions nor bounds. */
  static bare(calendar: Calendar): Agenda {
    if (!Agenda.plain.has(calendar)) Agenda.plain.set(calendar, new Agenda(calendar, NO_TERMS));
    return Agenda.plain.get(calendar)!;
  }

  /** The agenda of which a note was taken. A note has no names: see `namedBy`. */
  static noted(timing: Timing, note: AgendaNote | undefined): Agenda {
    const calendar = Calendar.of(timing);
    if (!note) return Agenda.bare(calendar);
    const key = JSON.stringify([timing.schedule, timing.timeZone]) + keyOf(note);
    const agenda = Agenda.byNote.get(key) ?? new Agenda(calendar, readNote(note));
    Agenda.byNote.set(key, agenda);
    return agenda;
  }

  /** The same agenda, whose verdicts name an exception as `present` does. */
  namedBy(present: Agenda): Agenda {
    if (this.isPlain || present.isPlain) return this;
    this.named ??= new WeakMap();
    if (!this.named.has(present))
      this.named.set(present, new Agenda(this.calendar, { ...this.terms, named: present.terms }));
    return this.named.get(present)!;
  }

  /** It has neither exceptions nor bounds. */
  get isPlain(): boolean {
    return this.terms === NO_TERMS;
  }

  /** Set while a Calendar is missing or invalid: a message that names the field. */
  get missing(): string | undefined {
    const { unknown } = this.terms;
    return unknown?.after === -Infinity ? unknown.message : undefined;
  }

  hasBegun(now: number): boolean {
    return now >= this.terms.notBefore;
  }

  hasEnded(now: number): boolean {
    return now > this.terms.notAfter;
  }

  /** Throws an InputError if it leaves no occurrence. To have ended, or to be about to, is no fault. */
  check(now: number): void {
    if (this.isPlain || this.missing || this.hasEnded(now) || this.calendar.expressions.length === 0) return;
    const day = floorTo(DAY, now);
    if (this.lastCheck?.day !== day) this.lastCheck = { day, complaint: this.complaintFrom(day) };
    if (this.lastCheck.complaint) throw new InputError(this.lastCheck.complaint);
  }

  /** Small enough to store, and good for over a year from `time`. It changes by itself twice a year at most. */
  note(time: number): AgendaNote | undefined {
    if (this.isPlain) return undefined;
    const period = floorTo(NOTE_PERIOD, time);
    if (this.lastNote?.period !== period) this.lastNote = { period, note: noteOf(this.terms, time) };
    return this.lastNote.note;
  }

  /**
   * The occurrences later than `after`, up to and including `until`, oldest first.
   *
   * @param moves As of `after`. With none, the job begins then.
   */
  *occurrences(after: number, until = Infinity, moves?: Move[]): Generator<Occurrence> {
    if (this.isPlain && !moves) {
      for (const time of this.calendar.occurrences(after, until)) yield { time };
      return;
    }
    for (const { times, ...fate } of this.stretches(after, until, moves))
      for (const time of times.slice(0)) yield { time, ...fate };
  }

  /** The same occurrences, for a span that may hold millions. No stretch is empty. */
  stretches(after: number, until: number, moves?: Move[]): Iterable<Stretch> {
    if (!this.isPlain || moves) return walk(this.days, readMoves(moves), after, until);
    const times = this.calendar.series(after, until);
    return times.length > 0 ? [{ times }] : [];
  }

  /** The first occurrence later than `after` that is to run. */
  nextRun(after: number, moves?: Move[]): Occurrence | undefined {
    if (this.isPlain && !moves) {
      const time = this.calendar.next(after);
      return time < Infinity ? { time } : undefined;
    }
    const known = this.lastAnswer;
    if (!moves && known && known.after <= after && after < known.until) return known.next;
    const next = this.searchRun(after, moves);
    if (!moves && !next?.movedFrom) this.lastAnswer = { after, until: next?.time ?? after + DAY, next };
    return next;
  }

  /** The moves as of `until`, given those as of `after`. */
  movesAfter(after: number, until: number, moves?: Move[]): Move[] | undefined {
    if (until <= after || (!this.terms.whenExcepted && !moves)) return moves;
    const moved = readMoves(moves);
    const stretches = walk(this.days, moved, after, until);
    while (!stretches.next().done);
    forgetMoves(this.days, moved, until);
    return writeMoves(moved);
  }

  /** The moves as of `time`, had this agenda always held. */
  movesBy(time: number): Move[] | undefined {
    return this.movesAfter(time - (MOVE_LIMIT_DAYS + 2) * DAY, time);
  }

  /** The occurrences that would have run in a span, had this agenda always held. */
  *runsBetween(after: number, until: number): Generator<Occurrence> {
    if (this.isPlain) {
      yield* this.occurrences(after, until);
      return;
    }
    for (const { times, movedFrom, outcome } of walk(this.days, readMoves(this.movesBy(after)), after, until, true)) {
      if (!outcome) for (const time of times.slice(0)) yield { time, movedFrom };
    }
  }

  /** What excepts this instant, in words that follow "It falls". */
  exceptionAt(time: number): string | undefined {
    return this.isPlain ? undefined : this.days.at(time).exceptionAt(time);
  }

  /** Why an occurrence that came due under an earlier agenda, and has not started, is no longer to run. */
  objectionTo(time: number): Outcome | undefined {
    if (this.isPlain) return undefined;
    if (!this.days.isInBounds(time)) return OUT_OF_BOUNDS_SINCE;
    const exception = this.exceptionAt(time);
    return exception ? exceptedSince(exception, this.terms.whenExcepted !== undefined) : undefined;
  }

  /** The schedule's next own time within the bounds, excepted or not. */
  nextScheduled(after: number): number {
    return this.isPlain ? this.calendar.next(after) : this.days.nextScheduled(after);
  }

  /** The first time at which the bare schedule would be wrong: it has no run then, or lacks one. It looks to `until`. */
  firstDeparture(after: number, until: number, moves?: Move[]): number {
    if (this.isPlain && !moves) return Infinity;
    const known = this.lastDeparture;
    if (!moves && known && known.after <= after && after < known.time && until <= known.until) return known.time;
    const search = { after, until: until + DAY };
    let agreed = after;
    let time = Infinity;
    for (const { times, movedFrom, outcome } of this.stretches(after, search.until, moves)) {
      if (outcome || movedFrom || this.calendar.next(agreed) < times.at(0)) {
        time = times.at(0);
        break;
      }
      agreed = times.at(times.length - 1);
    }
    const tick = this.calendar.next(agreed);
    if (tick <= search.until) time = Math.min(time, tick);
    if (!moves) this.lastDeparture = { ...search, time };
    return time;
  }

  private get days(): Days {
    return (this.knownDays ??= new Days(this.calendar, this.terms));
  }

  private searchRun(after: number, moves: Move[] | undefined): Occurrence | undefined {
    const first = this.days.nextScheduled(after);
    const horizon = (first < Infinity ? first : after) + HORIZON_YEARS * 366 * DAY;
    const until = Math.min(horizon, this.terms.unknown?.after ?? Infinity);
    for (const { times, movedFrom, outcome } of walk(this.days, readMoves(moves), after, until, true))
      if (!outcome) return { time: times.at(0), movedFrom };
    return undefined;
  }

  private complaintFrom(today: number): string | undefined {
    const { notBefore, notAfter } = this.terms;
    if (Number.isFinite(notAfter - notBefore)) {
      if (this.days.nextScheduled(notBefore - 1) === Infinity)
        return "notAfter: the schedule has no occurrence between notBefore and notAfter. Widen them.";
      return this.searchRun(notBefore - 1, undefined)
        ? undefined
        : "except: it leaves no occurrence between notBefore and notAfter. Remove or narrow an entry.";
    }
    const endless = new Agenda(this.calendar, { ...this.terms, notAfter: Infinity });
    return endless.searchRun(today, undefined)
      ? undefined
      : `except: it leaves no occurrence in ${HORIZON_YEARS} years. Remove or narrow an entry.`;
  }
}
