// All that the server tells the page. No environment, payload or command is among it.
import type { OpenRun, Run, Status, Verdict } from "../core/resource/status.js";

export type { DayAhead, Pile } from "../core/day-ahead.js";
export type { Run, Verdict };

export interface JobName {
  namespace: string;
  name: string;
}

export interface JobSummary extends JobName, Pick<Status, "state" | "nextRunTime"> {
  disabled?: Status["disabled"] & { inWords: string };
  schedule: string;
  inWords?: string;
  timeZone: string;
  /** Newest first. */
  verdicts: Verdict[];
  lastDurationMs?: number;
  isRunning: boolean;
  consecutiveFailures: number;
  lastFailure?: Run;
  /** Why a run cannot start, or why its runs are being skipped. */
  blocked?: string;
  /** Why the job is not Ready. */
  notReady?: string;
  /** Why its notifications do not arrive. */
  notNotified?: string;
}

export interface JobDetail extends JobSummary {
  runs: (Run & { durationMs?: number })[];
  active: Pick<OpenRun, "jobName" | "scheduledTime" | "trigger" | "admitted" | "waiting">[];
  lock?: { name: string; tenant?: string; sharedWith: string[]; holders: { name: string; jobName: string }[] };
  notified: { everyRun: string[]; failures: string[]; channels: string[]; afterFailures: number; owed: number };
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

export interface Trouble {
  kind: "lost" | "refused";
  since: number;
  message: string;
}

/** One message of the live stream. */
export interface Update {
  context: string;
  /** Set when only one namespace is shown. */
  scope?: { namespace: string; isForced: boolean };
  trouble?: Trouble;
  /** The first list has come. */
  isLoaded: boolean;
  /** `changed` holds every job, in place of all that came before. */
  isWhole: boolean;
  changed: JobSummary[];
  removed: JobName[];
}
