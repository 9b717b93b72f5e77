// What `history` prints of a range: verdicts, actions or days. The rows come over time, so no column depends on them.
import type { DayRow } from "../../core/archive/by-day.js";
import type { ActionRow, JobOfRow, VerdictRow } from "../../core/archive/rows.js";
import { zoneOf } from "../../core/calendar/zone.js";
import { counted } from "../../core/counted.js";
import { describeDuration } from "../../core/resource/runs.js";
import { withMessageIn, withTimesIn } from "../../core/times-in-text.js";
import type { Cell } from "../output.js";
import type { Layout } from "../paged-output.js";
import { verdictCell } from "../verdicts.js";
import type { Column } from "./columns.js";

export interface Scope {
  hasNamespaces: boolean;
  hasNames: boolean;
}

const JOB_FIELDS = ["namespace", "name", "timeZone"] as const;

function jobColumns({ hasNamespaces, hasNames }: Scope): Column<JobOfRow>[] {
  return [
    { heading: "NAMESPACE", cell: ({ namespace }) => namespace, isShown: hasNamespaces },
    { heading: "NAME", cell: ({ name }) => name, isShown: hasNames },
  ];
}

export function verdictLayout(scope: Scope): Layout<VerdictRow> {
  return {
    columns: [
      ...jobColumns(scope),
      { heading: "SCHEDULED", cell: (row) => zoneOf(row).show(row.scheduledTime) },
      { heading: "TRIGGER", cell: ({ trigger }) => trigger },
      { heading: "VERDICT", cell: ({ verdict, count, reason }) => verdictCell(verdict, count, reason) },
      { heading: "REASON", cell: ({ reason }) => reason },
      { heading: "DURATION", cell: describeDuration },
      { heading: "JOB", cell: ({ jobName }) => jobName },
      { heading: "LOG", cell: ({ log }) => (log === "None" ? undefined : log) },
      { heading: "BY", cell: ({ by }) => by },
      { heading: "MESSAGE", cell: describeVerdict },
    ],
    fields: [
      ...JOB_FIELDS,
      ...(["scheduledTime", "firstScheduledTime", "count", "trigger", "verdict", "reason", "exitCode"] as const),
      ...(["startTime", "endTime", "jobName", "by", "movedFrom", "origin", "hasOwnPayload"] as const),
      ...(["image", "bundle", "log", "logMessage", "message", "id"] as const),
    ],
  };
}

function describeVerdict(row: VerdictRow): string | undefined {
  const { count, firstScheduledTime, scheduledTime, movedFrom } = row;
  const zone = zoneOf(row);
  const sentences = [
    count &&
      firstScheduledTime &&
      `${counted(count, "occurrence")} from ${zone.show(firstScheduledTime)} to ${zone.show(scheduledTime)}.`,
    movedFrom && `Moved from ${zone.show(movedFrom)}.`,
    withMessageIn(zone, row).message,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

export function actionLayout(scope: Scope): Layout<ActionRow> {
  return {
    columns: [
      ...jobColumns(scope),
      { heading: "TIME", cell: (row) => (row.time ? zoneOf(row).show(row.time) : "in force") },
      { heading: "ACTION", cell: ({ action, isRefused }) => (isRefused ? `${action} (refused)` : action) },
      { heading: "BY", cell: ({ by }) => by },
      { heading: "MESSAGE", cell: (row) => withTimesIn(zoneOf(row), row.message) },
    ],
    fields: [...JOB_FIELDS, "time", "action", "by", "isRefused", "message", "id"],
  };
}

const COUNTS = ["succeeded", "failed", "skipped", "missed", "unknown"] as const;

export function dayLayout(scope: Scope): Layout<DayRow> {
  return {
    columns: [
      { heading: "DAY", cell: ({ day }) => day },
      ...jobColumns(scope),
      ...COUNTS.map((field) => ({ heading: field.toUpperCase(), cell: (row: DayRow) => row[field] })),
      { heading: "NOTE", cell: noteOn },
    ],
    fields: ["day", ...JOB_FIELDS, ...COUNTS, "hasSuccess", "hasGap", "isToday"],
  };
}

function noteOn({ hasSuccess, hasGap, isToday }: DayRow): Cell {
  if (hasSuccess) return hasGap ? { text: "gap in the record", color: "yellow" } : "";
  if (hasGap) return { text: "NO SUCCESS known: gap in the record", color: "red" };
  return isToday ? { text: "NO SUCCESS yet", color: "yellow" } : { text: "NO SUCCESS", color: "red" };
}
