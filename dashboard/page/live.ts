// What the page knows of the cluster, and how old that is.
import { HEARTBEAT_MS, type JobName, type JobSummary, type Update } from "../views.js";
import type { Connection } from "./stream.js";

export interface Live extends Omit<Update, "now" | "isWhole" | "changed" | "removed"> {
  /** The same object for as long as no job changes. */
  jobs: Map<string, JobSummary>;
  connection: Connection;
  /**
   * The page's only clock. It is the server's, and moves on only with an update, about once a heartbeat. So neither a
   * wrong clock in the browser nor a time without news makes a run look overdue.
   */
  now: number;
  /** Since when what is shown may be out of date. */
  staleSince?: number;
}

export const NOTHING_YET: Live = {
  jobs: new Map(),
  connection: { state: "connecting" },
  now: 0,
  context: "",
  isLoaded: false,
  isPartial: false,
  pauses: [],
  blindSpots: [],
};

/** Updates come five times a second from a busy cluster, and what goes by the clock need not. */
const CLOCK_STEP_MS = 0.75 * HEARTBEAT_MS;

export function keyOf({ namespace, name }: JobName): string {
  return `${namespace}/${name}`;
}

export function withUpdate(live: Live, { now, isWhole, changed, removed, ...state }: Update): Live {
  const hasNews = isWhole || changed.length > 0 || removed.length > 0;
  const jobs = hasNews ? new Map(isWhole ? [] : live.jobs) : live.jobs;
  for (const job of changed) jobs.set(keyOf(job), job);
  for (const job of removed) jobs.delete(keyOf(job));
  return {
    ...state,
    jobs,
    connection: { state: "open" },
    now: Math.abs(now - live.now) < CLOCK_STEP_MS ? live.now : now,
    // A server that has slept notices its trouble long after its last news.
    staleSince: state.trouble && Math.min(state.trouble.since, live.staleSince ?? (live.now || now)),
  };
}

export function withBreak(live: Live, connection: Connection): Live {
  if (connection.state === "refused") return { ...NOTHING_YET, connection };
  return { ...live, connection, staleSince: live.staleSince ?? (live.now || undefined) };
}
