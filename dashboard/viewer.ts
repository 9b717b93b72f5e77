import type { ArchivedGap, ArchivedRun, HistoryQuery, LogQuery, Page } from "../core/archive/reading.js";
import type { Session } from "./views.js";

/** As kubectl would need them: `list scheduledjobs`, `get pods/log` and `patch scheduledjobs`. */
export type Right = "list" | "logs" | "patch";

/** The archive, as far as one viewer may read it. A call that rejects says why in words that they may read. */
export interface Archive {
  verdicts(query: HistoryQuery): Promise<Page<ArchivedRun>>;
  gaps(query: HistoryQuery): Promise<Page<ArchivedGap>>;
  log(query: LogQuery): Promise<{ content: Buffer } | { missing: string }>;
}

/** The person who has sent a request. */
export interface Viewer extends Session {
  /** Each URL of the page must carry it. */
  urlToken?: string;
  /** The name that goes beside their actions. */
  author(): Promise<string | undefined>;
  /** Without a namespace: in all of them. A stream asks at each update, so the answers must be remembered for a while. */
  may(right: Right, namespace?: string, name?: string): Promise<boolean>;
  /** A stream outlasts the request that the guard let in. */
  isLoggedIn(): boolean;
  /** Ask it only about a job that has `status.archive`. */
  archive?: Archive;
}
