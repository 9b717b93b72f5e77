// The operator's bookkeeping. It is stored with each ScheduledJob, so later releases must keep reading it.
import { z } from "zod";
import { agendaNoteSchema, moveSchema } from "./agenda.js";
import { time } from "./time.js";
import { owedVerdictSchema, wavesSeenSchema } from "./wave.js";

const timing = {
  schedule: z.string().describe("The schedule."),
  timeZone: z.string().describe("Its zone."),
};

export const eraSchema = z.object({
  since: time("The era holds for occurrences later than this."),
  ...timing,
  agenda: agendaNoteSchema.describe("The job's exceptions and bounds, if it had any.").optional(),
  pause: z.enum(["Suspended", "SchedulingDisabled"]).describe("Why the job was paused, if it was.").optional(),
  until: time("When the pause was to end. Occurrences from then on are due.").optional(),
  deadline: z.int().describe("The CronJob's startingDeadlineSeconds.").optional(),
  observed: z
    .object({
      anchor: time("With @every: the time from which it counted.").optional(),
      forbids: z.boolean().describe("Its concurrencyPolicy was Forbid.").optional(),
    })
    .describe("Set if the CronJob was only observed, so that its occurrences are Kubernetes' own ticks.")
    .optional(),
  gated: z.boolean().describe("The CronJob's Jobs waited for the operator to admit them.").optional(),
});

export const ledgerSchema = z.object({
  uid: z.string().describe("The UID of the resource that this ledger belongs to. With another, it starts afresh."),
  watermark: time("Each occurrence up to here has a verdict, or is among the active runs."),
  eras: z.array(eraSchema).describe("How the CronJob was set since the watermark, oldest first.").optional(),
  ahead: z.array(time("An occurrence.")).describe("Occurrences after the watermark that have had a Job.").optional(),
  moves: z
    .array(moveSchema)
    .describe("Moves that are half done at the watermark, and runs whose time a later occurrence would move to.")
    .optional(),
  lastFired: time("The CronJob controller may have made Jobs up to here.").optional(),
  lastAdmitted: time("When a run last started. Of jobs that share a lock, the earliest goes first.").optional(),
  cronJobUid: z.string().describe("The CronJob that was last seen.").optional(),
  observedSince: time("When it began to observe its CronJob. Earlier Jobs notify nobody.").optional(),
  stuckWarned: time("The last run or occurrence of an observed CronJob that was warned of as stuck.").optional(),
  goneWarningAt: time("While an observed CronJob is gone: its next tick, at which that is warned of.").optional(),
  recorded: z.array(z.string()).describe("The UIDs of the existing Jobs that have their verdict.").optional(),
  dropped: z.array(z.string()).describe("Those of them that were never to start.").optional(),
  requests: z
    .array(z.string())
    .describe("Hashes of the latest requests, such as triggers and stops, so that each is taken once.")
    .optional(),
  backfill: z
    .object({
      request: z.string().describe("The hash of the annotation that asked for it."),
      ...timing,
      after: time("The occurrences up to here have been queued."),
      to: time("The end of the range."),
      by: z.string().describe("Who asked for it.").optional(),
    })
    .describe("The backfill that is under way.")
    .optional(),
  waves: wavesSeenSchema.describe("For a job that runs after others: what has reached it.").optional(),
  owed: z.array(owedVerdictSchema).describe("The verdicts that a job which runs after it still needs.").optional(),
  lastAlert: time("When the current streak of failures was last alerted.").optional(),
  failingSince: time("When the current streak of failures began.").optional(),
  noSuccessSince: time("Set once noSuccessForSeconds has alerted: since when there has been no success.").optional(),
  isAlertOpen: z.boolean().describe("Some alert has gone out since the last success.").optional(),
  endingsWarned: z
    .array(z.string())
    .describe("The Calendars whose end has been warned of, as NAME/LAST-DAY.")
    .optional(),
  countedUpTo: time("The newest occurrence whose verdict has counted towards the streak.").optional(),
  backfillFailures: z
    .object({
      consecutiveFailures: z.int().describe("How many in a row.").optional(),
      lastAlert: time("When they were last alerted.").optional(),
    })
    .describe("The failures of occurrences before countedUpTo that do not count towards the streak.")
    .optional(),
  blocked: z
    .object({
      holder: z.string().describe("The Job that holds the lock."),
      since: time("The first occurrence that it blocked."),
      warned: z.boolean().describe("The overrun has been reported.").optional(),
    })
    .describe("Set while a run blocks this job's occurrences.")
    .optional(),
  rejected: z
    .object({
      hash: z.string().describe("The hash of the CronJob."),
      message: z.string().describe("What the API server said."),
    })
    .describe("A CronJob that the API server called invalid, so that it is not sent again.")
    .optional(),
});

/** A stretch of time in which a CronJob's schedule, exceptions, deadline, pause and gate stayed the same. */
export type Era = z.infer<typeof eraSchema>;
export type Ledger = z.infer<typeof ledgerSchema>;
