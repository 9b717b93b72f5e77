// The all-day events of an iCalendar file as a Calendar's days. Whatever is left out is said.
import type ICAL from "ical.js";
import { counted } from "../../counted.js";
import { inField, InputError } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { formatDate } from "../../policy/agenda/dates.js";
import { DAYS_LIMIT, type Days } from "../../resource/calendar.js";
import { truncate } from "../../text.js";
import { DAY } from "../../time.js";
import type { Level } from "../warn.js";
import { Event } from "./event.js";
import { eventsIn } from "./file.js";
import { daysOfRule, type Span } from "./rule.js";
import { Zones } from "./times.js";

export interface DaysOptions {
  /** What messages call the file. */
  file: string;
  /** The first and the last day that is wanted. */
  from?: number;
  until?: number;
  now: number;
}

/** Something to say, and the events that it holds for. */
export interface Remark {
  level: Level;
  text: string;
  events: string[];
}

const NAME_LIMIT = 200;
const END_OF_TIME = Date.UTC(10_000, 0, 1);
/** How many days the rules of one file may look at. 2,000 entries of yearly events need about a third. */
const SEARCH_LIMIT = 2_000_000;
const NARROW = "Narrow it with --from and --until, or split the file.";

export function importDays(bytes: Buffer, options: DaysOptions): { days: Days[]; remarks: Remark[] } {
  const zones = new Map<ICAL.Component, Zones>();
  const events = inField(options.file, () => eventsIn(bytes)).map((written) => {
    const { parent } = written.component;
    const own = zones.get(parent) ?? new Zones(parent);
    zones.set(parent, own);
    return new Event(written, own);
  });
  const result = new DaysImport(options);
  // An event without a UID stands alone.
  for (const series of groupBy(events, (event) => event.text("uid") || event).values()) result.addSeries(series);
  return { days: result.days(), remarks: [...result.remarks.values()] };
}

class DaysImport {
  readonly remarks = new Map<string, Remark>();
  private readonly entries = new Map<string, Days>();
  private searched = 0;

  constructor(private readonly options: DaysOptions) {}

