// Terms in a form that can be stored, so that an occurrence is judged by those of its own time. A Calendar may have
// 2,000 entries, so a note has only the days around the time at which it is taken, and no names.
import { InputError } from "../../errors.js";
import type { AgendaNote } from "../../resource/agenda.js";
import { DAY, floorTo, formatTime } from "../../time.js";
import { formatDate, readRange, type DateRange } from "./dates.js";
import { MOVE_LIMIT_DAYS } from "./day.js";
import { readDuring, type Terms } from "./terms.js";

/** Notes that are taken within one such period are equal. */
export const NOTE_PERIOD = 180 * DAY;
/** A note holds for at least this long, which is longer than a pin reaches. */
const REACH = 400 * DAY;
/** As far as an occurrence moves, and a little for the zone. */
const MARGIN = (MOVE_LIMIT_DAYS + 4) * DAY;

export function noteOf(terms: Terms, time: number): AgendaNote {
  const { days, during, whenExcepted, notBefore, notAfter, unknown } = terms;
  const bounds = { notBefore: formatBound(notBefore), notAfter: formatBound(notAfter) };
  if (unknown?.after === -Infinity) return { ...bounds, missing: unknown.message };

  const start = floorTo(NOTE_PERIOD, time);
  const knownUntil = start + NOTE_PERIOD + REACH;
  const all = days.flatMap(({ ranges }) => ranges);
  const kept = joined(all, start - MARGIN, knownUntil + MARGIN);
  return {
    days: kept.map(({ first, last }) => [...new Set([first, last])].map(formatDate).join("/")).join() || undefined,
    knownUntil: all.some(({ last }) => last > knownUntil + MARGIN) ? formatTime(knownUntil) : undefined,
    during: during.length > 0 ? during.map(({ text }) => text) : undefined,
    whenExcepted,
    ...bounds,
  };
}

/** Throws an InputError for a note that we cannot have written. */
export function readNote(note: AgendaNote): Terms {
  const { days, knownUntil, during = [], whenExcepted, notBefore, notAfter, missing } = note;
  const ranges = (days?.split(",") ?? []).map((text) => {
    const [date = "", to] = text.split("/");
    return readRange("days", { date, to });
  });
  const message =
    missing ?? `The Calendars had been read only up to ${knownUntil}, and nothing was running to read on.`;
  return {
    days: [{ ranges }],
    during: during.map(readDuring),
    whenExcepted,
    notBefore: readBound(notBefore, -Infinity),
    notAfter: readBound(notAfter, Infinity),
    unknown: (missing ?? knownUntil) ? { after: readBound(knownUntil, -Infinity), message } : undefined,
  };
}

/** The API server stores fields in an order of its own. */
export function inOrder({
  days,
  knownUntil,
  during,
  whenExcepted,
  notBefore,
  notAfter,
  missing,
}: AgendaNote): AgendaNote {
  return { days, knownUntil, during, whenExcepted, notBefore, notAfter, missing };
}

/** The same for equal notes. */
export function keyOf(note: AgendaNote | undefined): string {
  return note ? JSON.stringify(inOrder(note)) : "";
}

/** The parts of the ranges that lie between two dates, in order, with neighbours joined. */
function joined(ranges: DateRange[], from: number, to: number): DateRange[] {
  const result: DateRange[] = [];
  const within = ranges.filter(({ first, last }) => first <= to && last >= from).sort((a, b) => a.first - b.first);
  for (const range of within) {
    const previous = result.at(-1);
    const last = Math.min(range.last, to);
    if (previous && range.first <= previous.last + DAY) previous.last = Math.max(previous.last, last);
    else result.push({ first: Math.max(range.first, from), last });
  }
  return result;
}

/** RFC 3339 has years of four digits, and west of Greenwich 9999-12-31 ends in one of five. */
const LAST_TIME = Date.UTC(9999, 11, 31);

function formatBound(time: number): string | undefined {
  return Number.isFinite(time) ? formatTime(Math.max(0, Math.min(time, LAST_TIME))) : undefined;
}

function readBound(text: string | undefined, otherwise: number): number {
  const time = text === undefined ? otherwise : Date.parse(text);
  if (Number.isNaN(time)) throw new InputError(`"${text}" is not a time.`);
  return time;
}
