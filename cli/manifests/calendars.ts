// The Calendars of a manifest file.
import { InputError } from "../../core/errors.js";
import { CALENDAR_KIND } from "../../core/names.js";
import { parseCalendarSpec } from "../../core/policy/agenda/dates.js";
import type { CalendarSpec, FindCalendar } from "../../core/resource/calendar.js";
import { locating, readManifests, type Manifest } from "./documents.js";
import { isOfOtherGroup } from "./kinds.js";
import { writtenObjectOf } from "./written.js";

export function isCalendar({ object }: Manifest): boolean {
  return object.kind === CALENDAR_KIND && !isOfOtherGroup(object);
}

/** Checks each Calendar of the text, and gives the way to find them for a job of some namespace. */
export function readCalendars(text: string, file: string): (namespace: string | undefined) => FindCalendar {
  const byName = new Map<string, Map<string | undefined, CalendarSpec>>();
  const add = (manifest: Manifest): void => {
    const { metadata, spec } = writtenObjectOf(manifest);
    const byNamespace = byName.get(metadata.name) ?? new Map<string | undefined, CalendarSpec>();
    if (byNamespace.has(metadata.namespace)) {
      throw new InputError("metadata.name: an earlier Calendar has this name. Rename one, or join their days.");
    }
    byName.set(metadata.name, byNamespace.set(metadata.namespace, parseCalendarSpec(spec)));
  };
  // A Calendar may follow its jobs, so it takes a pass of its own. Most files can do without.
  for (const manifest of text.includes(CALENDAR_KIND) ? readManifests(text, file) : []) {
    if (isCalendar(manifest)) locating(manifest, () => add(manifest));
  }
  return (namespace) => (name) => {
    const found = byName.get(name);
    // Any other namespace may be cronward's own.
    return found?.get(namespace) ?? found?.get(undefined) ?? found?.values().next().value;
  };
}
