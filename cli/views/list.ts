// The table of `list`.
import { zoneOf } from "../../core/calendar/zone.js";
import type { OpenRunView } from "../../core/open-run-view.js";
import type { Cell } from "../output.js";
import { verdictCell } from "../verdicts.js";
import { tableOf, type Table } from "./columns.js";
import { describeHindrances } from "./hindrances.js";
import type { JobView } from "./job-view.js";
import { runningTime, signOfHanging, timeSince } from "./open-runs.js";

export interface ListLayout {
  now: number;
  /** Adds the zone and the lock. */
  isWide?: boolean;
  hasNamespaces?: boolean;
  /** By default, WHY is there if some job has anything to say in it. */
  hasWhy?: boolean;
  /** By default, a wide table has CONCURRENCY if some job is observed. */
  hasConcurrency?: boolean;
  /** For a watch: these jobs were deleted, or no longer match. */
  areGone?: boolean;
}

export function listTable(jobs: JobView[], layout: ListLayout): Table {
  const { now, isWide = false, hasNamespaces = false, hasWhy = jobs.some(describeHindrances) } = layout;
  const { hasConcurrency = jobs.some(({ observed }) => observed) } = layout;
  return tableOf(jobs, [
    { heading: "NAMESPACE", cell: ({ namespace }) => namespace, isShown: hasNamespaces },
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "SCHEDULE", cell: (job) => scheduleOnOneLine(job) || undefined },
    { heading: "ZONE", cell: ({ timeZone }) => timeZone, isShown: isWide },
    { heading: "LOCK", cell: lockCell, isShown: isWide },
    { heading: "LOCK NAME", cell: ({ lockName }) => lockName, isShown: isWide },
    { heading: "CONCURRENCY", cell: ({ observed }) => observed?.concurrencyPolicy, isShown: isWide && hasConcurrency },
    { heading: "STATE", cell: (job) => (layout.areGone ? "Gone" : stateCell(job, now)) },
    { heading: "LAST VERDICT", cell: ({ runs: [last] }) => verdictCell(last?.verdict, last?.reason, last?.reason) },
    { heading: "LAST SUCCESS", cell: ({ lastSuccessTime: time }) => time && `${timeSince(time, now)} ago` },
    { heading: "NEXT RUN", cell: (job) => job.nextRunTime && zoneOf(job).show(job.nextRunTime) },
    { heading: "WHY", cell: describeHindrances, isShown: hasWhy },
  ]);
}

function lockCell({ lock, observed }: JobView): Cell {
  if (observed) return undefined;
  return lock ? "yes" : "no";
}

/** What --failing chooses: it has failed since its last success, or cannot run. A stop or a pause is no failure. */
export function isFailing({ consecutiveFailures = 0, state }: Pick<JobView, "consecutiveFailures" | "state">): boolean {
  return consecutiveFailures > 0 || state === "NotReady";
}

export function scheduleOnOneLine({ schedule }: JobView): string {
  return schedule.trim().replace(/\s*\n\s*/g, "; ");
}

/**
 * That it is observed, and what it is doing, take the place of Active, and stand around any other state.
 * The oldest started run speaks for all.
 */
export function stateCell({ state, observed, active, runs }: JobView, now: number): Cell {
  const started = active.filter((run) => run.state !== "Waiting");
  const startOf = ({ startTime }: OpenRunView): number => (startTime ? Date.parse(startTime) : now);
  const [run = active[0]] = started.toSorted((a, b) => startOf(a) - startOf(b));
  const sign = run && signOfHanging(run, runs, now);
  const others = active.length > 1 && `+${active.length - 1}`;
  const doing = run && [run.state, runningTime(run, now), sign && `(${sign})`, others].filter(Boolean).join(" ");
  const text = [observed && "Observed", state !== "Active" && state, doing].filter(Boolean).join(", ");
  if (!text) return state;
  return sign || state === "NotReady" ? { text, color: "red" } : text;
}