  days(): Days[] {
    return [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  }

  /** The events with one UID: the one that repeats, and the overrides of single repeats. */
  addSeries(series: Event[]): void {
    const versions = groupBy(series, (event) => event.text("recurrence-id"));
    const events = [...versions.values()].flatMap((same) => this.latestOf(same));
    const overrides = events.filter(({ isOverride }) => isOverride);
    const originals = events.filter(({ isOverride }) => !isOverride);
    const isAllCancelled = originals.length > 0 && originals.every(({ isCancelled }) => isCancelled);
    const kept = events.flatMap((event) => {
      const first = isAllCancelled || event.isCancelled ? this.remark(event, "Note", CANCELLED) : this.daysOff(event);
      return first ? { event, first } : [];
    });
    // The overrides of a meeting need not make sense as days.
    if (kept.length === 0) return;
    const replaced = new Set(overrides.flatMap((event) => this.reading(event, () => event.replacedDays())));
    for (const { event, first } of kept)
      this.reading(event, () => this.add(event, event.isOverride ? [first] : this.repeatsOf(event, first, replaced)));
  }

  private latestOf(versions: Event[]): Event[] {
    const sequenceOf = (event: Event): number => Number(event.text("sequence"));
    const latest = versions.reduce((highest, event) => Math.max(highest, sequenceOf(event)), -Infinity);
    for (const event of versions) if (sequenceOf(event) < latest) this.remark(event, "Warning", SUPERSEDED);
    return versions.filter((event) => !(sequenceOf(event) < latest));
  }

  /** The days of the event's first time, if it belongs in a Calendar. */
  private daysOff(event: Event): Span | undefined {
    if (event.text("x-apple-special-day") === "ALTERNATE-WORKDAY") return this.remark(event, "Warning", WORKDAY);
    return this.reading(event, () => event.firstSpan()) ?? this.remark(event, "Warning", TIMED);
  }

  private *repeatsOf(event: Event, first: Span, replaced: Set<number>): Generator<Span> {
    const excluded = new Set(event.excludedDays());
    const isKept = (day: number): boolean => !excluded.has(day) && !replaced.has(day);
    const length = first.end - first.start;
    for (const start of this.startsOf(event, first)) if (isKept(start)) yield { start, end: start + length };
    yield* event.addedSpans(length).filter(({ start }) => isKept(start));
  }

  /** The days on which the event begins: its first, and those of its rules. */
  private *startsOf(event: Event, first: Span): Generator<number> {
    const rules = event.rules();
    const isEndless = rules.some(({ count, lastDay }) => (count ?? lastDay) === undefined);
    const earliest = (isEndless ? this.startOfEndless(event, first) : -Infinity) - (first.end - first.start) + DAY;
    const search = (days: number): void => {
      if ((this.searched += days) > SEARCH_LIMIT) throw new InputError(`RRULE: the rules reach too far. ${NARROW}`);
    };
    if (first.start >= earliest) {
      const firstDay = { start: first.start, end: first.start + DAY };
      const isOffRule = rules.some((rule) => daysOfRule(rule, first.start, firstDay, search).next().done);
      if (isOffRule) this.remark(event, "Warning", OFF_RULE);
      yield first.start;
    }
    for (const { count, lastDay = Infinity, ...rule } of rules) {
      // The first day counts as one, and the others can only be counted from there.
      let left = (count ?? Infinity) - 1;
      const start = Math.max(first.start + DAY, count ? -Infinity : earliest);
      const end = Math.min(lastDay + DAY, (this.options.until ?? Infinity) + DAY, END_OF_TIME);
      for (const day of left > 0 ? daysOfRule(rule, first.start, { start, end }, search) : []) {
        yield day;
        if (--left === 0) break;
      }
    }
  }

  /** Such an event may have begun in 1601. Last year is kept for backfills. */
  private startOfEndless(event: Event, first: Span): number {
    const { from, until, now } = this.options;
    const year = new Date(Math.min(now, until ?? now)).getUTCFullYear();
    if (until === undefined)
      throw new InputError(`it repeats for ever. Say how far to go, such as: --until ${year + 5}-12-31`);
    const start = from ?? Date.UTC(year - 1, 0, 1);
    if (from === undefined && first.end <= start)
      this.remark(event, "Note", `repeats before ${formatDate(start)} are left out. To keep them, give --from.`);
    return start;
  }

  private add(event: Event, spans: Iterable<Span>): void {
    const { from = -Infinity, until = Infinity } = this.options;
    const name = truncate(event.name, NAME_LIMIT) || undefined;
    let isInRange = false;
    for (const { start, end } of spans) {
      if (end <= from || start > until) continue;
      isInRange = true;
      const [date, last] = [formatDate(start), formatDate(Math.min(end, END_OF_TIME) - DAY)];
      this.entries.set(`${date} ${last} ${name}`, { date, to: last === date ? undefined : last, name });
      if (this.entries.size > DAYS_LIMIT)
        throw new InputError(
          `with it there are over ${counted(DAYS_LIMIT, "entry", "entries")}, which is all that a Calendar holds. ${NARROW}`,
        );
    }
    if (!isInRange) this.remark(event, "Note", NO_DAY);
    else if (event.text("description").startsWith("Observance")) this.remark(event, "Warning", OBSERVANCE);
  }

  private reading<T>(event: Event, read: () => T): T {
    return inField(this.placeOf(event), read);
  }

  private placeOf({ line, name }: Event): string {
    return `${this.options.file}:${line}${name && `: ${truncate(name, 60)}`}`;
  }

  private remark(event: Event, level: Level, text: string): undefined {
    const remark = this.remarks.get(text) ?? { level, text, events: [] };
    remark.events.push(this.placeOf(event));
    this.remarks.set(text, remark);
  }
}

const CANCELLED = "left out as cancelled.";
const NO_DAY = "left out, with no day in the time that is asked for.";
const SUPERSEDED = "left out for a later version, with the same UID and a higher SEQUENCE.";
const TIMED =
  "left out for having a time of day. A Calendar holds whole days: make it all-day, or use during in a job's except.";
const WORKDAY = "left out, since Apple marks it as a working day.";
const OFF_RULE = "DTSTART is not a day of the RRULE. It is kept: remove it if it is not meant.";
const OBSERVANCE =
  "kept, though Google calls it an observance and no public holiday. Remove those on which jobs should run.";
