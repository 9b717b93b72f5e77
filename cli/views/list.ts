// The table of `list`.
import { zoneOf } from "../../core/calendar/zone.js";
import type { Cell } from "../output.js";
import { verdictCell } from "../verdicts.js";
import { tableOf, type Table } from "./columns.js";
import { describeHindrances } from "./hindrances.js";
import type { JobView, OpenRunView } from "./job-view.js";
import { runningTime, signOfHanging, timeSince } from "./open-runs.js";

export interface ListLayout {
  now: number;
  /** Adds the zone and the lock. */
  isWide?: boolean;
  hasNamespaces?: boolean;
  /** By default, WHY is there if some job has anything to say in it. */
  hasWhy?: boolean;
  /** For a watch: these jobs were deleted, or no longer match. */
  areGone?: boolean;
}

export function listTable(jobs: JobView[], layout: ListLayout): Table {
  const { now, isWide = false, hasNamespaces = false, hasWhy = jobs.some(describeHindrances) } = layout;
  return tableOf(jobs, [
    { heading: "NAMESPACE", cell: ({ namespace }) => namespace, isShown: hasNamespaces },
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "SCHEDULE", cell: scheduleOnOneLine },
    { heading: "ZONE", cell: ({ timeZone }) => timeZone, isShown: isWide },
    { heading: "LOCK", cell: ({ lock }) => (lock ? "yes" : "no"), isShown: isWide },
    { heading: "LOCK NAME", cell: ({ lockName }) => lockName, isShown: isWide },
    { heading: "STATE", cell: (job) => (layout.areGone ? "Gone" : stateCell(job, now)) },
    { heading: "LAST VERDICT", cell: ({ runs: [last] }) => verdictCell(last?.verdict, last?.reason, last?.reason) },
    { heading: "LAST SUCCESS", cell: ({ lastSuccessTime: time }) => time && `${timeSince(time, now)} ago` },
    { heading: "NEXT RUN", cell: (job) => job.nextRunTime && zoneOf(job).show(job.nextRunTime) },
    { heading: "WHY", cell: describeHindrances, isShown: hasWhy },
  ]);
}

/** What --failing chooses: it has failed since its last success, or cannot run. A stop or a pause is no failure. */
export function isFailing({ consecutiveFailures = 0, state }: Pick<JobView, "consecutiveFailures" | "state">): boolean {
  return consecutiveFailures > 0 || state === "NotReady";
}

export function scheduleOnOneLine({ schedule }: JobView): string {
  return schedule.trim().replace(/\s*\n\s*/g, "; ");
}

/** What the job is doing takes the place of Active, and follows any other state. The oldest started run speaks for all. */
export function stateCell({ state, active, runs }: JobView, now: number): Cell {
  const started = active.filter((run) => run.state !== "Waiting");
  const startOf = ({ startTime }: OpenRunView): number => (startTime ? Date.parse(startTime) : now);
  const [run = active[0]] = started.toSorted((a, b) => startOf(a) - startOf(b));
  if (!run) return state === "NotReady" ? { text: state, color: "red" } : state;
  const sign = signOfHanging(run, runs, now);
  const others = active.length > 1 && `+${active.length - 1}`;
  const doing = [run.state, runningTime(run, now), sign && `(${sign})`, others].filter(Boolean).join(" ");
  const text = state && state !== "Active" ? `${state}, ${doing}` : doing;
  return sign || state === "NotReady" ? { text, color: "red" } : text;
}
