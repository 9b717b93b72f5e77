// Where a rerun that names no time takes a chain up again.
import type { Calendar } from "../../calendar/calendar.js";
import { groupBy } from "../../group-by.js";
import { needsRerun } from "../../resource/runs.js";
import type { Run } from "../../resource/status.js";
import { someOf } from "../../text.js";
import { formatTime } from "../../time.js";
import { verdictAt, type Member } from "./member.js";
import { parentsOf } from "./shape.js";

type Job = Pick<Member, "name" | "spec" | "runs" | "open">;

export interface Resumption<T> {
  time: string;
  /** Each needs a rerun of its own, which carries on down the chain. */
  steps: T[];
}

/**
 * The latest time at which the job or one below it is Failed or Missed, and the topmost steps that are.
 * `undefined` if their histories hold no such verdict.
 * @param calendar The head's. It gives the times inside an entry that stands for several.
 */
export function whereToResume<T extends Job>(job: T, below: T[], calendar?: Calendar): Resumption<T> | undefined {
  const jobs = [job, ...below];
  const failures = jobs.flatMap(({ runs }) =>
    runs.filter(needsRerun).flatMap((run) => timesOf(run, calendar).findLast((at) => hasFailedAt(runs, at)) ?? []),
  );
  const time = failures.sort().at(-1);
  if (time === undefined) return undefined;

  const failed = jobs.filter(({ runs }) => hasFailedAt(runs, time));
  const reached = namesBelow(failed, jobs);
  const topmost = failed.filter(({ name }) => !reached.has(name));
  // One that is being rerun already must not keep the others back. If all are, the rerun's own check says so.
  const idle = topmost.filter(({ open }) => !open.some(({ scheduledTime }) => scheduledTime === time));
  // On a cycle, each is below another.
  return { time, steps: [idle, topmost].find((steps) => steps.length > 0) ?? failed.slice(0, 1) };
}

/** `undefined` if it is the job itself that is rerun, which needs no explaining. */
export function describeResumption(name: string, { steps }: Resumption<Pick<Job, "name">>): string | undefined {
  const names = steps.map((step) => step.name);
  if (names.join() === name) return undefined;
  return `Resuming the chain of ${name} at ${someOf(names)}, where it did not succeed.`;
}

function hasFailedAt(runs: Run[], time: string): boolean {
  const run = verdictAt(runs, time);
  return run !== undefined && needsRerun(run);
}

function timesOf({ scheduledTime: last, firstScheduledTime: first = last }: Run, calendar?: Calendar): string[] {
  const between = first < last ? calendar?.occurrences(Date.parse(first), Date.parse(last) - 1) : undefined;
  return [first, ...Array.from(between ?? [], formatTime), last];
}

/** The jobs that run after any of `tops`, directly or not. */
function namesBelow(tops: Job[], jobs: Job[]): Set<string> {
  const links = jobs.flatMap(({ name, spec }) => parentsOf(spec).map((parent) => ({ parent, name })));
  const linksFrom = groupBy(links, ({ parent }) => parent);
  const childrenOf = (parent: string): string[] => (linksFrom.get(parent) ?? []).map(({ name }) => name);
  const found = new Set(tops.flatMap(({ name }) => childrenOf(name)));
  for (const name of found) for (const child of childrenOf(name)) found.add(child);
  return found;
}
