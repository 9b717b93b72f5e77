// status.archive: what a job owes to the archive.
import { z } from "zod";
import { runSchema } from "./run.js";
import { time } from "./time.js";

const actionSchema = z.object({
  action: z
    .enum([
      "Trigger",
      "Backfill",
      "CancelBackfill",
      "Stop",
      "Rerun",
      "TestAlert",
      "Pause",
      "Resume",
      "Silence",
      "Unsilence",
    ])
    .describe("What was done."),
  by: z.string().describe("Who did it, where an annotation names them.").optional(),
  isRefused: z.boolean().describe("It was asked for, and not carried out.").optional(),
  message: z.string().describe("What came of it, in words."),
});

const gapSchema = z.object({
  cause: z
    .enum(["Overflow", "BeforeArchive"])
    .describe("Overflow: the status had no room for more. BeforeArchive: it had forgotten them when archiving began."),
  from: time("The earliest scheduled time or action that is missing."),
  to: time("The latest."),
  verdicts: z.int().describe("How many occurrences and runs are missing, if that is known.").optional(),
  actions: z.int().describe("How many actions are.").optional(),
});

const entrySchema = z.object({
  id: z.string().describe("Stays the same over every attempt to write it."),
  time: time("When the operator recorded it."),
  run: runSchema
    .extend({
      image: z.string().describe("The image of its main container.").optional(),
      bundle: z.string().describe("The ConfigMap that held its code.").optional(),
    })
    .describe("A verdict.")
    .optional(),
  isEarlier: z.boolean().describe("The status held the verdict when archiving began.").optional(),
  log: z
    .enum(["Owed", "Withheld"])
    .describe("Of a run that had a Job which started: whether its log is to be stored.")
    .optional(),
  action: actionSchema.describe("An action.").optional(),
  gap: gapSchema.describe("What the archive will never get. It may still grow.").optional(),
  retraction: runSchema
    .pick({ scheduledTime: true, trigger: true })
    .extend({ jobName: z.string().describe("The Job that has started.") })
    .describe("A run that has started after all, so that the verdict which says otherwise is taken back.")
    .optional(),
});

export const archiveSchema = z.object({
  since: time("When archiving began for this job."),
  isSuspended: z.boolean().describe("The suspension that was last recorded as an action.").optional(),
  owed: z
    .array(entrySchema)
    .describe("What the archive does not have yet, oldest first. Each has one of run, action, gap and retraction.")
    .optional(),
  error: z.string().describe("Why it could not be written.").optional(),
});

export type Action = z.infer<typeof actionSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type ArchiveStatus = z.infer<typeof archiveSchema>;
