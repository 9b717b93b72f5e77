import { z } from "zod";
import { archiveSchema } from "./archive.js";
import { ledgerSchema } from "./ledger.js";
import { runSchema, verdictSchema, type reasonSchema } from "./run.js";
import { time } from "./time.js";

export { runSchema, verdictSchema };

export const notificationSchema = z.object({
  id: z.string().describe("Stays the same over every attempt to deliver; a mail's Message-ID is made from it."),
  channel: z.string().describe("The channel that it goes to. Without one it is a mail.").optional(),
  to: z.array(z.string()).describe("The recipients who do not have it yet. For a channel, its name."),
  notice: z
    .enum(["Recovered", "Overrun", "Slow", "NoSuccess", "StillFailing", "CalendarEnding", "Stuck", "CronJobGone"])
    .describe(
      "Recovered: the first success after an alert. Overrun: the run is still going, and blocks others. Slow: it is still going, for longer than it should. NoSuccess: none since run.scheduledTime. StillFailing: a silence has ended, and this is the last failure. CalendarEnding: a Calendar that the job names has its last day soon. Stuck: a run of an observed CronJob does not start, or runs pile up with no success, and nothing ends them. CronJobGone: an observed CronJob has been deleted, and would have fired at run.scheduledTime.",
    )
    .optional(),
  run: runSchema.partial({ verdict: true }).describe("The run that it reports. In a digest, the newest one."),
  standing: z
    .object({
      consecutiveFailures: z.int().describe("The failures since the last success."),
      lastSuccessTime: time("When the last successful run ended.").optional(),
    })
    .describe("With a failure or a warning: how the job was doing then.")
    .optional(),
  recovery: runSchema
    .pick({ verdict: true, reason: true, exitCode: true })
    .partial()
    .extend({
      failures: z.int().describe("How many in a row. With 0, it has recovered from having no success."),
      since: time("When the first of them came or, with none, the success before.").optional(),
    })
    .describe("With Recovered: the trouble that has ended, and its last failure.")
    .optional(),
  silenceEndTime: time("With StillFailing: when the silence was seen to end.").optional(),
  digest: z
    .object({
      since: time("The scheduled time of the oldest run."),
      verdicts: z.record(z.string(), z.int()).describe("How many runs ended in each verdict."),
    })
    .describe("Set when the outbox was full, and this entry stands for several runs.")
    .optional(),
});

const conditionSchema = z.object({
  type: z
    .enum(["Ready", "Notified", "AnnotationsValid"])
    .describe(
      "Ready: nothing keeps the job from running. Notified: delivery works. AnnotationsValid: there only while an annotation cannot be read.",
    ),
  status: z.enum(["True", "False"]).describe("Whether the condition holds."),
  reason: z.string().describe("The cause, as one word."),
  message: z.string().describe("The cause and the fix, in words."),
  lastTransitionTime: time("When the status last changed."),
  observedGeneration: z.int().describe("The generation that the condition speaks of.").optional(),
});

const by = z.string().describe("Who asked for it.").optional();

const pauseSchema = z.object({
  level: z.enum(["cluster", "namespace", "job"]).describe("What the annotation is on."),
  reason: z.string().describe("Why, or true if no reason was given."),
  until: time("When this pause ends by itself.").optional(),
  by,
});

const disabledSchema = pauseSchema.extend({
  others: z.array(pauseSchema).describe("The further pauses that hold.").optional(),
});

const silenceSchema = z.object({
  until: time("When it ends."),
  reason: z.string().describe("Why.").optional(),
  by,
});

const defaultRecipientsSchema = z.object({
  source: z.enum(["namespace", "chart"]).describe("The namespace's annotations, or the chart's fallback."),
  emailOnFailure: z.array(z.string()).describe("The addresses."),
  channels: z.array(z.string()).describe("The channels."),
});

const waitSchema = z.object({
  reason: z
    .enum([
      "Lock",
      "Pool",
      "Upstream",
      "Replacing",
      "Queue",
      "Paused",
      "Starting",
      "GateOpen",
      "NoCronJob",
      "NoJob",
      "Refused",
      "Pending",
      "Stalled",
      "JobSuspended",
    ])
    .describe("The cause, as one word."),
  message: z.string().describe("The cause, in Kubernetes' own words where it gave any."),
});

