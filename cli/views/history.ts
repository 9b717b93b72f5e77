// The table of `history`: the open runs, and then the verdicts.
import { zoneOf } from "../../core/calendar/zone.js";
import { type OpenRunView, describeHoldUp } from "../../core/open-run-view.js";
import { describeDuration } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { withMessageIn } from "../../core/times-in-text.js";
import type { Cell } from "../output.js";
import { verdictCell } from "../verdicts.js";
import { tableOf, type Table } from "./columns.js";
import type { JobView } from "./job-view.js";
import { runningTime, signOfHanging } from "./open-runs.js";

export type JobHistory = Pick<JobView, "name" | "timeZone" | "active" | "runs">;

export interface HistoryLayout {
  now: number;
  /** What a run's name is called: JOB in a cluster. */
  idHeading: string;
  /** For the runs of several jobs, which are then in the order of their times. */
  hasNames?: boolean;
}

interface Entry extends Pick<Run, "scheduledTime" | "trigger" | "jobName" | "by" | "message" | "movedFrom"> {
  job: JobHistory;
  verdict: Cell;
  reason?: string;
  duration?: string;
}

export function historyTable(jobs: JobHistory[], { now, idHeading, hasNames = false }: HistoryLayout): Table {
  const entries = jobs.flatMap((job) => [
    ...job.active.toReversed().map((run) => openEntry(job, run, now)),
    ...job.runs.map((run) => endedEntry(job, withMessageIn(zoneOf(job), run))),
  ]);
  if (hasNames) entries.sort((a, b) => b.scheduledTime.localeCompare(a.scheduledTime));
  return tableOf(entries, [
    { heading: "NAME", cell: ({ job }) => job.name, isShown: hasNames },
    { heading: "SCHEDULED", cell: ({ job, scheduledTime }) => zoneOf(job).show(scheduledTime) },
    {
      heading: "MOVED FROM",
      cell: ({ job, movedFrom }) => movedFrom && zoneOf(job).show(movedFrom),
      isShown: entries.some(({ movedFrom }) => movedFrom),
    },
    { heading: "TRIGGER", cell: ({ trigger }) => trigger },
    { heading: "VERDICT", cell: ({ verdict }) => verdict },
    { heading: "REASON", cell: ({ reason }) => reason },
    { heading: "DURATION", cell: ({ duration }) => duration },
    { heading: idHeading, cell: ({ jobName }) => jobName },
    { heading: "BY", cell: ({ by }) => by, isShown: entries.some(({ by }) => by) },
    { heading: "MESSAGE", cell: ({ message }) => message },
  ]);
}

function endedEntry(job: JobHistory, run: Run): Entry {
  return { ...run, job, verdict: verdictCell(run.verdict, run.count, run.reason), duration: describeDuration(run) };
}

function openEntry(job: JobHistory, run: OpenRunView, now: number): Entry {
  const sign = signOfHanging(run, job.runs, now);
  const start = run.startTime && `It started at ${zoneOf(job).show(run.startTime)}${sign ? ` (${sign})` : ""}.`;
  return {
    ...run,
    job,
    verdict: sign ? { text: run.state, color: "red" } : run.state,
    reason: run.waiting?.reason,
    duration: runningTime(run, now),
    message: describeHoldUp(run) ?? start,
  };
}
