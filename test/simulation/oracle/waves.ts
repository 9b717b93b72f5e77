// Who runs after whom, and what each job of a chain has said of a wave.
import type { Json } from "../journal.js";
import { isDue } from "../time.js";
import type { Facts } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { covers, isScheduled, waveOf, type Verdict } from "./verdict-log.js";

/** Whether a run came down a chain or, if `after` was being edited, may have. */
export function isInherited(run: Json, job: JobRecord): boolean {
  if (!isScheduled(run)) return run.origin !== undefined;
  const { scheduledTime } = run;
  // The Job of a tick is named after its minute.
  if (run.jobName?.endsWith(`-${Date.parse(scheduledTime) / 60_000}`)) return false;
  const original = Date.parse(run.movedFrom);
  const direction = original < Date.parse(scheduledTime) ? "NextDay" : "PreviousDay";
  const movesIt = (spec: Json) => spec.whenExcepted === direction && isDue(spec, original);
  if (original && job.specsDuring(original).some(movesIt)) return false;
  const shownAt = job.openedAt.get(scheduledTime) ?? verdictOn(run, job)?.time ?? Infinity;
  return job.specsDuring(Date.parse(scheduledTime), shownAt).some(({ after }) => after);
}

export function isSurelyInherited(run: Json, job: JobRecord): boolean {
  const wasStepThen = () => job.specsDuring(Date.parse(run.scheduledTime)).every(({ after }) => after);
  return isInherited(run, job) && (!isScheduled(run) || wasStepThen());
}

/** When the job stopped waiting for its parents. */
export function turnOf(run: Json, job: JobRecord): number {
  return job.turnAt.get(waveOf(run)) ?? verdictOn(run, job)?.time ?? Infinity;
}

/** A job's first verdict for the wave of a run, which may be another job's. */
export function verdictOn(run: Json, job: JobRecord): Verdict | undefined {
  return verdictsOn(run, job)[0];
}

/** There are several if one was taken back, or folded into a later entry. */
export function verdictsOn(run: Json, { verdicts: { given } }: JobRecord): Verdict[] {
  if (!isScheduled(run)) return given.filter((verdict) => waveOf(verdict.run) === waveOf(run));
  return entriesFor(
    run.scheduledTime,
    given.filter((verdict) => isScheduled(verdict.run)),
  );
}

/** An entry for several occurrences may span one that has an entry of its own. */
export function entriesFor(time: string, verdicts: Verdict[]): Verdict[] {
  const exact = verdicts.filter(({ run }) => run.scheduledTime === time || run.firstScheduledTime === time);
  return exact.length > 0 ? exact : verdicts.filter(({ run }) => covers(run, Date.parse(time)));
}

export function parentsIn({ after = [] }: Json, facts: Facts): JobRecord[] {
  return after.flatMap((name) => facts.everyJob.get(name) ?? []);
}

/** The job, and each that may have been above it in the span. */
export function lineageOf(job: JobRecord, facts: Facts, from: number, to: number): JobRecord[] {
  const found = new Set([job]);
  for (const member of found) {
    for (const parent of member.specsDuring(from, to).flatMap((spec) => parentsIn(spec, facts))) found.add(parent);
  }
  return [...found];
}

/** Whether a link above the job was edited in the span, or a job there created or deleted. */
export function wasRelinked(job: JobRecord, facts: Facts, from: number, to: number): boolean {
  return lineageOf(job, facts, from, to).some((member) => {
    const links = new Set(member.specsDuring(from, to).map(({ after }) => String(after)));
    const isInSpan = (time: number) => time <= to && from <= facts.settledAfter(time);
    const hasJustCome = member.createdAt <= to && from <= (member.statuses[0]?.time ?? Infinity);
    return links.size > 1 || hasJustCome || isInSpan(member.deletedAt);
  });
}

/** Whether the job, as it stood at a time, had a missing parent, a cycle or two heads above it. */
export function isBrokenAt(job: JobRecord, facts: Facts, time: number): boolean {
  const heads = new Set<JobRecord>();
  const isSound = (member: JobRecord | undefined, path: JobRecord[]): boolean => {
    if (!member || member.createdAt > time || member.deletedAt < time || path.includes(member)) return false;
    const { after } = member.specsDuring(time).at(-1);
    if (!after) heads.add(member);
    return (after ?? []).every((name) => isSound(facts.everyJob.get(name), [...path, member]));
  };
  return !isSound(job, []) || heads.size > 1;
}
