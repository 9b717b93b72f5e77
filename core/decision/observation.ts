import type { RunnerImage } from "../cronjob/pod.js";
import type { CronJob, Job, Lease, Pod } from "../kubernetes.js";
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
  /** The Leases that its Jobs have taken. */
  leases: Lease[];
  /** Who else has to do with a lock in its namespace. */
  lockOf: (id: string) => LockObservation;
  /** Since when we have seen every Job, also those that came and went. */
  watchingSince: number;
  /** The ticks whose Job has just been looked up, so that `jobs` is sure to hold it if it exists. */
  checkedTicks: ReadonlySet<number>;
  /** The names of the Jobs that we have just tried to inherit. */
  checkedJobs: ReadonlySet<string>;
  /** The newest warning event about each Job that has just been looked up, or about its pod, by the Job's UID. */
  warnings: ReadonlyMap<string, string>;
  /** What became of attempts to deliver, by the notification's id. */
  receipts: ReadonlyMap<string, Receipt>;
  /** The writes that the API server has just refused. They are not asked for again, so they hold up no others. */
  refusals: Partial<Record<Write["kind"], Refusal>>;
  installation: Installation;
}

export interface LockObservation {
  /** The other ScheduledJobs whose spec or CronJob has the lock. */
  peers: { scheduledJob: ScheduledJob; cronJob?: CronJob }[];
  /** Those with the lock's label, and the Job that the Lease names. */
  jobs: Job[];
  pods: Pod[];
  lease?: Lease;
}

/** What the administrator chose in the chart. */
export interface Installation {
  runner: RunnerImage;
  channels: Record<string, ChannelPolicy>;
  /** In lower case. `*.example.com` stands for the subdomains. */
  allowedDomains?: string[];
}

export interface ChannelPolicy {
  /** `alerts` are what emailOnFailure gets. `runs` adds every other verdict but a skip. `heartbeat` is those verdicts alone. */
  hears: "alerts" | "runs" | "heartbeat";
  /** The namespaces whose jobs may use it. Without a list, all may. */
  namespaces?: string[];
}

export interface Receipt {
  delivered: string[];
  /** Refused for good. */
  refused: string[];
  /** Why the last attempt did not reach everyone. */
  error?: string;
  /** It was not tried, but waits for a digest. */
  isHeld?: boolean;
}

export interface Refusal {
  message: string;
  /** The object itself is invalid, so only an edit helps. Otherwise a quota or a policy may yet change. */
  permanent: boolean;
}
