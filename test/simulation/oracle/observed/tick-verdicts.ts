// Each tick has one verdict. That of a tick without a Job says what kept it from starting.
import type { Json } from "../../journal.js";
import { intervalOf, MINUTE, minuteAfter, SECOND, timeOfDay } from "../../time.js";
import type { Violation } from "../facts.js";
import { countOf, covers, spanOf } from "../verdict-log.js";
import { isSameSchedule, ticksOf, type ObservedFacts, type Period, type PlainJob, type Tick } from "./facts.js";
import { isOwed } from "./job-verdicts.js";

/** Kubernetes gives the time of an edit in whole seconds, and its controller takes a moment. */
const BLUR_MS = 1.5 * SECOND;

export function* oneVerdictForEachTick(facts: ObservedFacts): Generator<Violation> {
  const scheduled = facts.record.verdicts.entries.filter(({ trigger }) => trigger !== "Manual");
  const jobless = scheduled.filter(({ jobName }) => !jobName);
  const namesIt = (run: Json, time: number) => Object.values(spanOf(run)).includes(time);
  // An entry that stands for several ticks may reach over others.
  const verdictsOf = (time: number): Json[] => {
    const named = scheduled.filter((run) => namesIt(run, time));
    return named.length > 0 ? named : jobless.filter((run) => countOf(run) > 2 && covers(run, time)).slice(0, 1);
  };

  for (const tick of facts.ticks) {
    const verdicts = verdictsOf(tick.time);
    const jobs = facts.jobs.filter((job) => job.tick === tick.time);
    const detail = `${timeOfDay(tick.time)} has ${JSON.stringify(verdicts)}`;
    if (verdicts.length > Math.max(1, jobs.length)) yield { kind: "observed: a tick with two verdicts", detail };
    if (isInDoubt(tick.time, facts)) continue;
    if (verdicts.length === 0 && !wasShifted(tick.time, facts))
      yield { kind: "observed: a tick without a verdict", detail };
    for (const run of verdicts.filter(({ jobName }) => !jobName)) {
      const outcome = run.verdict === "Skipped" ? `Skipped (${run.reason})` : run.verdict;
      if (run.reason === "Suspended" && jobs.some((job) => ranInUnseenResumption(job, facts))) continue;
      if (run.verdict === "Missed" && jobs.some((job) => leftNoTrace(job, facts))) continue;
      if (jobs.length > 0 && run.verdict !== "Unknown")
        yield { kind: `observed: ${outcome} for a tick that ran`, detail };
      else if (!hasCause(run, tick, facts)) yield { kind: `observed: ${outcome} without a cause`, detail };
    }
  }

  for (const run of jobless) {
    const { from, to } = spanOf(run);
    const times = possibleTicks(from, to, facts);
    const sure = facts.ticks.filter(
      ({ time }) => verdictsOf(time)[0] === run && !isInDoubt(time, facts) && !wasShifted(time, facts),
    );
    if (!times.has(from) || !times.has(to) || times.size < countOf(run))
      yield { kind: "observed: a verdict without a tick", detail: JSON.stringify(run) };
    else if (sure.length > countOf(run))
      yield { kind: "observed: a tick without a verdict", detail: `${sure.length} lie in ${JSON.stringify(run)}` };
  }
}

/**
 * A CronJob shows only its last edit, and nothing of its deletion. So the operator cannot know how it was set at a time
 * if it stored neither of two edits around then, or a deletion.
 */
function isInDoubt(time: number, facts: ObservedFacts): boolean {
  if (Math.abs(time - facts.record.createdAt) < BLUR_MS) return true;
  if (unnotedAnchorsAt(time, facts).length > 0 || isNearUnstoredShift(time, facts)) return true;
  return facts.edits.some((edit, index) => {
    if (Math.abs(edit.time - time) < BLUR_MS) return true;
    if (edit.isGone && edit.time < time && time < facts.settledAfter(edit.time)) return true;
    const isLost = edit.isGone || facts.edits[index + 1]?.time < facts.settledAfter(edit.time);
    const isUnstored = facts.mayNotHaveStored(edit.time) && facts.mayNotHaveStored(time);
    return isLost && isUnstored && isOneSpell(time, edit.time, facts);
  });
}

/** The controller never noted it, and it was removed unseen. */
function leftNoTrace(job: PlainJob, facts: ObservedFacts): boolean {
  const wasNoted = facts.periods.some(({ cronJob }) => Date.parse(cronJob?.status.lastScheduleTime) === job.tick);
  return !wasNoted && !isOwed(job, facts);
}

/** The CronJob was resumed and suspended again unseen, and nothing is left of the Job. */
function ranInUnseenResumption(job: PlainJob, facts: ObservedFacts): boolean {
  const isSuspendedUnseen = ({ time, object }: Json) =>
    time > job.createdAt && object.spec.suspend && facts.mayHaveMissed(time);
  return !isOwed(job, facts) && facts.mayHaveMissed(job.createdAt) && facts.edits.some(isSuspendedUnseen);
}

/** With a deadline, a late start moves the ticks of `@every`. The moved ones stand for those beside them. */
function wasShifted(time: number, facts: ObservedFacts): boolean {
  const interval = intervalAt(time, facts);
  return firedTimes(facts).some((fired) => fired !== time && Math.abs(fired - time) < interval);
}

