import { endedAt, ending, isAtGate, isBeingDeleted } from "../../cronjob/jobs.js";
import { skipExitCodesOf } from "../../cronjob/skip-codes.js";
import type { Job } from "../../kubernetes.js";
import { keepOf } from "../../policy/keep.js";
import { MINUTE } from "../../time.js";
import { jobsKeptForArchive } from "../archive/kept-jobs.js";
import { isUnnoted } from "../cronjob/relist.js";
import { lastScheduled } from "../cronjob/ticks.js";
import type { Effects } from "../effects.js";
import { holdAt, holdsOf } from "../ledger/holds.js";
import { firstUnaccounted } from "../ledger/watermark.js";
import type { Situation } from "../situation.js";
import { isRecorded } from "./recorded.js";

type Input = Pick<Situation, "spec" | "stored" | "cronJob" | "jobs" | "installation" | "isQuotaTight" | "now">;

/** Deletes the Jobs with a stored verdict that can go: those that will never start, and old ones whose log nobody is owed. */
export function pruneJobs(input: Input): Effects {
  const { spec, stored, cronJob, jobs } = input;
  const recorded = jobs.filter((job) => !isBeingDeleted(job) && isRecorded(stored.ledger, job));
  const old = jobsBeyondKeep(spec, recorded);
  const forArchive = jobsKeptForArchive(input);
  const isOwed = ({ metadata: { name } }: Job): boolean =>
    forArchive.names.has(name) || (stored.outbox?.some(({ run }) => run.jobName === name) ?? false);
  const disposable = [...recorded.filter(isAtGate), ...old.filter((job) => !isOwed(job) && !explainsASkip(input, job))];
  return {
    writes: disposable
      .filter((job) => !(cronJob && isUnnoted(cronJob, job)))
      .map((job) => ({ kind: "deleteJob", job })),
    wakeTimes: forArchive.wakeTimes,
  };
}

/** The finished Jobs that are older than those which the job keeps. */
export function jobsBeyondKeep(spec: Situation["spec"], jobs: Job[]): Job[] {
  const { successes, failures } = keepOf(spec);
  return Object.entries({ Complete: successes, Failed: failures }).flatMap(([type, kept]) =>
    jobs
      .filter((job) => keptAs(job) === type)
      .sort((a, b) => endedAt(b) - endedAt(a))
      .slice(kept),
  );
}

/** To Kubernetes, a Job that declined by its exit code has failed. It must not push out the logs of real failures. */
function keptAs(job: Job): string | undefined {
  const end = ending(job);
  return end?.reason === "PodFailurePolicy" && skipExitCodesOf(job).length > 0 ? "Complete" : end?.type;
}

/** Whether the Job may have blocked a tick that has no verdict yet. Were it deleted, a restart would call that tick Missed. */
function explainsASkip(input: Input, job: Job): boolean {
  const { stored, cronJob, now } = input;
  const tick = cronJob && firstUnaccounted(stored.ledger, Math.min(now, lastScheduled(cronJob)));
  return tick !== undefined && holdAt(tick.time, holdsOf({ ...input, jobs: [job] }), MINUTE) !== undefined;
}
