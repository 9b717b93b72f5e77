// Which day a time in an iCalendar file stands for. A day is its midnight, written as if that were UTC.
import type ICAL from "ical.js";
import { Zone } from "../../calendar/zone.js";
import { attempt, InputError } from "../../errors.js";
import { DAY, floorTo, formatTime, HOUR, MINUTE, SECOND } from "../../time.js";
import { readTime, type WrittenTime } from "../../written-time.js";
import { textOf } from "./file.js";

export function timeOf(value: unknown): WrittenTime {
  if (!/^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ?)?$/.test(String(value)))
    throw new InputError("it is neither a date such as 20270131 nor a time such as 20270131T080000.");
  return readTime(String(value));
}

/** The zones that one VCALENDAR speaks of. */
export class Zones {
  /** The offsets that each VTIMEZONE has at some time of the year. Outlook's have names that IANA does not know. */
  private readonly defined = new Map<string, number[]>();
  private readonly definedOffsets: number[];
  private readonly lookedUp = new Map<string, Zone | InputError>();
  /** The calendar's own, as Google and Apple name it. */
  private readonly usual: string;

  constructor(calendar: ICAL.Component) {
    this.usual = textOf(calendar, "x-wr-timezone");
    for (const zone of calendar.getAllSubcomponents("vtimezone")) {
      const offsets = zone.getAllSubcomponents().flatMap((part) => offsetIn(textOf(part, "tzoffsetto")) ?? []);
      this.defined.set(textOf(zone, "tzid"), offsets);
    }
    this.definedOffsets = [...new Set([...this.defined.values()].flat())];
  }

  /**
   * The local day of a time that belongs to an all-day event. Where there should be a date, Outlook may write the
   * day's first second in UTC, and others its last: 23:00Z is the next day, in Berlin.
   */
  dayOf({ form, asUtc }: WrittenTime, eventZone: string | undefined): number {
    if (form !== "instant") return floorTo(DAY, asUtc);
    const edge = floorTo(MINUTE, asUtc + SECOND);
    const makesMidnight = (offset: number): boolean => (edge + offset) % DAY === 0;
    const own = eventZone === undefined ? [] : this.offsetsOf(eventZone, asUtc);
    const others = [...this.offsetsOf(this.usual, asUtc), ...this.definedOffsets];
    const offset = own.find(makesMidnight) ?? own[0] ?? others.find(makesMidnight) ?? offsetWithMidnightAt(edge);
    return floorTo(DAY, asUtc + offset);
  }

  private offsetsOf(name: string, time: number): number[] {
    const zone = this.lookedUp.get(name) ?? attempt(() => Zone.named(name));
    this.lookedUp.set(name, zone);
    return zone instanceof Zone ? [zone.offsetAt(time)] : (this.defined.get(name) ?? []);
  }
}

function offsetIn(text: string): number | undefined {
  const [, sign, hours, minutes] = /^([+-])(\d\d):(\d\d)/.exec(text) ?? [];
  return sign ? (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE) : undefined;
}

function offsetWithMidnightAt(time: number): number {
  const sinceMidnight = time - floorTo(DAY, time);
  if (sinceMidnight < 10 * HOUR) return -sinceMidnight;
  if (sinceMidnight > 12 * HOUR) return DAY - sinceMidnight;
  throw new InputError(
    `${formatTime(time)} is midnight on both sides of the date line, and the file does not say which is meant. Write a date in its place.`,
  );
}
