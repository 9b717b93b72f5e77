// What the server tells a job's page. No environment, payload or command is among it.
import type { DayRow } from "../../core/archive/by-day.js";
import type { StepView } from "../../core/chain-view.js";
import type { OpenRunView } from "../../core/open-run-view.js";
import type { DefaultRecipients, Run, Status } from "../../core/resource/status.js";
import type { JobSummary, Mark } from "../views.js";

export interface GoingRun extends OpenRunView {
  /** Why it is not simply running. */
  holdUp?: string;
}

export interface EndedRun extends Run {
  mark: Mark;
  durationMs?: number;
  /** This or another run of its scheduled time has, so a rerun would do the work twice. */
  hasSucceeded: boolean;
  /** A run with a payload of its own cannot be repeated. */
  isRepeatable: boolean;
}

/** A run of this job or of another in its namespace. */
export interface RunName {
  name: string;
  jobName: string;
}

/** The answer to /api/job. It comes from the watch, and costs the API server nothing. */
export interface JobDetail extends JobSummary {
  /** Newest first. */
  runs: EndedRun[];
  /** Oldest first. */
  active: GoingRun[];
  lock?: { name: string; tenant?: string; sharedWith: string[]; line: RunName[] };
  pool?: { name: string; size: number; disagreement?: string; line: RunName[] };
  /** As far as the statuses tell. /api/job/holders knows better. */
  holders: Holders;
  /** How an observed CronJob is set. */
  cronJob?: Pick<NonNullable<Status["observed"]>, "concurrencyPolicy" | "startingDeadlineSeconds">;
  isInChain: boolean;
  /** The jobs that run after it, directly or not. */
  below: string[];
  /** The jobs that share its lock, its pool or its chain. */
  related: string[];
  /** Its exceptions, a line for each. */
  terms: string[];
  /** Its first and last day or time, a line for each. */
  bounds: string[];
  /** Set if it or its chain's head has exceptions. It changes when they do. */
  exceptionsVersion?: string;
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
  hasArchive: boolean;
  /** When this was last known to be current. Judged by a later time, its next run could look overdue. */
  asOf: number;
  /** Set if the viewer may act on the job. */
  uid?: string;
}

export interface Holder extends Partial<RunName> {
  /** Why no status names it as a holder. */
  oddity?: "Deleted" | "Edited";
}

export interface Holders {
  lock: Holder[];
  pool: Holder[];
  /** Why the Jobs and pods could not be read, so that some may be missing. */
  blindSpot?: string;
}

export interface Step extends Omit<StepView, "open" | "run"> {
  open?: GoingRun;
  run?: EndedRun;
}

export interface Chain {
  /** Absent until some step has had a run. */
  scheduledTime?: string;
  /** The nearest other occurrences that a status holds. */
  earlier?: string;
  later?: string;
  steps: Step[];
  /** The archive was asked for verdicts that the statuses have forgotten. */
  isArchived?: boolean;
  /** Why it gave none. */
  blindSpot?: string;
}

/** Occurrences that one exception keeps from running at their own time, and that fare alike. */
export interface Excepted {
  first: string;
  last: string;
  count: number;
  /** The cause and, if they cannot be moved, why not. */
  message: string;
  /** Where the first one goes. */
  movedTo?: string;
  verdict?: Run["verdict"];
}

export interface ComingExceptions {
  /** The job whose exceptions they are. */
  head: string;
  entries: Excepted[];
  /** Later ones are left out. */
  isCut: boolean;
  /** The Calendars whose days have no names here, since they could not be read. */
  unread: string[];
}

export interface RunLog {
  text?: string;
  /** The text is all that the archive has, and not only the end. */
  isArchived?: boolean;
  /** Prints the whole log. */
  command?: string;
  /** Why there is no text. */
  absence?: string;
  /** Asking again may bring it. */
  mayCome?: boolean;
}

export interface FoundRun {
  run?: EndedRun;
  /** Why there is none. */
  absence?: string;
}

export interface RunList {
  /** Newest first. */
  runs: EndedRun[];
  /** Older ones are left out. */
  isCut: boolean;
}

export interface DayCounts extends Pick<DayRow, "day" | "hasGap" | Lowercase<Run["verdict"]>> {
  medianMs?: number;
  longestMs?: number;
}

/** A piece of a job's calendar. Days are written as 2027-01-31, and are those of the job's zone. */
export interface Days {
  timeZone: string;
  today: string;
  /** Absent for a job that has been deleted. */
  created?: string;
  /** Each day from this one to `last` has been counted in full. */
  first: string;
  last: string;
  /** Those that have a verdict or a gap. */
  days: DayCounts[];
  /** A sentence for each gap that touches what was asked for. */
  gaps: string[];
  /** The `until` that asks for the rest, if any is left. */
  next?: string;
}