/** The operator learns of such a shift only from the next Job or status that it sees, and has then to store it. */
function isNearUnstoredShift(time: number, facts: ObservedFacts): boolean {
  const interval = intervalAt(time, facts);
  if (!interval) return false;
  const created = facts.periods.map(({ cronJob }) => Date.parse(cronJob?.metadata.creationTimestamp));
  const anchors = [...created, ...firedTimes(facts)].filter(Boolean).sort((a, b) => a - b);
  return anchors.some(
    (fired, index) =>
      index > 0 &&
      (fired - anchors[index - 1]) % interval !== 0 &&
      (fired - interval <= time || (facts.mayNotHaveStored(time) && isOneSpell(time, fired, facts))) &&
      time <= facts.settledAfter(fired + interval) &&
      (facts.mayNotHaveStored(fired, fired + interval) ||
        facts.wasTroubled(fired, fired + interval, ({ kind }) => kind === "lag")),
  );
}

function intervalAt(time: number, facts: ObservedFacts): number | undefined {
  return intervalOf(facts.periodsDuring(time)[0].cronJob?.spec.schedule);
}

function firedTimes({ jobs, periods }: ObservedFacts): number[] {
  return [
    ...jobs.map(({ tick }) => tick),
    ...periods.map(({ cronJob }) => Date.parse(cronJob?.status.lastScheduleTime)),
  ];
}

/** The operator counts `@every` from the newest Job, and the controller from the newest that it has noted. */
function unnotedAnchorsAt(time: number, facts: ObservedFacts): number[] {
  if (!intervalAt(time, facts)) return [];
  const noted = Date.parse(facts.periodsDuring(time)[0].cronJob.status.lastScheduleTime) || 0;
  return facts.jobs.map(({ tick }) => tick).filter((tick) => noted < tick && tick < time);
}

function isOneSpell(a: number, b: number, facts: ObservedFacts): boolean {
  return Math.max(a, b) <= facts.settledAfter(Math.min(a, b) + 3 * MINUTE);
}

/** The ticks in the span, the times that were fired, and the ticks of any schedule that may have seemed to hold. */
function possibleTicks(from: number, to: number, facts: ObservedFacts): Set<number> {
  const seeming = facts.periods
    .flatMap(({ cronJob }) => (cronJob ? ticksOf(cronJob, from - 1, to) : []))
    .filter((time) => isInDoubt(time, facts));
  for (let time = from; time <= to; time += SECOND) {
    if (unnotedAnchorsAt(time, facts).some((anchor) => (time - anchor) % intervalAt(time, facts) === 0))
      seeming.push(time);
  }
  const intervals = [...new Set(facts.periods.flatMap(({ cronJob }) => intervalOf(cronJob?.spec.schedule) || []))];
  const [anchors, isSpanInDoubt] = [firedTimes(facts), isInDoubt(from, facts) && isInDoubt(to, facts)];
  for (let time = from; time <= to; time += SECOND) {
    const isOnSomeGrid = () => anchors.some((anchor) => intervals.some((interval) => (time - anchor) % interval === 0));
    if (intervals.length > 0 && isOnSomeGrid() && (isSpanInDoubt || isInDoubt(time, facts))) seeming.push(time);
  }
  const times = [...facts.ticks.map(({ time }) => time), ...firedTimes(facts), ...seeming];
  return new Set(times.filter((time) => from <= time && time <= to));
}

function hasCause({ verdict, reason }: Json, { time, closesAt }: Tick, facts: ObservedFacts): boolean {
  // An edit counts until the verdict is given, and the ticks of one minute get theirs together.
  const dueAt = intervalAt(time, facts) < MINUTE ? minuteAfter(closesAt) : closesAt;
  const periods = facts.periodsDuring(time, facts.settledAfter(dueAt) + BLUR_MS);
  const isSuspended = ({ cronJob }: Period): boolean => cronJob?.spec.suspend;
  const holdersIn = ({ cronJob }: Period) =>
    cronJob?.spec.concurrencyPolicy === "Forbid"
      ? facts.jobs.filter(({ uid, tick }) => tick < time && cronJob.status.active?.some((listed) => listed.uid === uid))
      : [];
  if (verdict === "Unknown") return facts.mayHaveMissed(time, dueAt);
  if (verdict === "Missed") {
    const isFree = (period: Period) =>
      !isSuspended(period) &&
      holdersIn(period).every(({ finishedAt, goneAt }) => Math.min(finishedAt, goneAt) < Math.min(period.to, closesAt));
    const isHolderLost = holdersIn(periods[0]).some(({ goneAt }) => goneAt < Infinity && facts.mayHaveMissed(goneAt));
    return isHolderLost || facts.periodsDuring(time, closesAt - 1).some(isFree);
  }
  if (reason === "Coalesced")
    return facts.jobs.some(({ tick }) => Math.floor(tick / MINUTE) === Math.floor(time / MINUTE));
  if (reason === "Suspended") return periods.some(isSuspended);
  // Once a Job has ended, nothing shows whether the controller had managed to list it.
  const mayHaveBeenListed = ({ cronJob }: Period): boolean =>
    cronJob?.spec.concurrencyPolicy === "Forbid" &&
    facts.jobs.some(({ tick, finishedAt, goneAt }) => tick < time && Math.min(finishedAt, goneAt) > time);
  if (reason === "LockHeld") return periods.some((period) => holdersIn(period).length > 0 || mayHaveBeenListed(period));
  return reason === "ScheduleChanged" && periods.some(({ cronJob }) => !isSameSchedule(cronJob, periods[0].cronJob));
}
