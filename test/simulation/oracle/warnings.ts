// Slow and NoSuccess each come once, when they are true, and only then.
import type { Json } from "../journal.js";
import { SECOND, timeOfDay } from "../time.js";
import type { Facts, Violation, Warning } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { couldNotSeeSuccess, lostLastSuccess } from "./limits.js";
import { isRepeat } from "./verdict-log.js";
import { lineageOf } from "./waves.js";
import { REACTION_MS } from "./weather.js";

/** Kubernetes records whole seconds. */
const ROUNDING_MS = SECOND;

export function* warningsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    const warningsOf = (wanted: string) => facts.warningsOf(job).filter(({ notice }) => notice === wanted);
    yield* slowIsTrue(warningsOf("Slow"), job);
    yield* slowIsTold(warningsOf("Slow"), job, facts);
    yield* noSuccessIsTrue(warningsOf("NoSuccess"), job, facts);
    yield* noSuccessIsTold(warningsOf("NoSuccess"), job, facts);
  }
}

/** How long a run may take by each spec and each history of the span. */
function slowLimitsDuring(job: JobRecord, from: number, to: number): number[] {
  return job
    .specsDuring(from, to)
    .flatMap(({ alerts: { slowAfterSeconds = Infinity, slowFactor = Infinity } = {} }) =>
      job.statusesDuring(from, to).map(({ runs }) => Math.min(slowAfterSeconds * SECOND, slowFactor * usualOf(runs))),
    );
}

function usualOf(runs: Json[]): number {
  const durations = runs
    .filter(({ verdict }) => verdict === "Succeeded")
    .map(({ startTime, endTime }) => Date.parse(endTime) - Date.parse(startTime))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const median = (durations[(durations.length - 1) >> 1] + durations[durations.length >> 1]) / 2;
  return durations.length > 0 ? Math.max(median, SECOND) : Infinity;
}

function* slowIsTrue(warnings: Warning[], job: JobRecord): Generator<Violation> {
  const warned = new Set<unknown>();
  for (const { run, owedAt } of warnings) {
    const kubeJob = job.kubeJobs.findLast(
      ({ name, containers }) => name === run.jobName && containers[0]?.from <= owedAt,
    );
    if (warned.has(kubeJob)) yield { kind: "warning: Slow came twice", detail: run.jobName };
    warned.add(kubeJob);
    const { containers = [], createdAt, endedAt } = kubeJob ?? {};
    const retries = Math.max(...job.specsDuring(job.createdAt, createdAt).map((spec) => spec.retries));
    const isLast = containers.at(-1)?.hasSucceeded || containers.length > retries;
    const end = Math.min(owedAt, Math.max(containers.at(-1)?.to, isLast ? 0 : endedAt));
    const limit = Math.min(...slowLimitsDuring(job, owedAt - 1, owedAt));
    if (!(end - containers[0]?.from + ROUNDING_MS >= limit))
      yield { kind: "warning: Slow, though it was not", detail: `${run.jobName} at ${timeOfDay(owedAt)}` };
  }
}

function* slowIsTold(warnings: Warning[], job: JobRecord, facts: Facts): Generator<Violation> {
  for (const { name, containers, endedAt } of job.kubeJobs) {
    const isSlow = ({ from, to }) => {
      const limits = slowLimitsDuring(job, from, to);
      const due = from + (limits.length > 0 ? Math.max(...limits) : Infinity) + ROUNDING_MS;
      const end = Math.min(to, endedAt, job.cutShortAt(name));
      return due + REACTION_MS < end && couldWarn(job, facts, due);
    };
    if (containers.some(isSlow) && !warnings.some(({ run }) => run.jobName === name))
      yield { kind: "warning: nothing told of a slow run", detail: name };
  }
}

/** The success of a backfill or a rerun counts only if it is of the newest occurrence, so nothing is asked about it. */
function* noSuccessIsTrue(warnings: Warning[], job: JobRecord, facts: Facts): Generator<Violation> {
  const successes = job.verdicts.given.filter(({ run }) => run.verdict === "Succeeded");
  for (const [index, { owedAt }] of warnings.entries()) {
    const detail = `${job.name} at ${timeOfDay(owedAt)}`;
    const last = warnings[index - 1]?.owedAt;
    if (last && !successes.some(({ time }) => last <= time && time <= owedAt))
      yield { kind: "warning: NoSuccess came twice", detail };

    const since = owedAt - Math.min(...noSuccessLimitsDuring(job, owedAt, owedAt)) + ROUNDING_MS;
    const isOverlooked = ({ run, time }: Json) => {
      const kubeJob = job.kubeJobs.findLast(({ name, createdAt }) => name === run.jobName && createdAt <= time);
      const end = kubeJob?.containers.at(-1)?.to;
      const isKnown = time <= owedAt || (end < owedAt - REACTION_MS && !couldNotSeeSuccess(kubeJob, owedAt, facts));
      return !isRepeat(run) && end > since && isKnown;
    };
    if (since < job.createdAt || (successes.some(isOverlooked) && !lostLastSuccess(facts, owedAt)))
      yield { kind: "warning: NoSuccess, though there was one", detail };
  }
}

function* noSuccessIsTold(warnings: Warning[], job: JobRecord, facts: Facts): Generator<Violation> {
  const successes = job.verdicts.given.filter(({ run }) => run.verdict === "Succeeded");
  for (const { time, run } of [{ time: job.createdAt, run: {} }, ...successes]) {
    const next = successes.find((other) => other.run !== run && other.time >= time)?.time ?? facts.journal.now;
    const due = time + Math.max(...noSuccessLimitsDuring(job, time, next));
    // Only time within the bounds counts.
    const heads = lineageOf(job, facts, time, next).flatMap((member) => member.specsDuring(time, next));
    if (heads.some(({ notBefore, notAfter }) => notBefore ?? notAfter)) continue;
    if (isRepeat(run) || due + REACTION_MS >= next) continue;
    // Whatever delays the alert has ended long before the history does.
    const latest = couldWarn(job, facts, due) ? due + REACTION_MS : next === facts.journal.now ? next : undefined;
    if (latest && !warnings.some(({ owedAt }) => time <= owedAt && owedAt <= latest))
      yield { kind: "warning: nothing told that no run succeeds", detail: `${job.name} by ${timeOfDay(latest)}` };
  }
}

function noSuccessLimitsDuring(job: JobRecord, from: number, to: number): number[] {
  return job.specsDuring(from, to).map(({ alerts }) => (alerts?.noSuccessForSeconds ?? Infinity) * SECOND);
}

function couldWarn(job: JobRecord, facts: Facts, due: number): boolean {
  const isSilenced = facts.silencedSpans(job).some(({ from, to }) => from <= due + REACTION_MS && to >= due);
  return !isSilenced && facts.wasCalm(due, due + REACTION_MS);
}
