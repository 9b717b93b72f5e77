import { parse } from "node:path";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import { isValidName } from "../../core/job-options.js";
import { importDays, type Remark } from "../../core/migration/icalendar/days.js";
import { API_VERSION, asName, CALENDAR_KIND } from "../../core/names.js";
import { plainLine } from "../../core/plain-text.js";
import { someOf } from "../../core/text.js";
import { displayName, readUserBytes } from "../manifests/read-file.js";
import type { OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";

export interface CalendarOptions extends OutputOptions {
  calendar?: string;
  name?: string;
  namespace?: string;
  from?: number;
  until?: number;
}

const LIMIT = { megabytes: 8, advice: "Export only the days off." };

/** Prints all of the Calendar or nothing: with a part of it, jobs would run on a holiday. */
export async function importCalendar(file: string, options: CalendarOptions): Promise<void> {
  const { name = asName(parse(file).name), namespace, from, until, output } = options;
  if (!isValidName(name))
    throw new InputError("--name: give the Calendar a name of up to 253 lower-case letters, digits and hyphens.");
  if (from !== undefined && until !== undefined && until < from)
    throw new InputError("--until is before --from. Swap them.");
  // Not as text, since a folded line may part the bytes of a character.
  const bytes = await readUserBytes(file, LIMIT);
  const { days, remarks } = importDays(bytes, { file: displayName(file), from, until, now: Date.now() });
  if (days.length > 0)
    printObjects(
      [{ apiVersion: API_VERSION, kind: CALENDAR_KIND, metadata: { name, namespace }, spec: { days } }],
      output,
    );
  for (const level of ["Note", "Warning"]) remarks.filter((remark) => remark.level === level).forEach(tellOf);
  if (days.length === 0) throw new InputError(`${displayName(file)} has no all-day event to import.`);
}

function tellOf({ level, text, events }: Remark): void {
  if (events.length === 1) return tell(plainLine(`${level}: ${events.join()}: ${text}`));
  tell(`${level}: ${counted(events.length, "event")}: ${text}`);
  if (level === "Warning") tell(`  at ${plainLine(someOf(events))}`);
}
