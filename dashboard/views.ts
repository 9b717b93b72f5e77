// All that the server tells the page. No environment, payload or command is among it.
import type { PoolView } from "../core/pool-view.js";
import type { DefaultRecipients, OpenRun, Pause, Run, Silence, Status, Verdict } from "../core/resource/status.js";

export type { DayAhead, Pile } from "../core/day-ahead.js";
export type { Run, Verdict };

/** A stopped run is no failure, so it is marked apart. */
export type Mark = Verdict | "Stopped";

export interface JobName {
  namespace: string;
  name: string;
}

export interface JobSummary extends JobName, Pick<Status, "state" | "nextRunTime"> {
  /** Widest first. */
  pauses: (Pause & { inWords: string })[];
  silenced?: Silence & { inWords: string };
  /** For a step of a chain, such as `after extract`. */
  schedule: string;
  /** It only observes its CronJob, whose schedule and zone it has. While that cannot be read, the schedule is empty. */
  isObserved: boolean;
  /** Its parents. */
  after?: string[];
  /** The pool, if a run waits for one of its slots. */
  waitsForPool?: string;
  inWords?: string;
  timeZone: string;
  /** Newest first. */
  verdicts: Mark[];
  lastDurationMs?: number;
  isRunning: boolean;
  /** When the oldest run that goes on started. */
  runningSince?: string;
  /** A run that goes on has been warned of as slow. */
  isSlow: boolean;
  consecutiveFailures: number;
  lastFailure?: Run;
  /** Why a run cannot start, or why its runs are being skipped. */
  blocked?: string;
  /** Why the job is not Ready. */
  notReady?: string;
  /** Why its notifications do not arrive. */
  notNotified?: string;
  /** Which annotation cannot be read, and what follows from that. */
  badAnnotation?: string;
}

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
