// The times for which a job may have a verdict, and those for which it must. They differ around an edit.
import type { Json } from "../journal.js";
import { stamp } from "../time.js";
import { isOccurrence, rulesDuring } from "./days.js";
import type { Facts } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { wasHiddenFromParent } from "./limits.js";
import { isScheduled, spanOf } from "./verdict-log.js";
import { isInherited, parentsIn, verdictOn } from "./waves.js";

export interface Occurrences {
  possible: number[];
  certain: number[];
}

export function occurrencesOf(job: JobRecord, facts: Facts): Occurrences {
  const [own, inherited] = [ownOf(job, facts), inheritedBy(job, facts, [])];
  const inOrder = (times: number[]) => [...new Set(times)].sort((a, b) => a - b);
  return {
    possible: inOrder([...own.possible, ...inherited.possible]),
    certain: inOrder([...own.certain, ...inherited.certain]),
  };
}

/** A moved occurrence counts at its original time. Whether it moved rightly is checked with the calendars. */
function ownOf(job: JobRecord, facts: Facts): Occurrences {
  const possible = job.verdicts.entries
    .filter((run) => run.movedFrom && isScheduled(run) && !isInherited(run, job))
    .map(({ movedFrom }) => Date.parse(movedFrom));
  const certain = [];
  for (const time of job.ticksUntil(facts.journal.now)) {
    const all = rulesDuring(job, facts, time);
    if (all.some((rules) => isOccurrence(rules, time))) possible.push(time);
    if (all.every((rules) => isOccurrence(rules, time))) certain.push(time);
  }
  return { possible, certain };
}

/** A job has each time that a parent has, unless its `after` was edited before it could take that time up. */
function inheritedBy(job: JobRecord, facts: Facts, below: JobRecord[]): Occurrences {
  const specsFrom = (from: number, to = Infinity) => job.specsDuring(from, to);
  const parents = new Set(specsFrom(0).flatMap((spec) => parentsIn(spec, facts)));
  const timesOf = new Map([...parents].map((parent) => [parent, timesWithVerdict(parent, facts, [...below, job])]));
  const possible = [...timesOf].flatMap(([parent, { possible }]) =>
    possible.filter(
      (time) => time >= job.createdAt && specsFrom(time).some(({ after }) => after?.includes(parent.name)),
    ),
  );
  const certain = possible.filter((time) => {
    const holders = [...parents].filter((parent) => timesOf.get(parent).certain.includes(time));
    const run = { trigger: "Schedule", scheduledTime: stamp(time) };
    const settledAt = (parent: JobRecord) =>
      facts.settledAfter(parent.openedAt.get(run.scheduledTime) ?? verdictOn(run, parent).time);
    const staysParent = (parent: JobRecord) =>
      parent.deletedAt > settledAt(parent) &&
      !wasHiddenFromParent(job, facts, verdictOn(run, parent)?.time) &&
      specsFrom(time, settledAt(parent)).every(({ after }) => after?.includes(parent.name));
    const isOwnMove = (own: Json) => own.movedFrom && own.scheduledTime === run.scheduledTime && !isInherited(own, job);
    return time > job.createdAt && !job.verdicts.entries.some(isOwnMove) && holders.some(staysParent);
  });
  return { possible, certain };
}

/** An entry with a count names only its first and its last time. */
function timesWithVerdict(job: JobRecord, facts: Facts, below: JobRecord[]): Occurrences {
  const spans = job.verdicts.given.filter(({ run }) => isScheduled(run)).map(({ run }) => spanOf(run));
  const ends = spans.flatMap(({ from, to }) => [from, to]);
  const opened = [...job.openedAt.keys()].filter((wave) => /^\d{4}-/.test(wave)).map(Date.parse);
  const others = below.includes(job) ? [] : [ownOf(job, facts), inheritedBy(job, facts, below)];
  const between = (kind: keyof Occurrences) =>
    others.flatMap((other) => other[kind]).filter((time) => spans.some(({ from, to }) => from < time && time < to));
  return { possible: [...ends, ...opened, ...between("possible")], certain: [...ends, ...between("certain")] };
}
