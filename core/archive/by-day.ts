// A job's verdicts, counted for each day of its zone. A day is its wall time at midnight.
import { zoneOf, type Zone } from "../calendar/zone.js";
import { formatDate } from "../policy/agenda/dates.js";
import type { Run, Verdict } from "../resource/status.js";
import { DAY, floorTo, HOUR, SECOND } from "../time.js";
import { instantOf } from "../written-time.js";
import { overlap, type Range } from "./range.js";
import { rangeOfGap, rangeOfVerdict, type GapRow, type JobOfRow } from "./rows.js";

type Counted = Pick<Run, "scheduledTime" | "firstScheduledTime" | "count" | "verdict">;

export interface DayRow extends JobOfRow, Record<Lowercase<Verdict>, number> {
  /** Such as 2027-01-31. */
  day: string;
  hasSuccess: boolean;
  /** Some of its verdicts may be missing. */
  hasGap: boolean;
  /** More may come. */
  isToday: boolean;
}

const wallTimeOf = (time: number, zone: Zone): number => time + zone.offsetAt(time);
export const dayOf = (time: number, zone: Zone): number =>
  Number.isFinite(time) ? floorTo(DAY, wallTimeOf(time, zone)) : time;
export const startOf = (day: number, zone: Zone): number =>
  Number.isFinite(day) ? instantOf({ form: "date", asUtc: day }, zone) : day;

/** A part of a day could miss the success that the day had. */
export function inWholeDays({ from, to }: Range, zone: Zone): Range {
  return { from: startOf(dayOf(from, zone), zone), to: startOf(dayOf(to, zone) + DAY, zone) - SECOND };
}

/** How many of an entry's occurrences fall on each day, if they are evenly spaced. The total is exact either way. */
export function* spreadOverDays(run: Counted, zone: Zone): Generator<[day: number, count: number]> {
  const { count = 1 } = run;
  const { from, to } = rangeOfVerdict(run);
  const lastDay = dayOf(to, zone);
  let spent = 0;
  if (count > 1) {
    const [wallFrom, wallTo] = [wallTimeOf(from, zone), wallTimeOf(to, zone)];
    // When the clocks change, a daily job keeps its time of day, and an hourly one its interval.
    const wallStep = (wallTo - wallFrom) / (count - 1);
    const goesByClocks = wallStep > HOUR && wallStep % HOUR === 0;
    for (let day = dayOf(from, zone); day < lastDay; day += DAY) {
      const steps = goesByClocks
        ? (day + DAY - wallFrom) / wallStep
        : (((startOf(day + DAY, zone) - from) / SECOND) * (count - 1)) / ((to - from) / SECOND);
      const byMidnight = Math.ceil(steps);
      if (byMidnight > spent) yield [day, byMidnight - spent];
      spent = byMidnight;
    }
  }
  yield [lastDay, count - spent];
}

/** Takes one job's verdicts in any order. It keeps a few numbers for each day, however many verdicts there are. */
export class DayTally {
  private readonly zone: Zone;
  private readonly today: number;
  private readonly asked: Range;
  /** The days on which the job is known to have been there. Before them, "no success" would mislead. */
  private readonly known: Range = { from: Infinity, to: -Infinity };
  private readonly counts = new Map<number, Partial<Record<Verdict, number>>>();
  private readonly gaps: Range[] = [];
  hasVerdicts = false;

  constructor(
    readonly job: JobOfRow,
    { from, to }: Range,
    now: number,
  ) {
    this.zone = zoneOf(job);
    this.today = dayOf(now, this.zone);
    this.asked = { from: dayOf(from, this.zone), to: Math.min(dayOf(to, this.zone), this.today) };
  }

  /** One from outside the range still shows that the job was there. */
  add(run: Counted): void {
    this.hasVerdicts = true;
    for (const [day, count] of spreadOverDays(run, this.zone)) {
      this.know(day);
      if (!overlap(this.asked, { from: day, to: day })) continue;
      const counts = this.counts.get(day) ?? {};
      counts[run.verdict] = (counts[run.verdict] ?? 0) + count;
      this.counts.set(day, counts);
    }
  }

  addGap(gap: GapRow): void {
    const isOfActionsOnly = Boolean(gap.actions) && !gap.verdicts;
    const { from, to } = rangeOfGap(gap);
    if (isOfActionsOnly) return;
    this.gaps.push({ from: dayOf(from, this.zone), to: dayOf(to, this.zone) });
    // Verdicts that were counted are known to have been given.
    if (gap.verdicts) for (const time of [from, to]) this.addPresence(time);
  }

  /** The job was there at this time, with or without a verdict. */
  addPresence(time: number): void {
    this.know(dayOf(time, this.zone));
  }

  /** The first and the last day that have a row. */
  get days(): Range {
    return { from: Math.max(this.asked.from, this.known.from), to: Math.min(this.asked.to, this.known.to) };
  }

  /** The range has a first day, and the job is not known to have been there on it. */
  get beginsLate(): boolean {
    return Number.isFinite(this.asked.from) && this.known.from > this.asked.from;
  }

  /** Likewise for the last day, which only a job that has been deleted can lack. */
  get endsEarly(): boolean {
    return this.known.to < this.asked.to;
  }

  rowOf(day: number): DayRow {
    const { Succeeded = 0, Failed = 0, Skipped = 0, Missed = 0, Unknown = 0 } = this.counts.get(day) ?? {};
    return {
      day: formatDate(day),
      ...this.job,
      succeeded: Succeeded,
      failed: Failed,
      skipped: Skipped,
      missed: Missed,
      unknown: Unknown,
      hasSuccess: Succeeded > 0,
      hasGap: this.gaps.some((gap) => overlap(gap, { from: day, to: day })),
      isToday: day === this.today,
    };
  }

  private know(day: number): void {
    this.known.from = Math.min(this.known.from, day);
    this.known.to = Math.max(this.known.to, day);
  }
}

/** A row for each day and job: the newest day first, and the jobs in the order given. */
export function* dayRows(tallies: DayTally[]): Generator<DayRow> {
  const listed = tallies.filter(({ days }) => days.from <= days.to);
  const first = listed.reduce((day, { days }) => Math.min(day, days.from), Infinity);
  const last = listed.reduce((day, { days }) => Math.max(day, days.to), -Infinity);
  for (let day = last; day >= first; day -= DAY) {
    for (const tally of listed) if (overlap(tally.days, { from: day, to: day })) yield tally.rowOf(day);
  }
}
