import { shortHash } from "./text.js";
import { DAY, MINUTE } from "./time.js";

export const GROUP = "cronward.dev";
export const API_VERSION = `${GROUP}/v1`;
export const KIND = "ScheduledJob";
export const PLURAL = "scheduledjobs";
export const CALENDAR_KIND = "Calendar";
export const CALENDAR_PLURAL = "calendars";

export const LABELS = {
  managedBy: "app.kubernetes.io/managed-by",
  /** The CronJob's name, which unlike the ScheduledJob's always fits in a label. */
  scheduledJob: `${GROUP}/scheduled-job`,
  /** On what `cronward apply` makes: whose jobs file it came from. */
  project: `${GROUP}/project`,
  /** The hash of the lock key, on a locked job's CronJob, Jobs and pods, and on the lock's Lease. */
  lock: `${GROUP}/lock`,
  /** The pool's name, on the Jobs that have been admitted to it, on their pods, and on the Leases of its slots. */
  pool: `${GROUP}/pool`,
  /** Set by Kubernetes on a Job's pods. */
  jobName: "batch.kubernetes.io/job-name",
} as const;

export const MANAGER = "cronward";
/** The name of the operator's Deployment, ConfigMap and Lease. */
export const INSTALLATION = "cronward";
export const MANAGED_SELECTOR = `${LABELS.managedBy}=${MANAGER},${LABELS.scheduledJob}`;

export const ANNOTATIONS = {
  disabled: `${GROUP}/scheduling-disabled`,
  disabledBare: "scheduling-disabled",
  /** A pause of its own, which ends at this time. */
  disabledUntil: `${GROUP}/scheduling-disabled-until`,
  /** On a ScheduledJob: its alerts are held until this time. */
  silencedUntil: `${GROUP}/silenced-until`,
  /** On a ScheduledJob: each new value stops one run. It may begin with the name of the run's Job. */
  stop: `${GROUP}/stop`,
  /** On a ScheduledJob: each new value runs one occurrence again. It may begin with the occurrence's time. */
  rerun: `${GROUP}/rerun`,
  /** On a namespace: the addresses that are alerted for its jobs that name nobody. */
  emailOnFailure: `${GROUP}/email-on-failure`,
  /** On a namespace: the channels that are. */
  channels: `${GROUP}/channels`,
  /** On a ScheduledJob: each new value asks for one run. */
  trigger: `${GROUP}/trigger`,
  /** On a ScheduledJob: `{"trigger": VALUE, "payload": …}`, the payload for the run that VALUE asks for. */
  triggerPayload: `${GROUP}/trigger-payload`,
  /** On a ScheduledJob: `{"id": …, "from": TIME, "to": TIME}`. Removing it cancels what has not been queued. */
  backfill: `${GROUP}/backfill`,
  /** On a ScheduledJob: each new value asks for one test alert. */
  testAlert: `${GROUP}/test-alert`,
  /** On a ScheduledJob: with `true`, it takes over the CronJob that has its name. */
  adopt: `${GROUP}/adopt`,
  /** On what `cronward apply` makes: which of the project's jobs files it came from. */
  jobsFile: `${GROUP}/jobs-file`,
  /** On a pod: `spec.script`, which a volume turns into a file. */
  script: `${GROUP}/script`,
  /** On a Job that was running when its CronJob was adopted. */
  inherited: `${GROUP}/inherited`,
  /** On a CronJob: the era that it is in, as JSON. */
  era: `${GROUP}/era`,
  /** On a gated Job: `waiting`, or the time of its admission. */
  gate: `${GROUP}/gate`,
  /** On a Job that we made, and on an admitted Job's pods. */
  scheduledTime: `${GROUP}/scheduled-time`,
  /** On a Job that we ended because it did not start: why it did not. */
  neverStarted: `${GROUP}/never-started`,
  /** On a pod or a Job that we ended because a user stopped its run: when we took the request. */
  stopped: `${GROUP}/stopped`,
  /** On a pod that we ended because only its sidecars were still running. */
  sidecarsStopped: `${GROUP}/sidecars-stopped`,
  /** On a CronJob: the hash of the spec that we wrote, its switches aside. */
  specHash: `${GROUP}/spec-hash`,
  /** In a CronJob's job template: the generation that our last write gave the CronJob. */
  generation: `${GROUP}/generation`,
  /** On the leader's Lease: the release of the time zone data that the leader runs with. */
  tzdata: `${GROUP}/tzdata`,
  /** Set by Kubernetes on a Job that a CronJob fired. */
  scheduledTimestamp: "batch.kubernetes.io/cronjob-scheduled-timestamp",
} as const;

/** The reason of the event that tells of a refused status. It holds while the job has the event's resourceVersion. */
export const STATUS_REFUSED = "StatusRefused";

const CRONJOB_NAME_LIMIT = 52;
const HASH_LENGTH = 10;

/** The name of a ScheduledJob's CronJob: its own where that fits, else shortened with a hash. */
export function cronJobName(name: string): string {
  if (name.length <= CRONJOB_NAME_LIMIT) return name;
  const stem = name.slice(0, CRONJOB_NAME_LIMIT - HASH_LENGTH - 1).replace(/[.-]+$/, "");
  return `${stem}-${shortHash(name, HASH_LENGTH)}`;
}

export function managedLabels(name: string): Record<string, string> {
  return { [LABELS.managedBy]: MANAGER, [LABELS.scheduledJob]: cronJobName(name) };
}

/** The name that the CronJob controller gives a tick's Job. */
export function tickJobName(name: string, tick: number): string {
  return `${cronJobName(name)}-${Math.floor(tick / MINUTE)}`;
}

/**
 * The CronJob in the name of a tick's Job, which ends in the tick's epoch minute. A name such as backup-20270601 is not
 * taken for one: read as a minute, that number is decades from `createdAt`.
 */
export function cronJobNamedIn(jobName: string, createdAt: number): string | undefined {
  const [, stem, minute] = /^(.*)-(\d{8})$/.exec(jobName) ?? [];
  return Math.abs(createdAt - Number(minute) * MINUTE) < 366 * DAY ? stem : undefined;
}

/** The name of a Job that we create. A letter follows the hyphen, so it is never one that the controller would use. */
export function runJobName({ name, uid }: { name: string; uid: string }, trigger: string, identity: unknown): string {
  return `${cronJobName(name)}-${trigger.charAt(0).toLowerCase()}${shortHash([uid, identity], 9)}`;
}

/** The nearest thing to a text that Kubernetes takes as a name. */
export function asName(text: string): string {
  return text
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean)
    .join("-");
}
