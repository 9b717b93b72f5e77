import type { Job } from "../kubernetes.js";
import type { Draft } from "./draft.js";
import { endedAt, ending, isAtGate, isBeingDeleted, KEPT_JOBS } from "../cronjob/jobs.js";

/** The Jobs with a stored verdict that can go: those that will never start, and old ones whose log nobody is owed. */
export function disposableJobs(draft: Draft): Job[] {
  const recorded = draft.jobs.filter((job) => !isBeingDeleted(job) && draft.isRecorded(job));
  const old = ["Complete", "Failed"].flatMap((type) =>
    recorded
      .filter((job) => ending(job)?.type === type)
      .sort((a, b) => endedAt(b) - endedAt(a))
      .slice(KEPT_JOBS),
  );
  const isOwed = ({ metadata }: Job): boolean =>
    draft.status.outbox?.some(({ run }) => run.jobName === metadata.name) ?? false;
  return [...recorded.filter(isAtGate), ...old.filter((job) => !isOwed(job))];
}
