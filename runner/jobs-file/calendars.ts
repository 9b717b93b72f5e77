import { InputError } from "../../core/errors.js";
import type { CalendarDescription } from "../../core/job-options.js";
import { isCalendar } from "../api/calendar.js";
import { assertJson } from "./json.js";

/**
 * The Calendars among a jobs file's named exports, alone or in lists. They are no part of the default export, in which
 * an older run-job takes only jobs. Their names and days are left to the schema.
 */
export function calendarsAmong(exports: object): CalendarDescription[] {
  return [...new Set(Object.values(exports).flat().filter(isCalendar))].map(({ name, ...spec }) => {
    if (typeof name !== "string") throw new InputError("a Calendar has no name; give defineCalendar() one");
    assertJson(spec, `Calendar "${name}": spec`);
    return { name, spec };
  });
}
