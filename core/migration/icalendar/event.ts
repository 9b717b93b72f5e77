// One VEVENT, read as whole days.
import ICAL from "ical.js";
import { inField, InputError } from "../../errors.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../time.js";
import type { WrittenTime } from "../../written-time.js";
import { textOf, valuesOf, type WrittenEvent } from "./file.js";
import { checkAtMostDaily, readRule, type Rule, type Span } from "./rule.js";
import { timeOf, type Zones } from "./times.js";

/** The other ways to repeat: one from before RFC 5545, and Outlook's for lunar calendars. */
const UNSUPPORTED = ["exrule", "x-microsoft-rrule"];

export class Event {
  readonly line: number;
  private readonly component: ICAL.Component;

  constructor(
    { component, line }: WrittenEvent,
    private readonly zones: Zones,
  ) {
    this.component = component;
    this.line = line;
  }

  text(name: string): string {
    return textOf(this.component, name);
  }

  get name(): string {
    return this.text("summary").replace(/\s+/g, " ");
  }

  get isCancelled(): boolean {
    return /^CANCELL?ED$/i.test(this.text("status")) || /^CANCEL$/i.test(textOf(this.component.parent, "method"));
  }

  /** Whether it takes the place of one repeat of the event with the same UID. */
  get isOverride(): boolean {
    return this.component.hasProperty("recurrence-id");
  }

  /** The days of its first time. None unless it lasts whole days. */
  firstSpan(): Span | undefined {
    this.each("rrule", checkAtMostDaily);
    const [start, ...others] = this.each("dtstart", timeOf);
    if (!start || others.length > 0) throw new InputError("DTSTART: an event needs exactly one.");
    const [end] = [...this.each("dtend", timeOf), ...this.each("duration", (value) => after(start, value))];
    return inField("DTEND", () => this.spanOf(start, end ?? start));
  }

  /** The repeats that RDATE adds, for an event that lasts this long. */
  addedSpans(length: number): Span[] {
    return this.each("rdate", (value) => {
      const [from, to] = [value].flat();
      const start = timeOf(from);
      const end = to === undefined ? { ...start, asUtc: start.asUtc + length } : endOfPeriod(start, to);
      const span = this.spanOf(start, end);
      if (!span) throw new InputError("it has a time of day, but the event lasts all day. Write a date.");
      return span;
    });
  }

  /** Each with the last day that its UNTIL allows. */
  rules(): (Rule & { lastDay?: number })[] {
    const unsupported = UNSUPPORTED.find((name) => this.component.hasProperty(name));
    if (unsupported) throw new InputError(`${unsupported.toUpperCase()}: it is not supported. List the days in RDATE.`);
    return this.each("rrule", (value) => {
      const rule = readRule(value);
      return { ...rule, lastDay: rule.until ? inField("UNTIL", () => this.dayOf(timeOf(rule.until))) : undefined };
    });
  }

  excludedDays(): number[] {
    return this.each("exdate", (value) => this.dayOf(timeOf(value)));
  }

  /** The day of the repeat that this override replaces. */
  replacedDays(): number[] {
    if (this.component.getFirstProperty("recurrence-id")?.getParameter("range"))
      throw new InputError("RECURRENCE-ID: RANGE is not supported. End the series there, and begin a new one.");
    return this.each("recurrence-id", (value) => this.dayOf(timeOf(value)));
  }

  private spanOf(start: WrittenTime, end: WrittenTime): Span | undefined {
    const isMarkedAllDay = /^TRUE$/i.test(this.text("x-microsoft-cdo-alldayevent"));
    const length = end.asUtc - start.asUtc;
    const mixesZones = (start.form === "instant") !== (end.form === "instant");
    if (length < 0 && !mixesZones) throw new InputError("the event ends before it starts. Mend its end.");
    const days = Math.round(length / DAY);
    const from = (first: number): Span => ({ start: first, end: first + Math.max(days, 1) * DAY });

    if (start.asUtc % DAY === 0) {
      if (length === 0) return start.form === "date" || isMarkedAllDay ? from(start.asUtc) : undefined;
      // A day that is typed as a time ends at midnight, or at 23:59.
      if (days > 0 && [0, SECOND, MINUTE].includes(days * DAY - length)) return from(start.asUtc);
    }
    // Local midnights, written in UTC. The clocks may change between them.
    const lastsDays = days > 0 && Math.abs(length - days * DAY) <= HOUR;
    return isMarkedAllDay && start.form === "instant" && lastsDays ? from(this.dayOf(start)) : undefined;
  }

  private dayOf(time: WrittenTime): number {
    const zone = this.component.getFirstProperty("dtstart")?.getParameter("tzid");
    return this.zones.dayOf(time, zone === undefined ? undefined : String(zone));
  }

  /** Reads every value of every property with this name. */
  private each<T>(name: string, read: (value: unknown) => T): T[] {
    return inField(name.toUpperCase(), () => this.component.getAllProperties(name).flatMap(valuesOf).map(read));
  }
}

function endOfPeriod(start: WrittenTime, end: unknown): WrittenTime {
  return ICAL.Duration.isValueString(String(end)) ? after(start, end) : timeOf(end);
}

function after(start: WrittenTime, duration: unknown): WrittenTime {
  const text = String(duration).trim();
  // The library would take the month in P1M for a minute.
  if (!/^\+?P(?=.*\d)(\d{1,4}W)?(\d{1,5}D)?(T(\d{1,6}H)?(\d{1,8}M)?(\d{1,9}S)?)?$/.test(text))
    throw new InputError(`"${text}" is not a duration such as P1D or P2W.`);
  return { ...start, asUtc: start.asUtc + ICAL.Duration.fromString(text).toSeconds() * SECOND };
}
