// A step runs once its parents have ended, and only as `runIf` says. That each occurrence has one verdict at each step
// is part of promise 1, and that none starts twice of promise 2.
import type { Entry, Json } from "../journal.js";
import { timeOfDay } from "../time.js";
import { IN_FLIGHT_MS, type Facts, type KubeJob, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate, outlivedItsJob } from "./limits.js";
import { covers, isFailure, isScheduled, spanOf, waveOf, type Verdict } from "./verdict-log.js";
import {
  entriesFor,
  isBrokenAt,
  isSurelyInherited,
  lineageOf,
  parentsIn,
  turnOf,
  verdictOn,
  verdictsOn,
  wasRelinked,
} from "./waves.js";
import { REACTION_MS } from "./weather.js";

export function* chainsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    if (!job.specsDuring(0, Infinity).some(({ after }) => after)) continue;
    for (const kubeJob of job.kubeJobs.filter(({ containers }) => containers.length > 0)) {
      const flaw = flawOfStart(kubeJob, facts);
      if (flaw) yield { kind: `chain: ${flaw}`, detail: `${kubeJob.name} at ${timeOfDay(kubeJob.containers[0].from)}` };
    }
    yield* hasItsTurnInTime(job, facts);
    yield* followsRequests(job, facts);
  }
}

function flawOfStart({ job, name, containers: [first] }: KubeJob, facts: Facts): string | undefined {
  const run = job.shownRuns.get(name);
  if (!run || !isSurelyInherited(run, job)) return undefined;
  const turn = Math.min(turnOf(run, job), first.from);
  const hadSucceeded = (time: number) => newestFor(run, job, time)?.verdict === "Succeeded";
  if (run.trigger === "Rerun" && [turn - IN_FLIGHT_MS, turn].every(hadSucceeded))
    return "a rerun repeated a step that had succeeded";

  const isUnended = (parent: JobRecord) => {
    const kubeJobs = parent.kubeJobs.filter((other) => waveOf(parent.shownRuns.get(other.name) ?? {}) === waveOf(run));
    const containers = kubeJobs.filter((other) => !bypassedTheGate(other)).flatMap(({ containers }) => containers);
    return containers.some((container) => container.to > first.from && !outlivedItsJob(container));
  };
  const specs = job.specsDuring(turn - IN_FLIGHT_MS, turn).filter(({ after }) => after);
  const inOrder = specs.filter((spec) => !parentsIn(spec, facts).some(isUnended));
  if (inOrder.length === 0) return "a step ran before its parents";
  const isLetRun = (spec: Json) => viewsAt(turn, run, spec, facts).some((verdicts) => letsRun(spec, verdicts));
  return inOrder.some(isLetRun) ? undefined : "a step ran against its runIf";
}

/** The parents' verdicts. One may have been followed by another while the job's write was on its way. */
function viewsAt(turn: number, run: Json, spec: Json, facts: Facts): (Json | undefined)[][] {
  const verdictOf = (parent: JobRecord, setOutAt: number) => {
    const endedAt = verdictOn(run, parent)?.time;
    const time = endedAt <= turn ? Math.max(endedAt, setOutAt) : setOutAt;
    if (run.trigger === "Rerun") return newestFor(run, parent, time);
    return verdictsOn(run, parent).findLast((verdict) => verdict.time <= time)?.run;
  };
  return [turn - IN_FLIGHT_MS, turn].map((time) => parentsIn(spec, facts).map((parent) => verdictOf(parent, time)));
}

/** A rerun goes by the newest verdict for its time, whatever started that run. */
function newestFor({ scheduledTime }: Json, job: JobRecord, by: number): Json | undefined {
  const given = job.verdicts.given.filter(({ time }) => time <= by);
  const entries = entriesFor(scheduledTime, given);
  // One write lists its verdicts newest first.
  return entries.find(({ time }) => time === entries.at(-1).time)?.run;
}

