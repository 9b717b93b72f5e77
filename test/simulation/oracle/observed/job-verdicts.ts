// Each Job has one verdict, which agrees with what Kubernetes says of it.
import type { Json } from "../../journal.js";
import { SECOND, wholeSecond } from "../../time.js";
import { ownerOf } from "../../world/objects.js";
import type { Violation } from "../facts.js";
import type { ObservedFacts, PlainJob } from "./facts.js";

export function* oneVerdictForEachJob(facts: ObservedFacts): Generator<Violation> {
  const runs = facts.record.verdicts.entries.filter(({ jobName }) => jobName);
  for (const name of new Set([...facts.jobs.map((job) => job.name), ...runs.map(({ jobName }) => jobName)])) {
    // The controller fires a tick again if it could not note it, and its Job has gone.
    const jobs = facts.jobs.filter((job) => job.name === name && !endedBeforeTheWatch(job, facts));
    const verdicts = runs.filter(({ jobName }) => jobName === name);
    const detail = `${name} has ${JSON.stringify(verdicts)}`;
    if (verdicts.length > jobs.length) yield { kind: "observed: a verdict too many for a Job", detail };
    else if (verdicts.length < jobs.filter((job) => isOwed(job, facts)).length)
      yield { kind: "observed: a Job without a verdict", detail };
    else if (!verdicts.every((run) => jobs.some((job) => agrees(run, job, facts))))
      yield { kind: "observed: a verdict that its Job belies", detail };
  }
}

function endedBeforeTheWatch({ finishedAt, goneAt }: PlainJob, { record }: ObservedFacts): boolean {
  return Math.min(finishedAt, goneAt) < wholeSecond(record.createdAt) - SECOND;
}

/** A Job that has lost its owner cannot be told from anyone else's. */
export function isOwed({ createdAt, finishedAt, orphanedAt, goneAt }: PlainJob, facts: ObservedFacts): boolean {
  const began = facts.record.createdAt;
  if (createdAt < began && finishedAt < facts.settledAfter(began)) return false;
  const lostAt = Math.min(orphanedAt, goneAt);
  return lostAt === Infinity || !facts.mayHaveMissed(lostAt);
}

function agrees({ verdict, reason, trigger, scheduledTime }: Json, job: PlainJob, facts: ObservedFacts): boolean {
  if (job.tick ? trigger !== "Schedule" || Date.parse(scheduledTime) !== job.tick : trigger !== "Manual") return false;
  // Only its owner tells whose a Job is that was made by hand.
  const lostAt = job.tick ? job.goneAt : Math.min(job.goneAt, job.orphanedAt);
  const mayBeUnseen =
    lostAt < Infinity &&
    facts.mayHaveMissed(
      Math.min(job.finishedAt, lostAt),
      job.finishedAt < Infinity ? Math.max(job.finishedAt, lostAt) : lostAt,
    );
  if (verdict === "Unknown") return mayBeUnseen;
  if (job.condition)
    return verdict === (job.condition === "Complete" ? "Succeeded" : "Failed") && reason !== "Replaced";
  // It was deleted under way, perhaps just before its last pod was counted.
  if (verdict === "Succeeded") return hasDoneItsWork(job, facts);
  return verdict === "Failed" && (!isDeleterKnown(job, facts) || (reason === "Replaced") === job.wasReplaced);
}

/** Nothing says who deleted a Job. Only the time and the CronJob's settings tell that it was replaced. */
function isDeleterKnown({ goneAt, wasReplaced }: PlainJob, facts: ObservedFacts): boolean {
  const isNear = ({ time }: { time: number }) => Math.abs(time - goneAt) < 15 * SECOND;
  return (
    facts.wasCalm(goneAt, goneAt + 15 * SECOND) &&
    !facts.edits.some(isNear) &&
    (wasReplaced || !facts.ticks.some(isNear))
  );
}

function hasDoneItsWork({ uid }: PlainJob, { journal }: ObservedFacts): boolean {
  const { spec } = journal.all("change").find(({ object }) => object.metadata.uid === uid).object;
  const successes = journal
    .all("containerEnd")
    .filter(({ pod, hasSucceeded }) => hasSucceeded && ownerOf(pod).uid === uid);
  return successes.length >= spec.completions;
}
