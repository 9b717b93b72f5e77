// A job's coming runs, with the occurrences that do not run between them. It stays short however many those are.
import type { Agenda, Occurrence, Stretch } from "../../core/policy/agenda/agenda.js";
import type { Move } from "../../core/resource/agenda.js";
import { DAY } from "../../core/time.js";

/** One run, or consecutive occurrences that do not run. */
export interface Entry extends Occurrence {
  count: number;
  last: number;
  /** Not all of them are kept from running for the cause that `outcome` gives. */
  isMixed?: boolean;
}

export interface Outlook {
  entries: Entry[];
  /** If all of the entries run as scheduled: the first that does not, within a year of them. */
  later?: Entry;
  /** The entries end because the job does not run for years, though it may again. */
  isCutShort?: boolean;
}

const YEAR = 366 * DAY;
/** A job that does not run for this long is followed no further. */
export const LONGEST_GAP_YEARS = 8;
/** The most entries between two runs. */
const GAP_ENTRIES = 5;

const isAsScheduled = ({ outcome, movedFrom }: Entry): boolean => !outcome && movedFrom === undefined;

export function outlookOf(agenda: Agenda, after: number, runs: number, moves?: Move[]): Outlook {
  const entries: Entry[] = [];
  let left = runs;
  for (const entry of agenda.isPlain
    ? plainRuns(agenda, after)
    : entriesOf(agenda.stretches(after, Infinity, moves), runs)) {
    if (left > 0) {
      entries.push(entry);
      if (!entry.outcome) left--;
      if (left === 0 && (agenda.isPlain || !entries.every(isAsScheduled))) break;
    } else if (entry.time > (entries.at(-1)?.time ?? after) + YEAR) break;
    else if (!isAsScheduled(entry)) return { entries, later: entry };
  }
  return { entries, isCutShort: isTooLong(entries.slice(entries.findLastIndex(({ outcome }) => !outcome) + 1)) };
}

function* plainRuns(agenda: Agenda, after: number): Generator<Entry> {
  for (const { time } of agenda.occurrences(after)) yield { time, last: time, count: 1 };
}

/** Of a stretch of runs, it gives no more than are wanted. */
function* entriesOf(stretches: Iterable<Stretch>, wanted: number): Generator<Entry> {
  let gap: Entry[] = [];
  for (const { times, movedFrom, outcome } of stretches) {
    if (!outcome) {
      yield* gap;
      gap = [];
      yield* times.slice(0, wanted).map((time) => ({ time, last: time, count: 1, movedFrom }));
      continue;
    }
    const entry = { time: times.at(0), last: times.at(times.length - 1), count: times.length, movedFrom, outcome };
    addTo(gap, entry);
    if (isTooLong(gap)) break;
  }
  yield* gap;
}

function isTooLong(gap: Entry[]): boolean {
  return (gap.at(-1)?.last ?? 0) - (gap[0]?.time ?? 0) > LONGEST_GAP_YEARS * YEAR;
}

function addTo(gap: Entry[], entry: Entry): void {
  const previous = gap.at(-1);
  const isAlike = previous !== undefined && causeOf(previous) === causeOf(entry);
  if (!previous || (!isAlike && gap.length < GAP_ENTRIES)) {
    gap.push(entry);
    return;
  }
  previous.count += entry.count;
  previous.last = entry.last;
  if (!isAlike) previous.isMixed = true;
}

/** The days of one range have the same message, but for their dates. */
function causeOf({ outcome }: Entry): string | undefined {
  return outcome?.message?.replace(/\d{4}-\d\d-\d\d/g, "");
}
