import type { RunnerImage } from "../cronjob/pod.js";
import type { CronJob, Job, Pod } from "../kubernetes.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Disabled } from "../toggle.js";
import type { Write } from "./plan.js";

/** Everything that a decision about one ScheduledJob rests on. */
export interface Observation {
  scheduledJob: ScheduledJob;
  /** The CronJob with its name, ours or not. */
  cronJob?: CronJob;
  /** The Jobs and pods that carry its label. Anyone can set a label, so ownership is still to be checked. */
  jobs: Job[];
  pods: Pod[];
  disabled?: Disabled;
  /** What became of attempts to deliver, by the notification's id. */
  receipts: ReadonlyMap<string, Receipt>;
  /** The writes that the API server has just refused. They are not asked for again, so they hold up no others. */
  refusals: Partial<Record<Write["kind"], Refusal>>;
  installation: Installation;
}

/** What the administrator chose in the chart. */
export interface Installation {
  runner: RunnerImage;
}

export interface Receipt {
  delivered: string[];
  /** Refused for good. */
  refused: string[];
  /** Why the last attempt did not reach everyone. */
  error?: string;
}

export interface Refusal {
  message: string;
  /** The object itself is invalid, so only an edit helps. Otherwise a quota or a policy may yet change. */
  permanent: boolean;
}