const openRunSchema = z.object({
  ...runSchema.pick({ scheduledTime: true, trigger: true, by: true, hasOwnPayload: true }).shape,
  ...runSchema.pick({ movedFrom: true, origin: true, count: true, firstScheduledTime: true }).shape,
  only: z.boolean().describe("It was asked for with --only, and does not carry on down the chain.").optional(),
  awaitsParents: z.boolean().describe("A parent has no verdict for it yet.").optional(),
  dueTime: time("When its starting deadline began, if that was later than its scheduled time.").optional(),
  inLineSince: time("Its place in the line for a slot of its pool.").optional(),
  jobName: z.string().describe("The name that its Job has, or will have."),
  jobUid: z.string().describe("Its Job, once there is one. It never gets another.").optional(),
  admitted: z.boolean().describe("It has started, or is cleared to. Until then its Job is suspended.").optional(),
  startTime: time("When its Job was started.").optional(),
  isSlow: z.boolean().describe("It has been warned of as slow.").optional(),
  stopping: z
    .object({
      since: time("When the operator took the request."),
      by,
      replacedBy: time("The occurrence that replaces it.").optional(),
    })
    .describe("Set once someone has asked to stop it, or a later occurrence replaces it.")
    .optional(),
  waiting: waitSchema.describe("Why the run is not running yet.").optional(),
  bypassedGate: z.boolean().describe("Someone else started its Job, without regard to the lock.").optional(),
  refusedSince: time("When Kubernetes first refused to make or start its Job.").optional(),
  withdrawn: z
    .string()
    .describe("Why it will not start after all. It ends once its Job is deleted unstarted.")
    .optional(),
  payload: z.string().describe("The JSON that replaces spec.payload, until the Job is made.").optional(),
});

const testAlertSchema = z.object({
  request: z.string().describe("The hash of the annotation that asked for it."),
  time: time("When the operator took the request."),
  destinations: z
    .array(
      z.object({
        to: z.string().describe("An address, or a channel's name."),
        isChannel: z.boolean().describe("It is a channel.").optional(),
        delivered: z.boolean().describe("Whether its server took the sample. Absent until that is known.").optional(),
        answer: z.string().describe("What the server said, or why nothing was sent.").optional(),
      }),
    )
    .describe("The job's recipients and channels."),
});

export const statusSchema = z.object({
  observedGeneration: z.int().describe("The generation of the spec that this status speaks of.").optional(),
  conditions: z
    .array(conditionSchema)
    .meta({
      description: "Ready is true while the CronJob matches the spec and no write is refused, also during a pause.",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["type"],
    })
    .optional(),
  state: z
    .enum(["Active", "Suspended", "Disabled", "NotReady", "Ended"])
    .describe("The job's state, in one word.")
    .optional(),
  disabled: disabledSchema.describe("Set while the toggle disables the job: the widest pause.").optional(),
  silenced: silenceSchema.describe("Set while the job's alerts are held.").optional(),
  defaultRecipients: defaultRecipientsSchema.describe("Who is alerted, since the job names nobody.").optional(),
  nextRunTime: time("The next occurrence. Absent while the job is paused.").optional(),
  chain: z
    .object({
      head: z.string().describe("The job whose occurrences it has."),
      timeZone: z.string().describe("That job's zone, in which its times are read and shown."),
    })
    .describe("Set for a job that runs after others.")
    .optional(),
  observed: z
    .object({
      schedule: z.string().describe("Its schedule."),
      timeZone: z.string().describe("Its zone. One that names none is taken to run in UTC."),
      anchor: time("With @every: the time from which it counts.").optional(),
      concurrencyPolicy: z.string().describe("Its concurrencyPolicy."),
      startingDeadlineSeconds: z.int().describe("Its deadline, if it has one.").optional(),
    })
    .describe("With spec.observe: how the CronJob is set. Absent while it cannot be observed.")
    .optional(),
  overdue: z
    .object({
      scheduledTime: time("The occurrence."),
      message: z.string().describe("Why it has no Job, as far as Kubernetes says."),
    })
    .describe("Set while an occurrence waits too long for Kubernetes to make its Job.")
    .optional(),
  pinned: z
    .boolean()
    .describe("No native expression gives the times just now, so the operator sets the CronJob to each in turn.")
    .optional(),
  lastSuccessTime: time("When the last successful run ended.").optional(),
  lastFailure: runSchema
    .describe("The last run that was Failed, Missed or Unknown, and not stopped, however long ago.")
    .optional(),
  consecutiveFailures: z.int().describe("The failures since the last success.").optional(),
  active: z.array(openRunSchema).describe("The runs that wait or run, and so have no verdict yet.").optional(),
  runs: z.array(runSchema).describe("The last verdicts, newest first: as many as spec.keep.verdicts.").optional(),
  outbox: z.array(notificationSchema).describe("Notifications that are still to be sent, oldest first.").optional(),
  testAlert: testAlertSchema.describe("The latest test alert, and what came of it.").optional(),
  archive: archiveSchema.describe("Set while the chart has an archive.").optional(),
  ledger: ledgerSchema.describe("The operator's bookkeeping. Do not edit it.").optional(),
});

export type Verdict = z.infer<typeof verdictSchema>;
export type Reason = z.infer<typeof reasonSchema>;
export type Run = z.infer<typeof runSchema>;
export type Notification = z.infer<typeof notificationSchema>;
export type Condition = z.infer<typeof conditionSchema>;
export type Wait = z.infer<typeof waitSchema>;
export type OpenRun = z.infer<typeof openRunSchema>;
export type Pause = z.infer<typeof pauseSchema>;
export type Disabled = z.infer<typeof disabledSchema>;
export type Silence = z.infer<typeof silenceSchema>;
export type DefaultRecipients = z.infer<typeof defaultRecipientsSchema>;
export type TestAlert = z.infer<typeof testAlertSchema>;
export type Destination = TestAlert["destinations"][number];
export type Status = z.infer<typeof statusSchema>;
