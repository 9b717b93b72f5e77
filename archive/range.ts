import { InputError } from "../core/errors.js";
import { readInstant } from "./rows.js";
import type { Range } from "./selection.js";

/** Checks a query's range, and gives it in UTC. */
export function rangeOf(query: Range): Range {
  const [since, until] = [timeIn(query, "since"), timeIn(query, "until")];
  if (since && until && since > until) {
    throw new InputError(`The range is reversed: since (${since}) is after until (${until}). Swap them.`);
  }
  return { since, until };
}

/** PostgreSQL has no year 0 and fewer offsets than RFC 3339, so it gets a time that it can read. */
function timeIn(query: Range, field: keyof Range): string | undefined {
  const text = query[field];
  if (text === undefined) return undefined;
  const instant = readInstant(text);
  if (instant === undefined) throw new InputError(`${field} must be a time such as 2027-01-31T08:00:00Z.`);
  const time = new Date(instant).toISOString();
  if (!/^(?!0000)\d{4}-/.test(time)) throw new InputError(`${field} must be in the years 1 to 9999.`);
  return time;
}
