// A job's chain, with what each step made of one occurrence. It is plain data for both modes, and for the dashboard.
import type { Zone } from "./calendar/zone.js";
import { InputError } from "./errors.js";
import { groupBy } from "./group-by.js";
import type { OpenRunView } from "./open-run-view.js";
import { verdictAt } from "./policy/chain/member.js";
import { parentsOf } from "./policy/chain/shape.js";
import type { Spec } from "./resource/spec.js";
import type { Run } from "./resource/status.js";
import { floorTo, formatTime, SECOND } from "./time.js";
import { endOf, instantOf, type WrittenTime } from "./written-time.js";

export interface ChainJob extends Pick<Spec, "after" | "runIf"> {
  /** As `parentsOf` gives it. */
  name: string;
  active: OpenRunView[];
  /** Newest first. */
  runs: Run[];
}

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
  const time = at ? timeMeantBy(at, entriesOf(members), zone) : timesOf(entriesOf(members)).at(-1);
  return { scheduledTime: time, steps: stepsAt(members, time) };
}

export function stepsAt(members: ChainJob[], time: string | undefined): StepView[] {
  // The time of a trigger may lie inside an entry for several occurrences, and is none of them.
  const isTriggered = entriesOf(members).some(
    ({ scheduledTime, trigger }) => scheduledTime === time && trigger === "Manual",
  );
  return members.map(({ name, after, runIf, active, runs }) => ({
    name,
    after: parentsOf({ after }),
    runIf,
    open: active.find(({ scheduledTime }) => scheduledTime === time),
    run: time ? verdictAt(isTriggered ? runs.filter(({ count }) => !count) : runs, time) : undefined,
  }));
}

/** The jobs that `after` joins to this one, in either direction. */
export function linkedTo<Job extends Pick<ChainJob, "name" | "after">>(name: string, jobs: Job[]): Job[] {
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

export function entriesOf(members: ChainJob[]): Entry[] {
  return members.flatMap(({ active, runs }) => [...active, ...runs]);
}

/** Oldest first. */
export function timesOf(entries: Entry[]): string[] {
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
