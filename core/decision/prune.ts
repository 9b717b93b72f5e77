import type { Job } from "../kubernetes.js";
import type { Status } from "../resource/status.js";
import { ending, scheduledTimeOf } from "./jobs.js";
import type { Write } from "./plan.js";

/** How many successes, and how many failures, keep their Job and so their log. */
const KEPT_JOBS = 3;

/** Deletes an old Job, once its verdict is stored and nobody is owed its log. */
export function pruneJob(jobs: Job[], { ledger, outbox = [] }: Status): Write | undefined {
  const recorded = jobs
    .filter(({ metadata }) => !metadata.deletionTimestamp && ledger?.recorded?.includes(metadata.uid))
    .sort((a, b) => scheduledTimeOf(b) - scheduledTimeOf(a));
  const job = ["Complete", "Failed"]
    .flatMap((type) => recorded.filter((job) => ending(job)?.type === type).slice(KEPT_JOBS))
    .find(({ metadata }) => !outbox.some(({ run }) => run.jobName === metadata.name));
  return job && { kind: "deleteJob", job };
}
