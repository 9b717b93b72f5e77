// A run that has its verdict.
import { z } from "zod";
import { time } from "./time.js";

export const verdictSchema = z.enum(["Succeeded", "Failed", "Skipped", "Missed", "Unknown"]);
export const reasonSchema = z.enum([
  "ExitCode",
  "OOMKilled",
  "Timeout",
  "NeverStarted",
  "Evicted",
  "Deleted",
  "Stopped",
  "LockHeld",
  "Suspended",
  "SchedulingDisabled",
  "Coalesced",
  "ScheduleChanged",
  "DeadlinePassed",
  "JobGone",
  "Excepted",
  "CalendarMissing",
  "Declined",
  "Upstream",
  "ChainBroken",
  "PoolFull",
  "Replaced",
]);

export const runSchema = z.object({
  scheduledTime: time("The occurrence that this run stands for."),
  trigger: z.enum(["Schedule", "Manual", "CatchUp", "Backfill", "Rerun"]).describe("What started the run."),
  movedFrom: time("The excepted occurrence that was moved to this time.").optional(),
  origin: z
    .string()
    .describe("In a chain: the run further up whose trigger, rerun or backfill carried on to this job.")
    .optional(),
  by: z.string().describe("Who asked for the run or, if it was stopped, who stopped it.").optional(),
  hasOwnPayload: z.boolean().describe("Of a triggered run: whether its payload replaced spec.payload.").optional(),
  jobName: z.string().describe("The Kubernetes Job of the run.").optional(),
  startTime: time("When the run started.").optional(),
  endTime: time("When the run ended.").optional(),
  exitCode: z.int().describe("The exit code of the last attempt.").optional(),
  verdict: verdictSchema.describe("How the run ended."),
  reason: reasonSchema.describe("Why the run did not succeed.").optional(),
  message: z.string().describe("The cause, in words.").optional(),
  count: z
    .int()
    .describe("Set when the entry stands for several consecutive occurrences, of which this is the last.")
    .optional(),
  firstScheduledTime: time("With a count, the first of the occurrences.").optional(),
});
