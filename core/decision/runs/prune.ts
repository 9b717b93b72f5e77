import { endedAt, ending, isAtGate, isBeingDeleted } from "../../cronjob/jobs.js";
import type { Job } from "../../kubernetes.js";
import { keepOf } from "../../policy/keep.js";
import { isUnnoted } from "../cronjob/relist.js";
import type { Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { isRecorded } from "./recorded.js";

/** Deletes the Jobs with a stored verdict that can go: those that will never start, and old ones whose log nobody is owed. */
export function pruneJobs({
  spec,
  stored,
  cronJob,
  jobs,
}: Pick<Situation, "spec" | "stored" | "cronJob" | "jobs">): Effects {
  const recorded = jobs.filter((job) => !isBeingDeleted(job) && isRecorded(stored.ledger, job));
  const isOwed = ({ metadata }: Job): boolean =>
    stored.outbox?.some(({ run }) => run.jobName === metadata.name) ?? false;
  const disposable = [...recorded.filter(isAtGate), ...jobsBeyondKeep(spec, recorded).filter((job) => !isOwed(job))];
  return {
    writes: disposable
      .filter((job) => !(cronJob && isUnnoted(cronJob, job)))
      .map((job) => ({ kind: "deleteJob", job })),
  };
}

/** The finished Jobs that are older than those which the job keeps. */
export function jobsBeyondKeep(spec: Situation["spec"], jobs: Job[]): Job[] {
  const { successes, failures } = keepOf(spec);
  return Object.entries({ Complete: successes, Failed: failures }).flatMap(([type, kept]) =>
    jobs
      .filter((job) => ending(job)?.type === type)
      .sort((a, b) => endedAt(b) - endedAt(a))
      .slice(kept),
  );
}
