// What both modes store of a job's agenda. core/policy/agenda/ writes and reads it.
import { z } from "zod";
import { time } from "./time.js";

export const agendaNoteSchema = z.object({
  days: z
    .string()
    .describe("The excepted days and ranges of days, such as 2027-01-01,2027-12-24/2027-12-31.")
    .optional(),
  knownUntil: time("Later days were left out, to keep this small.").optional(),
  during: z.array(z.string()).describe("The excepted minutes, as cron expressions.").optional(),
  whenExcepted: z.enum(["NextDay", "PreviousDay"]).describe("Where excepted occurrences move.").optional(),
  notBefore: time("The first time at which the job is due.").optional(),
  notAfter: time("The last.").optional(),
  missing: z.string().describe("Set while a Calendar is missing or invalid: what is wrong.").optional(),
});

export const moveSchema = z.object({
  from: time("An excepted occurrence."),
  to: time("The time to which it was moved."),
  count: z.int().describe("Set when the entry stands for several, of which this is the first.").optional(),
  everyMinutes: z.int().describe("With a count, how far apart they are.").optional(),
});

/** A job's exceptions and bounds as they were at some time, with the days of its Calendars written out. */
export type AgendaNote = z.infer<typeof agendaNoteSchema>;
export type Move = z.infer<typeof moveSchema>;
