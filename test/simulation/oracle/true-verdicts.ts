// Promise 1: a verdict comes with its reason, and both are true.
import { MINUTE, SECOND } from "../time.js";
import { hasTimingChanged, metAnotherOnMoving, wasKeptByCalendar } from "./calendars.js";
import { hadLaterWave, wasChainBroken, wasRuledOut } from "./chains.js";
import { IN_FLIGHT_MS, originOf, runOf, type Facts, type KubeJob, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import {
  bypassedTheGate,
  endedUnseen,
  hadJobFiredByAdmission,
  hadJobGoneAtOnce,
  hadJobThatCameAndWent,
  keptItsLockUntil,
  leftNoTrace,
  mayHaveGoneUnseen,
  startedUnseen,
  warnedOfItsPod,
  wasRevivedByAdmission,
} from "./limits.js";
import { wasPoolFull } from "./pools.js";
import { isSurelyInherited, turnOf } from "./waves.js";
import { isRepeat, spanOf, type Verdict } from "./verdict-log.js";
import { isNotOfMail, REACTION_MS } from "./weather.js";

export function* trueVerdicts(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    for (const verdict of job.verdicts.given) {
      const flaw = flawOf(verdict, job, facts);
      const { scheduledTime, trigger, verdict: word, reason, message = "" } = verdict.run;
      const detail = `${job.name} at ${scheduledTime} (${trigger}): ${word} (${reason}) ${message}`;
      if (flaw) yield { kind: `1: ${flaw}`, detail };
    }
    for (const kubeJob of job.kubeJobs.filter(({ containers }) => containers.length > 0)) {
      const { time } = runOf(kubeJob);
      const isToldOf = ({ run }: Verdict) =>
        run.jobName === kubeJob.name ||
        (run.verdict === "Unknown" && spanOf(run).from <= time && time <= spanOf(run).to);
      if (bypassedTheGate(kubeJob) || leftNoTrace(kubeJob, facts)) continue;
      if (!job.verdicts.given.some(isToldOf))
        yield { kind: "1: no verdict names a Job that ran", detail: kubeJob.name };
      if (wasFirmlyDisabled(kubeJob, facts)) yield { kind: "1: a disabled job ran", detail: kubeJob.name };
    }
  }
}

/** The Jobs that were made for an entry's run or, if it stands for several, for its first and its last. */
function jobsFor({ run }: Verdict, job: JobRecord): KubeJob[] {
  const { from, to } = spanOf(run);
  return job.kubeJobs.filter((kubeJob) => {
    const { origin, time } = runOf(kubeJob);
    return (
      kubeJob.name === run.jobName ||
      (origin !== "Manual" &&
        origin !== "Rerun" &&
        origin === originOf(run) &&
        run.origin === job.shownRuns.get(kubeJob.name)?.origin &&
        [from, to].includes(time))
    );
  });
}

function flawOf(verdict: Verdict, job: JobRecord, facts: Facts): string | undefined {
  const { run, time } = verdict;
  const kubeJobs = jobsFor(verdict, job);
  if (kubeJobs.some(bypassedTheGate)) return undefined;
  const containers = kubeJobs.flatMap(({ containers }) => containers);
  const hasSucceeded = containers.some((container) => container.hasSucceeded);
  if (run.verdict === "Succeeded") return hasSucceeded ? undefined : "Succeeded, though it did not";
  if (!run.reason || !run.message) return "a verdict without its reason";

  const from = isRepeat(run) ? job.createdAt : spanOf(run).from;
  const due = isSurelyInherited(run, job) && !run.count ? Math.min(turnOf(run, job), time) - IN_FLIGHT_MS : from;
  if (run.verdict === "Unknown") {
    const isExcused =
      mayHaveGoneUnseen(facts, from, time) ||
      hadJobGoneAtOnce(job, spanOf(run)) ||
      (containers.length === 0 && hadJobFiredByAdmission(job, facts, spanOf(run)));
    return isExcused ? undefined : "Unknown, though the operator was watching";
  }
  if (run.verdict === "Failed") {
    const isExcused = (kubeJob: KubeJob) =>
      kubeJob.deletedByUserAt < Infinity && (endedUnseen(kubeJob, facts) || warnedOfItsPod(kubeJob, verdict));
    if (run.reason === "Deleted" && kubeJobs.some(isExcused)) return undefined;
    if (hasSucceeded) return `Failed (${run.reason}), though it succeeded`;
    const wasSeenToStart = containers.length === 1 && !startedUnseen(containers[0], facts);
    return run.reason === "NeverStarted" && wasSeenToStart && !job.specsDuring(from)[0].retries
      ? "NeverStarted, though it started"
      : undefined;
  }
  if (kubeJobs.some((kubeJob) => leftNoTrace(kubeJob, facts))) return undefined;
  const isReplaced = job.verdicts.given.some(
    (later) => later.time > time && kubeJobs.some(({ name }) => name === later.run.jobName),
  );
  if (isReplaced && hadJobThatCameAndWent(job, facts, spanOf(run))) return undefined;
  if (wasRevivedByAdmission(run, job, facts) && (isReplaced || containers.length === 0)) return undefined;
  if (containers.length > 0) return `${run.verdict}, though it ran`;
  return hadCause(verdict, job, facts, due) ? undefined : `${run.verdict} (${run.reason}) without a cause`;
}

