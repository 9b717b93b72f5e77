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
  verdicts: z.int().min(1).max(KEEP_LIMIT).describe("How many verdicts the status holds.").default(20),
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
    during: z.string().min(1).max(256).describe("A cron expression: the minutes that it matches.").optional(),
    ...dayFields,
    date: dayFields.date.optional(),
    name: dayFields.name.describe("What a verdict calls this date or during. A Calendar names its own days."),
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
        "everyTenMinutes, everyFifteenMinutes, everyHalfHour and everyHour. Up to 20 go on a line each. With `manual` it runs only when triggered.",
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
      "What becomes of an excepted occurrence: it is skipped, which is the default, or moves to the same local time on the nearest allowed day.",
    )
    .optional(),
  notBefore: bound.describe("The first date or time at which the job is due.").optional(),
  notAfter: bound.describe("The last date or time at which the job is due. After it, its state is Ended.").optional(),

  after: z
    .array(z.string().min(1).max(253))
    .min(1)
    .max(PARENT_LIMIT)
    .describe("In place of a schedule: up to 10 jobs of the namespace. It runs once they have all had their turn.")
    .optional(),
  runIf: z
    .enum(["Succeeded", "Failed", "Finished"])
    .describe("With after: run if all of them succeeded, which is the default, if one failed, or in either case.")
    .optional(),

  observe: z
    .boolean()
    .describe(
      "In place of a schedule: watches the CronJob of the same name, and never writes to it, its Jobs or its pods. Beside it go only email, emailOnFailure, alerts and keep.",
    )
    .optional(),

  job: z
    .string()
    .max(253)
    .regex(/^[A-Za-z0-9_][A-Za-z0-9_.-]*$/, "may hold only letters, digits, _, . and -")
    .describe("The name of the handler that run-job runs. `http` is built in, and calls payload.url.")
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
    .describe("The program and its arguments, with no shell around them. Without an image it runs on the runner's.")
    .optional(),
  script: z
    .string()
    .min(1)
    .describe(
      "A script of at most 64 KB, run by its #! line or else with sh. It arrives as written. Without an image it runs on the runner's. Not for secrets.",
    )
    .optional(),
  args: z
    .array(z.string())
    .describe("Further arguments for the command, the script or the image's entry point.")
    .optional(),
  image: z
    .string()
    .min(1)
    .describe("The image to run as it is. With `job`, an image built from the runner's that holds the code.")
    .optional(),

  lock: z.boolean().describe("Runs never overlap.").default(true),
  lockName: lockPart
    .describe("Jobs of one namespace with the same lockName and tenant never overlap. The default is the job's name.")
    .optional(),
  tenant: lockPart.describe("Whom the job works for. It is part of the lock key, and in CRONWARD_TENANT.").optional(),
  whenLocked: z
    .enum(["Skip", "Replace"])
    .describe(
      "What an occurrence does while the job's own older run goes on: it is skipped, which is the default, or stops that run and takes its place.",
    )
    .optional(),
  pool: poolSchema.describe("Limits how many runs of several jobs go at once.").optional(),
  catchUp: z
    .enum(["None", "Latest", "All"])
    .describe(
      "What becomes of occurrences that a held lock, an outage or the toggle kept from starting: None skips them, Latest runs the newest once, and All runs up to 100 in order.",
    )
    .default("None"),
  startingDeadlineSeconds: z
    .int()
    .min(DEADLINE_SECONDS.least)
    .max(MAX_SECONDS)
    .describe("How late a run may start.")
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
    .describe("Further attempts after a failed one. A run has one verdict and one notification.")
    .default(0),
  skipExitCodes: z
    .array(z.int().min(1).max(255))
    .max(255)
    .describe("Exit codes by which the job declines a run. That is Skipped, and is not tried again.")
    .optional(),
  suspend: z.boolean().describe("Pauses this job. A run that has started finishes.").default(false),

  email: addresses.describe("Who is told of every run.").optional(),
  emailOnFailure: addresses.describe("Who is told of failures. An address in both lists gets one mail.").optional(),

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
  podTemplate: podTemplate.describe("The pod that the other fields are laid over.").optional(),
});

/** A spec with its defaults filled in, as the API server returns it. */
export type Spec = z.output<typeof specSchema>;
/** A spec as a user writes it. */
export type SpecInput = z.input<typeof specSchema>;
