import { inField, InputError } from "../../core/errors.js";
import { resourceNameOf, type CalendarDescription } from "../../core/job-options.js";
import { isCalendar } from "../api/calendar.js";
import { assertUsableName } from "./check.js";
import { assertJson } from "./json.js";

/**
 * The Calendars among a jobs file's named exports, alone or in lists. They are no part of the default export, in which
 * an older run-job takes only jobs. Their days are left to the schema.
 */
export function calendarsAmong(exports: object): CalendarDescription[] {
  const taken = new Set<string>();
  return [...new Set(Object.values(exports).flat().filter(isCalendar))].map(({ name, ...spec }) => {
    if (typeof name !== "string") throw new InputError("a Calendar has no name; give defineCalendar() one");
    return inField(`Calendar "${name}"`, () => {
      assertUsableName(name);
      if (taken.has(resourceNameOf(name))) throw new InputError("another has this name in Kubernetes; rename one");
      taken.add(resourceNameOf(name));
      for (const [field, value] of Object.entries(spec)) if (value !== undefined) assertJson(value, field);
      return { name, spec };
    });
  });
}
