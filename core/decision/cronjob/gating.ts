// Forbid keeps only a CronJob's own ticks apart, and only those that it has listed. Anything more needs the gate.
import { isGated } from "../../cronjob/gate.js";
import { isAtGate, isBeingDeleted, tickOf } from "../../cronjob/jobs.js";
import { lockIdOn } from "../../cronjob/labels.js";
import { isAlwaysGated } from "../../cronjob/render.js";
import { isOwnedBy } from "../../kubernetes.js";
import { LABELS } from "../../names.js";
import { holdersOf } from "../admission/holders.js";
import { lookUpJobs, type Effects } from "../effects.js";
import type { Situation } from "../situation.js";

export type GatingInput = Pick<
  Situation,
  "spec" | "stored" | "cronJob" | "jobs" | "pods" | "lock" | "lockOf" | "lookedUp" | "now"
>;

/** @param lockId The lock that the CronJob is to have. */
export function needsGate(input: GatingInput, lockId: string | undefined): Effects & { isNeeded: boolean } {
  const { spec, stored, cronJob, lookedUp } = input;
  if (isAlwaysGated(spec)) return { isNeeded: true };
  if (lockId === undefined) return { isNeeded: false };
  // The CronJob of a job that had a pool, or replaced its runs, has no other lock until it has been rewritten.
  if (lockIdOn(cronJob) !== undefined && cronJob?.spec.concurrencyPolicy === "Allow") return { isNeeded: true };
  const lock = input.lock?.id === lockId ? input.lock : input.lockOf(lockId);
  const hasOtherRuns = stored.active?.some(({ trigger, admitted }) => trigger !== "Schedule" || !admitted);
  if (lock.peers.length > 0 || stored.ledger.backfill || hasOtherRuns) return { isNeeded: true };

  const ticks = input.jobs.filter(
    (job) => cronJob && isOwnedBy(job, cronJob) && tickOf(job) !== undefined && !isBeingDeleted(job),
  );
  // The next visit forgets that a pod has vanished, so to open the gate for that would make it flicker.
  const asCached = { ...input, lookedUp: { ...lookedUp, vanishedPods: new Set<string>() } };
  const { jobs, pods, lookups, wakeTimes } = holdersOf(asCached, lock);
  if (ticks.some(isAtGate) || jobs.some((job) => !ticks.includes(job))) return { isNeeded: true, wakeTimes };

  const strangers = pods.filter((pod) => !ticks.some((job) => isOwnedBy(pod, job)));
  const isGateClosed = cronJob !== undefined && isGated(cronJob);
  if (strangers.length === 0) return { isNeeded: false, lookups: isGateClosed ? lookups : [] };
  // A pod may only seem to have no Job, because its watch is ahead of the Jobs'.
  const names = strangers.flatMap(({ metadata }) => metadata.labels?.[LABELS.jobName] ?? []);
  return { isNeeded: true, lookups: isGateClosed ? [] : lookUpJobs(names, lookedUp) };
}