/** Without this, an operator that ran nothing and said so would pass. */
function hadCause(verdict: Verdict, job: JobRecord, facts: Facts, due: number): boolean {
  const { run, time } = verdict;
  const specs = job.specsDuring(due, time);
  switch (run.reason) {
    case "Suspended":
      return specs.some(({ suspend }) => suspend);
    case "SchedulingDisabled":
      return wasDisabled(job, facts, due, time);
    case "ScheduleChanged":
      return hasTimingChanged(job, facts, isRepeat(run) ? due : spanOf(run).from, time);
    case "Coalesced":
      return (
        metAnotherOnMoving(verdict, job, facts) ||
        (specs.some(({ catchUp }) => catchUp === "Latest") &&
          (hadLaterWave(verdict, job, facts) ||
            [wasDisabled, wasHindered, wasPoolFull].some((was) => was(job, facts, due, time))))
      );
    case "Excepted":
    case "CalendarMissing":
      return wasKeptByCalendar(verdict, job, facts);
    case "Upstream":
      return wasRuledOut(verdict, job, facts);
    case "ChainBroken":
      return wasChainBroken(verdict, job, facts);
    case "PoolFull":
      return specs.some(({ pool }) => pool) && (wasPoolFull(job, facts, due, time) || !facts.wasCalm(due, time));
    case "LockHeld":
      return wasLockTaken(job, facts, due - MINUTE, time, due);
    default:
      return wasHindered(job, facts, due, time);
  }
}

/** Whether a run other than this occurrence's may have held the job's lock in the span. */
function wasLockTaken(job: JobRecord, facts: Facts, from: number, to: number, due: number): boolean {
  const keys = job.keysDuring(from, to).filter(Boolean);
  return [...facts.kubeJobs.values()].some((other) => {
    const isItsOwn = other.job === job && other.name.endsWith(`-${due / MINUTE}`);
    const end = Math.max(keptItsLockUntil(other, facts), ...other.containers.map((container) => container.to));
    const shares = other.job === job || other.job.keysDuring(other.createdAt, to).some((key) => keys.includes(key));
    return !isItsOwn && shares && other.createdAt <= to && end >= from;
  });
}

/** Trouble can keep the operator from enabling a job, for as long as it lasts and a backoff more. A stated end is exact. */
function wasDisabled(job: JobRecord, facts: Facts, due: number, to: number): boolean {
  const earliest = due - (facts.wasCalm(due, due) ? REACTION_MS : Infinity);
  return facts.disabledSpans(job).some((span) => span.from <= to && span.to >= earliest && due < span.until);
}

/** Whether an occurrence started although the operator had had time and peace to disable its job. */
function wasFirmlyDisabled(kubeJob: KubeJob, facts: Facts): boolean {
  const [{ origin, time }, [{ from: startedAt }]] = [runOf(kubeJob), kubeJob.containers];
  const disabling = facts
    .disabledSpans(kubeJob.job)
    .find(({ from, to }) => from < time - REACTION_MS && to > startedAt);
  return origin === "Schedule" && !!disabling && facts.wasCalm(disabling.from, startedAt);
}

function wasHindered(job: JobRecord, facts: Facts, due: number, to: number): boolean {
  // A backoff outlasts its cause.
  const from = due - 2 * MINUTE;
  const keys = job.keysDuring(from, to).filter(Boolean);
  const isItOrItsPeer = (other?: JobRecord) =>
    other === job || other?.keysDuring(other.createdAt, to).some((key) => keys.includes(key));
  // A foreign CronJob stays, and a split waits for the next Job.
  const wasMeddledWith = facts.journal.all("step").some(({ time, step: [name, target] }) => {
    const isInEffect = name === "deleteCronJob" ? time >= from : name === "splitSync" || name === "foreignCronJob";
    return isInEffect && time <= to && isItOrItsPeer(facts.everyJob.get(target as string));
  });
  return (
    facts.wasTroubled(from, to, isNotOfMail) ||
    wasMeddledWith ||
    job.specsDuring(due - SECOND, to).length > 1 ||
    wasLockTaken(job, facts, due, to, due)
  );
}
