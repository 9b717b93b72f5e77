// The days of a job's calendar. Each is written as 2027-01-31, and is a day of the job's zone.
import { formatDuration } from "../../../core/resource/runs.js";
import { DAY } from "../../../core/time.js";
import type { DayCounts, Days } from "../../job/views.js";

/** What has been counted so far: each day from `first` on. */
export interface Tally extends Pick<Days, "timeZone" | "today" | "created" | "first" | "gaps"> {
  days: Map<string, DayCounts>;
}

export function withPiece(tally: Tally | undefined, piece: Days): Tally {
  const { timeZone, today, created, first, last } = piece;
  const kept = [...(tally?.days.values() ?? [])].filter(({ day }) => day < first || day > last);
  return {
    timeZone,
    today,
    created,
    // A piece that was read again, since a rerun has changed it, may lie beyond the days that have been counted.
    first: tally && (tally.first < first || addDays(last, 1) < tally.first) ? tally.first : first,
    days: new Map([...kept, ...piece.days].map((counts) => [counts.day, counts])),
    gaps: [...new Set([...(tally?.gaps ?? []), ...piece.gaps])],
  };
}

/** Worst first. Each has a pattern as well as a colour. */
export const DAY_KINDS = {
  failed: "Failed or missed",
  mixed: "Some failed",
  unsure: "Unknown, or a gap in the record",
  succeeded: "Succeeded",
  skipped: "Only skipped",
  empty: "No verdict",
} as const;

export function kindOf(counts: DayCounts | undefined): keyof typeof DAY_KINDS {
  if (!counts) return "empty";
  if (counts.failed + counts.missed > 0) return counts.succeeded > 0 ? "mixed" : "failed";
  if (counts.unknown > 0 || counts.hasGap) return "unsure";
  return counts.succeeded > 0 ? "succeeded" : "skipped";
}

export function describeDay(day: string, { days, created, today }: Tally): string {
  const counts = days.get(day);
  if (!counts && created && day < created) return "before the job was created";
  if (!counts) return day === today ? "no verdict yet" : "no verdict on record";
  const parts = (["failed", "missed", "unknown", "succeeded", "skipped"] as const).flatMap((verdict) =>
    counts[verdict] > 0 ? `${counts[verdict].toLocaleString("en")} ${verdict}` : [],
  );
  if (counts.hasGap) parts.push("a gap in the record");
  if (counts.longestMs !== undefined) parts.push(`longest ${formatDuration(counts.longestMs)}`);
  return parts.join(", ");
}

/** The first day to show: none that is still to be counted, and none from before all that is known of the job. */
export function firstShown({ first, today, created = today, days }: Tally): string {
  const [earliest = today] = [created, ...days.keys()].sort();
  return earliest < first ? first : earliest;
}

export function addDays(day: string, count: number): string {
  return new Date(Date.parse(day) + count * DAY).toISOString().slice(0, 10);
}

/** Newest first, each as its first day. */
export function monthsBetween(first: string, last: string): string[] {
  const months: string[] = [];
  for (let day = last; day >= first; day = addDays(months.at(-1) ?? day, -1)) months.push(`${day.slice(0, 8)}01`);
  return months;
}

/** From Monday to Sunday, with a blank for each day of another month. */
export function weeksOf(month: string): (string | undefined)[][] {
  const start = addDays(month, -((new Date(month).getUTCDay() + 6) % 7));
  const dayAt = (index: number): string | undefined => {
    const day = addDays(start, index);
    return day.startsWith(month.slice(0, 8)) ? day : undefined;
  };
  return Array.from({ length: 6 }, (_, week) => Array.from({ length: 7 }, (_, day) => dayAt(7 * week + day))).filter(
    (week) => week.some(Boolean),
  );
}

const FULL_DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeZone: "UTC" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric", timeZone: "UTC" });
const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: "narrow", timeZone: "UTC" });

export const showFullDate = (day: string): string => FULL_DATE.format(new Date(day));
export const showDate = (day: string): string => DATE.format(new Date(day));
export const showMonth = (day: string): string => MONTH.format(new Date(day));
/** 2024 began on a Monday. */
export const WEEKDAYS = Array.from({ length: 7 }, (_, index) => WEEKDAY.format(Date.UTC(2024, 0, 1 + index)));
