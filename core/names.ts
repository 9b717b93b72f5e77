import { shortHash } from "./text.js";

export const GROUP = "cronward.dev";
export const API_VERSION = `${GROUP}/v1`;
export const KIND = "ScheduledJob";
export const PLURAL = "scheduledjobs";

export const LABELS = {
  managedBy: "app.kubernetes.io/managed-by",
  /** The CronJob's name, which unlike the ScheduledJob's always fits in a label. */
  scheduledJob: `${GROUP}/scheduled-job`,
  /** On what `cronward apply` makes: whose jobs file it came from. */
  project: `${GROUP}/project`,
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
  /** On a CronJob: the hash of the spec that we wrote, `suspend` aside. */
  specHash: `${GROUP}/spec-hash`,
  /** In a CronJob's job template: the generation that our last write gave the CronJob. */
  generation: `${GROUP}/generation`,
  /** Set by Kubernetes on a Job that a CronJob fired. */
  scheduledTimestamp: "batch.kubernetes.io/cronjob-scheduled-timestamp",
} as const;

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
