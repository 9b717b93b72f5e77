import { endedAt, ending, isAtGate, isBeingDeleted, KEPT_JOBS } from "../../cronjob/jobs.js";
import type { Job } from "../../kubernetes.js";
import { isUnnoted } from "../cronjob/relist.js";
import type { Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { isRecorded } from "./recorded.js";

/** Deletes the Jobs with a stored verdict that can go: those that will never start, and old ones whose log nobody is owed. */
export function pruneJobs({ stored, cronJob, jobs }: Pick<Situation, "stored" | "cronJob" | "jobs">): Effects {
  const recorded = jobs.filter((job) => !isBeingDeleted(job) && isRecorded(stored.ledger, job));
  const old = ["Complete", "Failed"].flatMap((type) =>
    recorded
      .filter((job) => ending(job)?.type === type)
      .sort((a, b) => endedAt(b) - endedAt(a))
      .slice(KEPT_JOBS),
  );
  const isOwed = ({ metadata }: Job): boolean =>
    stored.outbox?.some(({ run }) => run.jobName === metadata.name) ?? false;
  const disposable = [...recorded.filter(isAtGate), ...old.filter((job) => !isOwed(job))];
  return {
    writes: disposable
      .filter((job) => !(cronJob && isUnnoted(cronJob, job)))
      .map((job) => ({ kind: "deleteJob", job })),
  };
}
