// A job's history as it is listed, whether it comes from the archive or from a status.
import { zoneOf } from "../calendar/zone.js";
import { counted } from "../counted.js";
import { timeZoneOf } from "../job-timing.js";
import type { Gap } from "../resource/archive.js";
import type { Run } from "../resource/status.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Range } from "./range.js";
import type { ArchivedAction, ArchivedGap, ArchivedRun } from "./reading.js";

export type JobOfRow = Pick<ArchivedRun, "namespace" | "name" | "timeZone">;

type Lacking<Row, Field extends keyof Row> = Omit<Row, Field> & Partial<Pick<Row, Field>>;

/** One of `status.runs` has no id, and does not say what became of its log. */
export type VerdictRow = Lacking<ArchivedRun, "id" | "log">;

/** A status does not say when a pause or a silence began. */
export type ActionRow = Lacking<ArchivedAction, "id" | "time">;

/** `NotKept` is what a status has forgotten, where no archive can be read. */
export type GapRow = Omit<Lacking<ArchivedGap, "id">, "cause"> & { cause: Gap["cause"] | "NotKept" };

export function jobOfRows(job: ScheduledJob): JobOfRow {
  return { namespace: job.metadata.namespace, name: job.metadata.name, timeZone: timeZoneOf(job) };
}

export function jobKeyOf({ namespace, name }: Pick<JobOfRow, "namespace" | "name">): string {
  return `${namespace}/${name}`;
}

export function rangeOfVerdict({
  scheduledTime,
  firstScheduledTime = scheduledTime,
}: Pick<Run, "scheduledTime" | "firstScheduledTime">): Range {
  return { from: Date.parse(firstScheduledTime), to: Date.parse(scheduledTime) };
}

/** One with no time is in force now, and may have been for any length of time. */
export function rangeOfAction({ time }: ActionRow): Range {
  return time ? { from: Date.parse(time), to: Date.parse(time) } : { from: -Infinity, to: Number.MAX_SAFE_INTEGER };
}

export function rangeOfGap({ from, to }: Pick<Gap, "from" | "to">): Range {
  return { from: Date.parse(from), to: Date.parse(to) };
}

/** @param label How the job is called. */
export function describeGap(gap: GapRow, label: string): string {
  const { cause, from, to, verdicts, actions } = gap;
  const { show } = zoneOf(gap);
  const lost = [verdicts && counted(verdicts, "verdict"), actions && counted(actions, "action")].filter(Boolean);
  const why =
    cause === "Overflow"
      ? `The archive could not be written for so long that it lost ${lost.join(" and ") || "some of it"}.`
      : "Its status had forgotten those verdicts when archiving began.";
  return `The history of ${label} has a gap from ${show(from)} to ${show(to)}. ${why}`;
}
