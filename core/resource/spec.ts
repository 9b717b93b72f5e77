import { z } from "zod";
import type { EnvFromSource, EnvVar, PodTemplate, ResourceRequirements } from "../kubernetes.js";
import { dayFields, RANGE_RULE } from "./calendar.js";

/** The largest number of seconds that every Kubernetes field takes. */
const MAX_SECONDS = 2 ** 31 - 1;

export const DEADLINE_SECONDS = { least: 30, usual: 300 };
export const MAX_RETRIES = 100;

// The API server checks this too, so it keeps to what RE2 and JavaScript read alike.
const ADDRESS = /^[A-Za-z0-9_%+'=/&#!$*?^~-]+(\.[A-Za-z0-9_%+'=/&#!$*?^~-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$/;

const PARENT_LIMIT = 10;
const EXCEPT_LIMIT = 50;
export const ADDRESS_LIMIT = 50;
export const CHANNEL_LIMIT = 5;
/** The most verdicts, and the most finished Jobs of each kind, that a job can keep. */
export const KEEP_LIMIT = 100;

export const addressSchema = z.string().max(254).regex(ADDRESS, "is not a mail address such as oncall@example.com");
const addresses = z.array(addressSchema).max(ADDRESS_LIMIT);
const seconds = z.int().min(1).max(MAX_SECONDS);

/** A part of a pod. We check its outline; the API server checks the rest when it gets the CronJob. */
function podPart<T>(outline: z.ZodRawShape = {}): z.ZodType<T, T> {
  return z.looseObject(outline) as z.ZodType as z.ZodType<T, T>;
}

const strings = z.record(z.string(), z.string());

const env = z.array(podPart<EnvVar>({ name: z.string().describe("The variable's name.") }));
const envFrom = z.array(podPart<EnvFromSource>());

const container = z.looseObject({
  name: z.string().describe("The container's name. The one named job, or else the first, is the main one.").optional(),
  image: z.string().describe("The container's image.").optional(),
  command: z.array(z.string()).describe("The container's entry point.").optional(),
  args: z.array(z.string()).describe("The entry point's arguments.").optional(),
  env: env.describe("The container's environment variables.").optional(),
  envFrom: envFrom.describe("ConfigMaps and Secrets whose keys become variables.").optional(),
});

const podTemplate = podPart<PodTemplate>({
  metadata: z
    .looseObject({
      labels: strings.describe("Labels of the pod.").optional(),
      annotations: strings.describe("Annotations of the pod.").optional(),
    })
    .describe("The pod's metadata.")
    .optional(),
  spec: z
    .looseObject({ containers: z.array(container).max(32).describe("The pod's containers.").optional() })
    .describe("The pod's spec: see `kubectl explain pod.spec`. Its restartPolicy is always Never.")
    .optional(),
});

const lockPart = z.string().min(1).max(253);

export const alertsSchema = z.strictObject({
  afterFailures: z.int().min(1).max(MAX_SECONDS).describe("Alert from this many failures in a row on.").default(1),
  repeatSeconds: z
    .int()
    .min(0)
    .max(MAX_SECONDS)
    .describe("While the failures go on, alert at most this often.")
    .default(0),
  onRecovery: z.boolean().describe("Tell of the first success after an alert.").default(false),
  overrunAfterSeconds: seconds.describe("Warn once when a run has blocked later ones for this long.").default(3600),
  noSuccessForSeconds: seconds
    .describe("Alert once when no run has succeeded for this long, whatever the cause: also skips, or a pause.")
    .optional(),
  slowAfterSeconds: seconds.describe("Warn once, while a run goes on, when it has taken this long.").optional(),
  slowFactor: z
    .number()
    .gt(1)
    .max(1000)
    .describe("Warn once, while a run goes on, when it has taken this many times the median of the kept successes.")
    .optional(),
  runbook: z
    .string()
    .max(2048)
    .regex(
      /^https:\/\/[A-Za-z0-9][^\s"<>]*$/,
      "is not an https link such as https://wiki.example.com/backup, with no space, quote, < or >",
    )
    .describe("An https link that each alert shows.")
    .optional(),
  includeLog: z.boolean().describe("With false, no mail or channel gets the end of the log.").optional(),
  channels: z
    .array(z.string().min(1).max(63))
    .max(CHANNEL_LIMIT)
    .describe("Names of channels that the chart's values define.")
    .optional(),
});

export const keepSchema = z.strictObject({
  verdicts: z
    .int()
    .min(1)
    .max(KEEP_LIMIT)
    .describe("How many verdicts the status holds. A verdict says how a run ended, or why it did not start.")
    .default(20),
  successes: z.int().min(0).max(KEEP_LIMIT).describe("How many Jobs that succeeded stay, with their logs.").default(3),
  failures: z.int().min(0).max(KEEP_LIMIT).describe("How many Jobs that failed stay, with their logs.").default(3),
  archiveLog: z.boolean().describe("With false, the archive stores no log of this job.").optional(),
});

const exception = z
  .strictObject({
    calendar: z
      .string()
      .min(1)
      .max(253)
      .describe("The name of a Calendar in the job's namespace, or else in cronward's.")
      .optional(),
    during: z
      .string()
      .min(1)
      .max(256)
      .describe("A cron expression. The job does not run in the minutes that it matches.")
      .optional(),
    ...dayFields,
    date: dayFields.date.optional(),
    name: dayFields.name.describe(
      "A name for this date or during, which the verdict of a skipped run shows. A Calendar names its own days.",
    ),
  })
  .meta({ "x-kubernetes-validations": [RANGE_RULE] });

const bound = z.string().min(1).max(64);

const poolSchema = z.strictObject({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, "may hold only lower-case letters, digits and -")
    .describe("Jobs of one namespace with the same name share the pool."),
  size: z
    .int()
    .min(1, "it must be at least 1. To hold a pool's jobs, suspend them")
    .max(1000)
    .describe("How many of its runs go at once. If jobs disagree, the smallest holds."),
});

export const specSchema = z.strictObject({
  schedule: z
    .string()
    .min(1)
    .max(1024)
    .describe(
      "When to run: a five-field cron expression, a macro such as @daily, or one of everyMinute, everyFiveMinutes, " +
        "everyTenMinutes, everyFifteenMinutes, everyHalfHour and everyHour. For several, up to 20, write one on each line. With `manual` it runs only when triggered.",
    )
    .optional(),
  timeZone: z.string().max(64).describe("The IANA time zone of the schedule, such as Europe/Berlin.").default("UTC"),
  except: z
    .array(exception)
    .max(EXCEPT_LIMIT)
    .describe("When not to run. Each entry has one of calendar, during and date.")
    .optional(),
  whenExcepted: z
    .enum(["Skip", "NextDay", "PreviousDay"])
    .describe(
      "What happens to a run that is due at a time in except. Skip, the default, skips it. NextDay and PreviousDay move it to the same local time on the nearest allowed day.",
    )
    .optional(),
  notBefore: bound.describe("The first date or time at which the job is due.").optional(),
  notAfter: bound.describe("The last date or time at which the job is due. After it, its state is Ended.").optional(),

  after: z
    .array(z.string().min(1).max(253))
    .min(1)
    .max(PARENT_LIMIT)
    .describe(
      "In place of a schedule: the names of up to 10 jobs of the namespace. This job runs once they have all ended, as runIf says.",
    )
    .optional(),
  runIf: z
    .enum(["Succeeded", "Failed", "Finished"])
    .describe(
      "With after: Succeeded, the default, runs this job if all of those succeeded, Failed if one failed, and Finished in either case.",
    )
    .optional(),

  observe: z
    .boolean()
    .describe(
      "In place of a schedule: watches the CronJob of the same name, and never writes to it, its Jobs or its pods. The only other fields allowed are email, emailOnFailure, alerts and keep.",
    )
    .optional(),

  job: z
    .string()
    .max(253)
    .regex(/^[A-Za-z0-9_][A-Za-z0-9_.-]*$/, "may hold only letters, digits, _, . and -")
    .describe(
      "The name of a job that is written as code, in bundle or in image. `http` is built in, and calls payload.url.",
    )
    .optional(),
  payload: z
    .unknown()
    .describe("Any JSON value of at most 64 KB for the job. Commands find it in CRONWARD_PAYLOAD. Not for secrets.")
    .optional(),
  bundle: z
    .string()
    .max(253)
    .regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, "is not the name of a ConfigMap")
    .describe("The ConfigMap that holds the job's code, as `cronward apply` makes it.")
    .optional(),
  command: z
    .array(z.string())
    .min(1)
    .describe(
      "The program and its arguments, with no shell around them. Without an image it runs on cronward's own, which has Node and sh.",
    )
    .optional(),
  script: z
    .string()
    .min(1)
    .describe(
      "A script of at most 64 KB, run by its #! line or else with sh. It arrives as written. Without an image it runs on cronward's own. Not for secrets.",
    )
    .optional(),
  args: z
    .array(z.string())
    .describe("Further arguments for the command, the script or the image's entry point.")
    .optional(),
  image: z
    .string()
    .min(1)
    .describe("The image to run as it is. With `job`, an image built from cronward-runner that holds the code.")
    .optional(),

  lock: z
    .boolean()
    .describe("With true, a run never starts while another with the same lock is going. With false, runs may overlap.")
    .default(true),
  lockName: lockPart
    .describe("Jobs of one namespace with the same lockName and tenant never overlap. The default is the job's name.")
    .optional(),
  tenant: lockPart
    .describe(
      "Whom the job works for, such as a customer. Jobs of different tenants never share a lock. The job finds it in CRONWARD_TENANT.",
    )
    .optional(),
  whenLocked: z
    .enum(["Skip", "Replace"])
    .describe(
      "What happens when the job is due while its last run is still going. Skip, the default, skips the new run. Replace stops the old one and starts the new.",
    )
    .optional(),
  pool: poolSchema.describe("Limits how many runs of several jobs go at once.").optional(),
  catchUp: z
    .enum(["None", "Latest", "All"])
    .describe(
      "Whether to make up for runs that a held lock, an outage or a pause by annotation kept from starting. None does not, Latest runs the newest once, and All runs up to 100 in order.",
    )
    .default("None"),
  startingDeadlineSeconds: z
    .int()
    .min(DEADLINE_SECONDS.least)
    .max(MAX_SECONDS)
    .describe("How late a run may start. After that it counts as Missed, unless catchUp makes up for it.")
    .default(DEADLINE_SECONDS.usual),
  timeoutSeconds: seconds
    .describe("Ends an attempt that takes longer, counted from when a node takes its pod. The log is kept.")
    .optional(),
  pendingTimeoutSeconds: seconds
    .describe("Fails a run whose container has not started by then, and frees the lock.")
    .default(600),
  retries: z
    .int()
    .min(0)
    .max(MAX_RETRIES)
    .describe("How often to try again after a failure. All attempts together have one verdict and one notification.")
    .default(0),
  skipExitCodes: z
    .array(z.int().min(1).max(255))
    .max(255)
    .describe("Exit codes that mean there was nothing to do. Such a run counts as Skipped, and is not tried again.")
    .optional(),
  suspend: z.boolean().describe("Pauses this job. A run that has started finishes.").default(false),

  email: addresses.describe("Mail addresses that are told of every run.").optional(),
  emailOnFailure: addresses
    .describe("Mail addresses that are told of failed and missed runs. An address in both lists gets one mail.")
    .optional(),

  alerts: alertsSchema
    .describe("When emailOnFailure and the channels are told, and whether notifications carry the log.")
    .optional(),

  keep: keepSchema.describe("How much of the past is kept.").optional(),

  env: env.describe("Environment variables of the main container, as in a pod.").optional(),
  envFrom: envFrom.describe("ConfigMaps and Secrets whose keys become variables, as in a pod.").optional(),
  resources: podPart<ResourceRequirements>()
    .describe("The main container's requests and limits, as in a pod.")
    .optional(),
  serviceAccountName: z.string().describe("The service account of the pod.").optional(),
  podTemplate: podTemplate
    .describe("The pod, as in a Job. Fields such as image and env are applied on top of it.")
    .optional(),
});

/** A spec with its defaults filled in, as the API server returns it. */
export type Spec = z.output<typeof specSchema>;
/** A spec as a user writes it. */
export type SpecInput = z.input<typeof specSchema>;
