// Nothing runs for a time that was excepted when it came, whatever is edited later, and a move goes where it should.
import type { Json } from "../journal.js";
import { DAY, stamp } from "../time.js";
import {
  arrivalsAt,
  destinationOf,
  isAllowed,
  isExcepted,
  isOccurrence,
  nearestAllowed,
  rulesDuring,
  type Rules,
} from "./days.js";
import { runOf, type Facts, type KubeJob, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate, wasFiredByAdmission } from "./limits.js";
import { isScheduled, spanOf, type Verdict } from "./verdict-log.js";
import { isInherited, parentsIn, verdictOn } from "./waves.js";

export function* calendarsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    for (const kubeJob of job.kubeJobs.filter(({ containers }) => containers.length > 0)) {
      const flaw = flawOf(kubeJob, facts);
      if (flaw) yield { kind: `calendar: ${flaw}`, detail: `${kubeJob.name} at ${stamp(runOf(kubeJob).time)}` };
    }
    for (const { run } of job.verdicts.given) {
      if (
        run.movedFrom &&
        isScheduled(run) &&
        !isInherited(run, job) &&
        !isParentsMove(run, job, facts) &&
        !wasMovedRightly(run, job, facts)
      )
        yield { kind: "calendar: a wrong move", detail: `${job.name} from ${run.movedFrom} to ${run.scheduledTime}` };
    }
  }
}

/** A job that was given parents just before its own original time has their move, which is judged there. */
function isParentsMove(run: Json, job: JobRecord, facts: Facts): boolean {
  const parents = job.specsDuring(Date.parse(run.scheduledTime)).flatMap((spec) => parentsIn(spec, facts));
  return parents.some((parent) => verdictOn(run, parent)?.run.movedFrom === run.movedFrom);
}

function flawOf(kubeJob: KubeJob, facts: Facts): string | undefined {
  const { job, name, containers } = kubeJob;
  const { origin, time } = runOf(kubeJob);
  const run = job.shownRuns.get(name);
  if (origin !== "Schedule" || bypassedTheGate(kubeJob) || (run && isInherited(run, job))) return undefined;
  const original = run?.movedFrom ?? stamp(time);
  // A backfill is asked for.
  const isItsMove = (other?: Json) => other?.movedFrom === original && isScheduled(other);
  const isOfSameOriginal = ({ name: other, containers }: KubeJob) =>
    other !== name && containers.length > 0 && isItsMove(job.shownRuns.get(other));
  if (job.kubeJobs.some(isOfSameOriginal)) return "a moved occurrence ran again";

  const allows = (rules: Rules) => isAllowed(rules, time);
  if (rulesDuring(job, facts, time).some(allows) || wasFiredByAdmission(kubeJob, facts)) return undefined;
  return rulesDuring(job, facts, time, containers[0].from).some(allows)
    ? "an edit started a run for a past time"
    : "a run for an excepted time";
}

/** A move to a later day is settled at the original time, and again on each day that has become excepted since. */
function wasMovedRightly({ movedFrom, scheduledTime }: Json, job: JobRecord, facts: Facts): boolean {
  const [from, to] = [Date.parse(movedFrom), Date.parse(scheduledTime)];
  const isHeadedThere = (destination: number | undefined): boolean =>
    destination === to ||
    (destination < to &&
      rulesDuring(job, facts, destination).some(
        (later) => isExcepted(later, destination) && isHeadedThere(nearestAllowed(later, destination, DAY)),
      ));
  return rulesDuring(job, facts, Math.min(from, to)).some((rules) => isHeadedThere(destinationOf(rules, from)));
}

/** The cause of Excepted and CalendarMissing. A Missed one could not move. */
export function wasKeptByCalendar({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  return Object.values(spanOf(run)).every((due) => {
    const all = rulesDuring(job, facts, due, time);
    if (run.reason === "CalendarMissing") return all.some(({ lacksCalendar }) => lacksCalendar);
    const excepting = all.filter((rules) => isExcepted(rules, due));
    const moving = excepting.filter(({ spec: { whenExcepted = "Skip" } }) => whenExcepted !== "Skip");
    if (run.verdict === "Skipped") return moving.length < excepting.length;
    return moving.some((rules) => {
      const destination = destinationOf(rules, due);
      if (!destination) return true;
      // An edit between its two times came too late for the move, or has undone it. So did a Calendar that was missing.
      const hasNoSuchMove = (other: Rules) => other.lacksCalendar || destinationOf(other, due) !== destination;
      const [from, to] = [Math.min(due, destination), Math.max(due, time)];
      return from <= job.createdAt || rulesDuring(job, facts, from, to).some(hasNoSuchMove);
    });
  });
}

/** The cause of Coalesced, for an occurrence that was to move to where there is another. */
export function metAnotherOnMoving({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const due = Date.parse(run.scheduledTime);
  return rulesDuring(job, facts, due).some((rules) => {
    const destination = destinationOf(rules, due);
    if (!destination) return false;
    const isTaken = isOccurrence(rules, destination) || arrivalsAt(rules, destination).some((other) => other < due);
    const isOfAnEarlierMove = job.verdicts.entries.some(
      ({ movedFrom, scheduledTime }) => movedFrom && Date.parse(scheduledTime) === destination,
    );
    return (
      isTaken ||
      isOfAnEarlierMove ||
      (destination <= time && hasTimingChanged(job, facts, Math.min(due, destination), time))
    );
  });
}

/** The cause of ScheduleChanged. */
export function hasTimingChanged(job: JobRecord, facts: Facts, from: number, to: number): boolean {
  const timingOf = ({ spec: { schedule, timeZone, notBefore, notAfter, whenExcepted }, ...days }: Rules) =>
    JSON.stringify([schedule, timeZone, notBefore, notAfter, whenExcepted, days]);
  return new Set(rulesDuring(job, facts, from, to).map(timingOf)).size > 1;
}
