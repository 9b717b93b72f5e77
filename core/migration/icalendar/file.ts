// The events of an iCalendar file (RFC 5545), each with the line on which it begins.
import ICAL from "ical.js";
import { InputError, messageOf } from "../../errors.js";
import { truncate } from "../../text.js";

export interface WrittenEvent {
  component: ICAL.Component;
  line: number;
}

export function eventsIn(bytes: Buffer): WrittenEvent[] {
  // A line may be folded in the middle of a character, so it is unfolded while each byte is still one letter.
  const saved = bytes
    .toString("latin1")
    .replace(/\r*\n|\r/g, "\n")
    .replaceAll(BYTE_ORDER_MARK, "");
  const text = decoded(Buffer.from(saved.replace(/\n[ \t]/g, ""), "latin1"));
  const calendars = calendarsIn(tidied(text));
  const lines = saved.split("\n").flatMap((line, index) => (/^BEGIN:VEVENT\s*$/i.test(line) ? index + 1 : []));
  const events = calendars.flatMap((calendar) => calendar.getAllSubcomponents("vevent"));
  // The library passes over an END too many, and with it an event that has lost its BEGIN.
  const ends = text.match(/^END:VEVENT\b/gim) ?? [];
  if (events.length !== lines.length || events.length !== ends.length)
    throw new InputError(`its BEGIN and END lines do not pair up. ${EXPORT_AGAIN}`);
  return events.map((component, index) => ({ component, line: lines[index] ?? 0 }));
}

/** A property's text without the blanks around it, or "" if there is none. */
export function textOf(component: ICAL.Component, name: string): string {
  const [value] = valuesOf(component.getFirstProperty(name));
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

/** As jCal (RFC 7265) has them. The library's own classes take the 30th of February for a day in March. */
export function valuesOf(property: ICAL.Property | null): unknown[] {
  return (property?.toJSON() as unknown[] | undefined)?.slice(3) ?? [];
}

/** Files that were joined with cat each bring one. */
const BYTE_ORDER_MARK = "\xEF\xBB\xBF";
const EXPORT_AGAIN = "Export it again, as iCalendar (.ics).";

function decoded(bytes: Buffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError("it is not UTF-8. Save it as UTF-8.");
  }
}

/** iCloud writes an address with bare line ends in it, which no parser takes. */
const APPLE_LOCATION = /\nX-APPLE-STRUCTURED-LOCATION.*(\n(?![\w-]+[:;]).*)*/gi;

function tidied(text: string): string {
  const lines = text.replace(APPLE_LOCATION, "").trim().split("\n");
  return lines.map((line) => line.trimEnd()).join("\n");
}

function calendarsIn(text: string): ICAL.Component[] {
  if (text === "") throw new InputError(`it is empty. ${EXPORT_AGAIN}`);
  if (!/^BEGIN:VCALENDAR$/i.test(text.split("\n", 1).join()))
    throw new InputError(`it does not start with BEGIN:VCALENDAR. If it is a zip file, unpack it. ${EXPORT_AGAIN}`);
  if (!/\nEND:VCALENDAR$/i.test(text))
    throw new InputError(`it does not end with END:VCALENDAR, so it may be cut short. ${EXPORT_AGAIN}`);
  if (/^VERSION:1\.0/im.test(text)) throw new InputError(`it is vCalendar 1.0. ${EXPORT_AGAIN}`);
  // Otherwise a value marked as a date would lose its time, and a date without that mark would be garbled.
  ICAL.design.strict = false;
  try {
    const parsed = ICAL.parse(text) as unknown[];
    const roots = (typeof parsed[0] === "string" ? [parsed] : parsed) as unknown[][];
    return roots.map((root) => new ICAL.Component(root));
  } catch (error) {
    const cause = error instanceof TypeError ? "a line is incomplete or out of place" : truncate(messageOf(error), 200);
    throw new InputError(`it is not valid iCalendar: ${cause}. Mend that, or export it again.`);
  }
}