/** A parent that is no part of the wave counts as skipped. */
function letsRun({ runIf = "Succeeded" }: Json, verdicts: (Json | undefined)[]): boolean {
  const given = verdicts.filter(
    (run) => run && run.verdict !== "Skipped" && !["Excepted", "CalendarMissing"].includes(run.reason),
  );
  if (runIf === "Failed") return given.some((run) => isFailure(run) && run.reason !== "Replaced");
  return given.length > 0 && (runIf === "Finished" || verdicts.every((run) => run?.verdict === "Succeeded"));
}

/** The cause of Upstream: each parent that has the wave has ended, and `runIf` says no. */
export function wasRuledOut({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const hasEnded = (parent: JobRecord) =>
    !(verdictOn(run, parent)?.time > time) || wasRelinked(job, facts, beginningOf(run, facts), Infinity);
  const rulesOut = (spec: Json) =>
    parentsIn(spec, facts).every(hasEnded) &&
    viewsAt(time, run, spec, facts).some((verdicts) => !letsRun(spec, verdicts));
  return job.specsDuring(time - IN_FLIGHT_MS, time).some((spec) => spec.after && rulesOut(spec));
}

/** The cause of Coalesced, for a step whose parents had all finished with a later occurrence too. */
export function hadLaterWave({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const isLater = (other: Verdict) =>
    other.time <= time && isScheduled(other.run) && other.run.scheduledTime > run.scheduledTime;
  const parents = job.specsDuring(time).flatMap((spec) => parentsIn(spec, facts));
  return parents.length > 0 && parents.every(({ verdicts }) => verdicts.given.some(isLater));
}

/** The cause of ChainBroken. Links that change under a wave can hide a parent's verdict too. */
export function wasChainBroken({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const from = isScheduled(run) ? spanOf(run).from : Math.min(beginningOf(run, facts), time);
  if (run.trigger === "Rerun" && lineageOf(job, facts, from, time).some((member) => !remembers(member, run, time)))
    return true;
  return isBrokenAt(job, facts, time) || wasRelinked(job, facts, from - IN_FLIGHT_MS, time);
}

function remembers(job: JobRecord, { scheduledTime }: Json, time: number): boolean {
  const has = ({ runs }: Json) => runs.some((run) => covers(run, Date.parse(scheduledTime)));
  return job.statusesDuring(time - 1).some(has);
}

/** When any job first showed the wave. */
function beginningOf(run: Json, facts: Facts): number {
  if (isScheduled(run)) return spanOf(run).from;
  return Math.min(...[...facts.everyJob.values()].map((job) => arrivalAt(job, run)));
}

function arrivalAt(job: JobRecord, run: Json): number {
  return job.openedAt.get(waveOf(run)) ?? verdictOn(run, job)?.time ?? Infinity;
}

function* hasItsTurnInTime(job: JobRecord, facts: Facts): Generator<Violation> {
  for (const { run } of job.verdicts.given.filter(
    ({ run }) => run.trigger !== "Rerun" && isSurelyInherited(run, job),
  )) {
    const turn = turnOf(run, job);
    const parents = job.specsDuring(turn).flatMap((spec) => parentsIn(spec, facts));
    // A parent may be stopped before its own have ended.
    const isStopped = parents.some((parent) => verdictOn(run, parent)?.run.reason === "Stopped");
    const awaited = isStopped ? lineageOf(job, facts, turn, turn).filter((other) => other !== job) : parents;
    const due = Math.max(...awaited.map((parent) => verdictOn(run, parent)?.time ?? Infinity));
    const isLate = turn > due + REACTION_MS && facts.wasCalm(due, due + REACTION_MS);
    if (isLate && !wasRelinked(job, facts, beginningOf(run, facts), turn))
      yield { kind: "chain: a step waited for parents that had ended", detail: `${job.name}: ${waveOf(run)}` };
  }
}

/** What a user began further up has one verdict here, unless it was asked for with --only. */
function* followsRequests(job: JobRecord, facts: Facts): Generator<Violation> {
  const own = job.verdicts.entries.filter(({ origin }) => origin);
  for (const [index, run] of own.entries()) {
    const detail = `${job.name}: ${run.origin}`;
    const beginner = [...facts.everyJob.values()].find((other) => other.shownRuns.has(run.origin));
    const first = beginner?.shownRuns.get(run.origin);
    if (own.findIndex(({ origin }) => origin === run.origin) < index)
      yield { kind: "chain: two verdicts for one request", detail };
    if (first?.scheduledTime !== run.scheduledTime || wasAskedWithOnly(first, beginner, facts))
      yield { kind: "chain: a verdict for what was not to carry on", detail };
  }

  for (const parent of new Set(job.specsDuring(0, Infinity).flatMap((spec) => parentsIn(spec, facts)))) {
    for (const run of parent.verdicts.entries.filter((run) => !isScheduled(run) && waveOf(run))) {
      if (verdictOn(run, job) || (!run.origin && wasAskedWithOnly(run, parent, facts))) continue;
      const [from, to] = [beginningOf(run, facts), facts.settledAfter(arrivalAt(parent, run))];
      // A request may not reach a job whose `after` is being edited.
      const [links, ...others] = job.specsDuring(from, to).map(({ after = [] }) => after);
      const wasItsParent = links?.includes(parent.name) && others.every((other) => String(other) === String(links));
      const isOfItsTime = job.statuses[0]?.time < (run.trigger === "Backfill" ? from : Date.parse(run.scheduledTime));
      if (wasItsParent && parent.deletedAt > to && isOfItsTime && !hadNothingToRerun(run, job))
        yield { kind: "chain: a request did not reach a step", detail: `${job.name}: ${waveOf(run)}` };
    }
  }
}

/** The step has succeeded for that time, or two reruns met there and one run served them both. */
function hadNothingToRerun(run: Json, job: JobRecord): boolean {
  const wasOpenAt = (time: number) =>
    job.statusesDuring(time - 1, time).some(({ active }) => active.some((open) => waveOf(open) === waveOf(run)));
  const isInItsPlace = (other: Json) =>
    other.verdict === "Succeeded" || (other.trigger === "Rerun" && wasOpenAt(turnOf(other, job)));
  const sameTime = job.verdicts.given.filter(({ run: other }) => other.scheduledTime === run.scheduledTime);
  return run.trigger === "Rerun" && sameTime.some(({ run: other }) => isInItsPlace(other));
}

function wasAskedWithOnly(run: Json, job: JobRecord, { journal }: Facts): boolean {
  const isOfJob = (request: { job: string }) => request.job === job.name;
  const shownAt = job.firstShownAt.get(run.jobName);
  const time = Date.parse(run.scheduledTime);
  const request = {
    // No trigger is made until the one before has been shown.
    Manual: () => journal.all("trigger").findLast((other) => isOfJob(other) && other.time < shownAt),
    Rerun: () => journal.all("rerun").find((other) => isOfJob(other) && other.takenAt === shownAt),
    Backfill: () => journal.all("backfill").find(({ range }) => range?.from <= time && time <= range.to),
  }[run.trigger as string]();
  return request?.isOnly ?? false;
}

/** A rerun is refused unless the job's parents let it run, and the histories around it still have that time. */
export function mayBeRefusedInChain({ subject, takenAt }: Entry<"rerun">, job: JobRecord, facts: Facts): boolean {
  if (takenAt === Infinity) return false;
  const [{ runs }] = job.statusesAround(takenAt);
  const jobs = [...facts.everyJob.values()];
  const below = jobs.filter((other) => lineageOf(other, facts, takenAt - IN_FLIGHT_MS, takenAt).includes(job));
  const relatives = below.flatMap((other) => lineageOf(other, facts, takenAt - IN_FLIGHT_MS, takenAt));
  const isStep = job.specsDuring(takenAt - IN_FLIGHT_MS, takenAt).some(({ after }) => after);
  return runs
    .filter((run) => (subject ? covers(run, Date.parse(subject)) : isFailure(run) || run.reason === "Stopped"))
    .some(
      (run) =>
        (isStep && (!run.jobName || ["Upstream", "ChainBroken"].includes(run.reason))) ||
        relatives.some((other) => !remembers(other, { scheduledTime: subject ?? run.scheduledTime }, takenAt)),
    );
}
