/** A day such as `2027-01-01`, in the zone of the job. With `to`, a range that includes both ends. */
export interface Days {
  date: string;
  to?: string;
  /** What a verdict calls it. */
  name?: string;
}

/** Days on which jobs do not run, if they name it in `except`. */
export interface Calendar {
  /** As for a job, underscores become hyphens in Kubernetes. */
  readonly name: string;
  readonly days: readonly Days[];
}

/** The same in every copy of the API, and a bundle has its own. */
const MARK = Symbol.for("cronward.calendar");

/** Makes a Calendar. The jobs file exports it by any name, beside its default export. */
export function defineCalendar(calendar: Calendar): Calendar {
  const marked = { ...calendar, [MARK]: true };
  return marked;
}

export function isCalendar(value: unknown): value is Calendar {
  return typeof value === "object" && value !== null && MARK in value;
}
