// A job's chain, with what each step made of one occurrence. Like a JobView, it is plain data for both modes.
import type { Zone } from "../../core/calendar/zone.js";
import { InputError } from "../../core/errors.js";
import { groupBy } from "../../core/group-by.js";
import { verdictAt } from "../../core/policy/chain/member.js";
import { parentsOf } from "../../core/policy/chain/shape.js";
import type { Spec } from "../../core/resource/spec.js";
import type { Run } from "../../core/resource/status.js";
import { floorTo, formatTime, SECOND } from "../../core/time.js";
import { endOf, instantOf, type WrittenTime } from "../../core/written-time.js";
import type { JobView, OpenRunView } from "./job-view.js";

/** The name is the one that `parentsOf` gives. */
export type ChainJob = Pick<JobView, "name" | "after" | "runIf" | "active" | "runs">;

export interface StepView extends Pick<Spec, "runIf"> {
  name: string;
  after: string[];
  /** While it has this, any verdict is an earlier one. */
  open?: OpenRunView;
  run?: Run;
}

export interface ChainView {
  /** Absent until some step has had a run. */
  scheduledTime?: string;
  steps: StepView[];
}

/**
 * `undefined` for a job that is in no chain.
 * @param jobs It and any others, such as all of its namespace.
 * @param at By default, the newest occurrence that any step has.
 */
export function chainViewOf(name: string, jobs: ChainJob[], zone: Zone, at?: WrittenTime): ChainView | undefined {
  const members = linkedTo(name, jobs);
  if (!members.some(({ after }) => after)) {
    if (!at) return undefined;
    throw new InputError(`--at chooses the occurrence of a chain, and ${name} is in none. Its history has its runs.`);
  }
  const entries = members.flatMap(({ active, runs }): Entry[] => [...active, ...runs]);
  const time = at ? timeMeantBy(at, entries, zone) : timesOf(entries).at(-1);
  // The time of a trigger may lie inside an entry for several occurrences, and is none of them.
  const isTriggered = entries.some(({ scheduledTime, trigger }) => scheduledTime === time && trigger === "Manual");
  const steps = members.map(({ name, after, runIf, active, runs }) => ({
    name,
    after: parentsOf({ after }),
    runIf,
    open: active.find(({ scheduledTime }) => scheduledTime === time),
    run: time ? verdictAt(isTriggered ? runs.filter(({ count }) => !count) : runs, time) : undefined,
  }));
  return { scheduledTime: time, steps };
}

/** The jobs that `after` joins to this one, in either direction. */
function linkedTo(name: string, jobs: ChainJob[]): ChainJob[] {
  const links = jobs.flatMap((job) =>
    parentsOf(job).flatMap((parent) => [
      { from: job.name, to: parent },
      { from: parent, to: job.name },
    ]),
  );
  const linksFrom = groupBy(links, ({ from }) => from);
  const found = new Set([name]);
  for (const from of found) for (const { to } of linksFrom.get(from) ?? []) found.add(to);
  return jobs.filter((job) => found.has(job.name));
}

type Entry = Pick<Run, "scheduledTime" | "firstScheduledTime" | "movedFrom" | "trigger">;

/** Oldest first. */
function timesOf(entries: Entry[]): string[] {
  return [
    ...new Set(entries.flatMap(({ scheduledTime: last, firstScheduledTime = last }) => [firstScheduledTime, last])),
  ].sort();
}

/** A date stands for that day's occurrence, if it has just one. A moved occurrence is also found by its first time. */
function timeMeantBy(at: WrittenTime, entries: Entry[], zone: Zone): string {
  const start = formatTime(floorTo(SECOND, instantOf(at, zone)));
  const end = formatTime(endOf(at, zone));
  const isMeant = (time = ""): boolean => time === start || (start < time && time < end);
  const [first, second] = timesOf(entries).filter(isMeant);
  if (first && second) {
    throw new InputError(`That day has several occurrences. Give the time too, such as ${zone.show(first)}.`);
  }
  const isInsideEntry = entries.some(
    ({ scheduledTime, firstScheduledTime = scheduledTime }) => firstScheduledTime < start && start < scheduledTime,
  );
  const time = first ?? entries.find(({ movedFrom }) => isMeant(movedFrom))?.scheduledTime;
  if (time ?? isInsideEntry) return time ?? start;
  const newest = timesOf(entries).at(-1);
  const hint = newest ? ` The newest is of ${zone.show(newest)}.` : "";
  throw new InputError(`No step of the chain has a run of ${zone.show(start)} in its history.${hint}`);
}
