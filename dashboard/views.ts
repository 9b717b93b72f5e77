// What the server tells every view of the page. No environment, payload or command is among it.
import type { Pause, Run, Silence, Status, Verdict } from "../core/resource/status.js";

export type { DayAhead, Pile } from "../core/day-ahead.js";
export type { Run, Verdict };

/** A stopped run is no failure, so it is marked apart. */
export type Mark = Verdict | "Stopped";

export interface JobName {
  namespace: string;
  name: string;
}

/** Thousands are sent at once, so a flag that is false is left out. */
export interface JobSummary extends JobName, Pick<Status, "state" | "nextRunTime" | "overdue"> {
  /** Widest first. */
  pauses: (Pause & { inWords: string })[];
  /** Its state does not say so while it is also not ready, or has ended. */
  isSuspended?: true;
  silenced?: Silence & { inWords: string };
  /** For a step of a chain, such as `after extract`. */
  schedule: string;
  /** It only observes its CronJob, whose schedule and zone it has. While that cannot be read, the schedule is empty. */
  isObserved?: true;
  /** Its parents. */
  after?: string[];
  /** Why its runs wait, where that needs no mending: for a lock, a pool or a parent. */
  waits?: string[];
  inWords?: string;
  timeZone: string;
  /** Newest first. */
  verdicts: Mark[];
  lastDurationMs?: number;
  isRunning?: true;
  /** When the oldest run that goes on started. */
  runningSince?: string;
  /** A run that goes on has been warned of as slow. */
  isSlow?: true;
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

export interface Trouble {
  kind: "lost" | "refused";
  since: number;
  message: string;
}

/** A pause as the annotations of the cluster or a namespace have it. It shows also where no job can tell of it. */
export interface PlacePause extends Pause {
  /** Absent for the cluster's. */
  namespace?: string;
}

/** What is known beside the jobs. */
export interface Surroundings {
  pauses: PlacePause[];
  /** Set while no pod of the operator leads. */
  operatorDown?: { since?: string };
  /** Which of these could not be read, and why: a sentence for each. */
  blindSpots: string[];
}

/** The stream says something at least this often, so a longer silence is a dead link. */
export const HEARTBEAT_MS = 4000;

/** One message of the live stream. It ends when the login does. */
export interface Update extends Surroundings {
  /** By the API server's clock. */
  now: number;
  context: string;
  /** Set when only one namespace is shown. */
  scope?: { namespace: string; isForced: boolean };
  /** The viewer may not see the jobs of every namespace. */
  isPartial: boolean;
  trouble?: Trouble;
  /** The first list has come. */
  isLoaded: boolean;
  /** `changed` holds every job, in place of all that came before. */
  isWhole: boolean;
  changed: JobSummary[];
  /** Those that were deleted, and those that the viewer may no longer see. */
  removed: JobName[];
}

/** The answer to /api/session. Once a login has ended, every route under /api/ answers 401 and says why. */
export interface Session {
  /** Who has logged in. Only the shared dashboard has a login. */
  user?: string;
  /** Each POST sends it in CSRF_HEADER. */
  csrfToken: string;
}

export const CSRF_HEADER = "x-csrf-token";

/** The shared dashboard's own. */
export const LOGIN_PATHS = {
  /** Takes `next`, the path and query to come back to. */
  login: "/login",
  callback: "/callback",
  /** A POST. */
  signOut: "/sign-out",
  /** A page that needs no login, and starts none. */
  signedOut: "/signed-out",
} as const;
