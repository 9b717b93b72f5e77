import type { Readable } from "node:stream";
import type { Job, Pod } from "../core/kubernetes.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Client, Query } from "../kube/client.js";

/** Words an error for the person who looks at the page. */
export type Explain = (error: unknown) => string;

/** The cluster, as whoever serves the dashboard reaches it. */
export interface Source {
  client: Client;
  context: string;
  /** Shown when the user may not see every namespace. */
  namespace: string;
  /** What a pasted command needs to reach this cluster, beside the namespace. */
  flags: string[];
  jobsOf: (scheduledJob: ScheduledJob) => Promise<Job[]>;
  lastPodWithLog: (scheduledJob: ScheduledJob, job: Job) => Promise<Pod | undefined>;
  openLog: (job: Job, pod: Pod, query: Query, signal: AbortSignal) => Promise<Readable>;
  explain: Explain;
}
