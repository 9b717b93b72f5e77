// What the server tells a job's page. No environment, payload or command is among it.
import type { PoolView } from "../../core/pool-view.js";
import type { DefaultRecipients, OpenRun, Run, Status } from "../../core/resource/status.js";
import type { JobSummary, Mark } from "../views.js";

export interface JobDetail extends JobSummary {
  runs: (Run & { mark: Mark; durationMs?: number })[];
  active: Pick<
    OpenRun,
    | "jobName"
    | "scheduledTime"
    | "movedFrom"
    | "trigger"
    | "admitted"
    | "waiting"
    | "by"
    | "startTime"
    | "isSlow"
    | "stopping"
  >[];
  lock?: { name: string; tenant?: string; sharedWith: string[]; holders: { name: string; jobName: string }[] };
  /** How an observed CronJob is set. */
  cronJob?: Pick<NonNullable<Status["observed"]>, "concurrencyPolicy" | "startingDeadlineSeconds">;
  pool?: PoolView;
  /** The jobs that run after it. */
  children: string[];
  /** Its exceptions and bounds, a line for each. */
  terms: string[];
  notified: {
    everyRun: string[];
    failures: string[];
    channels: string[];
    afterFailures: number;
    owed: number;
    /** Where they come from, if the job names nobody. */
    source?: DefaultRecipients["source"];
  };
  runbook?: string;
  commands: { purpose: string; command: string }[];
  /** Takes `--run`. */
  logsCommand: string;
}

export interface RunLog {
  text?: string;
  /** Why there is no text. */
  absence?: string;
  /** Asking again may bring it. */
  hasFailed?: boolean;
}
