// The Calendar resource: days that jobs can except by its name.
import { z } from "zod";
import type { StoredMeta } from "../kubernetes.js";

export const DAYS_LIMIT = 2000;

const date = (description: string): z.ZodString => z.string().max(10).meta({ description, format: "date" });

/** A day or a range of days, as a Calendar and a job's `except` both write it. */
export const dayFields = {
  date: date("A day such as 2027-01-01, in the job's zone."),
  to: date("With this it is a range, which includes this day.").optional(),
  name: z.string().max(200).describe("What a verdict calls it.").optional(),
};

export const RANGE_RULE = {
  rule: "!has(self.to) || !has(self.date) || self.to >= self.date",
  message: "the range is reversed: to is before date. Swap them",
};

export const calendarSpecSchema = z.strictObject({
  days: z
    .array(z.strictObject(dayFields).meta({ "x-kubernetes-validations": [RANGE_RULE] }))
    .max(DAYS_LIMIT)
    .describe("Up to 2,000 days or ranges of days, in any order."),
});

export type CalendarSpec = z.infer<typeof calendarSpecSchema>;
export type Days = CalendarSpec["days"][number];

/** A Calendar as the API server stores it. */
export interface CalendarResource {
  metadata: StoredMeta;
  spec: CalendarSpec;
}

/** The Calendar that a job means by a name. */
export type FindCalendar = (name: string) => CalendarSpec | undefined;
