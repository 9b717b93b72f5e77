// The Calendars of the files that a command is given.
import { InputError } from "../../core/errors.js";
import { CALENDAR_KIND } from "../../core/names.js";
import { parseCalendarSpec } from "../../core/policy/agenda/dates.js";
import type { CalendarSpec, FindCalendar } from "../../core/resource/calendar.js";
import { locating, readManifests, type Manifest } from "./documents.js";
import { isOfOtherGroup } from "./kinds.js";
import { writtenObjectOf, type WrittenObject } from "./written.js";

export function isCalendar({ object }: Manifest): boolean {
  return object.kind === CALENDAR_KIND && !isOfOtherGroup(object);
}

export class Calendars {
  private readonly byName = new Map<string, Map<string, CalendarSpec>>();

  /** @param usualNamespace For the objects that name none. */
  constructor(private readonly usualNamespace: string) {}

  /** Throws an InputError that names the field at fault. */
  add({ metadata: { name, namespace = this.usualNamespace }, spec }: WrittenObject): void {
    const byNamespace = this.byName.get(name) ?? new Map<string, CalendarSpec>();
    if (byNamespace.has(namespace)) {
      throw new InputError("metadata.name: an earlier Calendar has this name. Rename one, or join their days.");
    }
    this.byName.set(name, byNamespace.set(namespace, parseCalendarSpec(spec)));
  }

  /** A pass of its own, since a Calendar may follow its jobs. Most files can do without. */
  addAllIn(text: string, file: string): void {
    for (const manifest of text.includes(CALENDAR_KIND) ? readManifests(text, file) : []) {
      if (isCalendar(manifest)) locating(manifest, () => this.add(writtenObjectOf(manifest)));
    }
  }

  seenFrom(namespace = this.usualNamespace): FindCalendar {
    return (name) => {
      const found = this.byName.get(name);
      // Any other namespace may be cronward's own.
      return found?.get(namespace) ?? found?.values().next().value;
    };
  }
}
