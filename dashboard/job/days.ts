// A job's calendar, a bounded piece at a time. A day is its wall time at midnight, in the job's zone.
import { dayOf, DayTally, inWholeDays, startOf } from "../../core/archive/by-day.js";
import { mergeGaps } from "../../core/archive/merge.js";
import { overlap, type Range } from "../../core/archive/range.js";
import { PAGE_LIMIT } from "../../core/archive/reading.js";
import { describeGap, rangeOfGap, type GapRow } from "../../core/archive/rows.js";
import { createdAt } from "../../core/kubernetes.js";
import { formatDate } from "../../core/policy/agenda/dates.js";
import { durationOf } from "../../core/resource/runs.js";
import { DAY, formatTime, SECOND } from "../../core/time.js";
import { boundsOf, rowsOf, zoneOfSubject, type Archived } from "./record.js";
import type { DayCounts, Days } from "./views.js";

const DAYS_SHOWN = 366;
/** A piece ends with the day in which it has read so many. */
const PIECE_ROWS = 4 * PAGE_LIMIT;

/** The newest days that `asked` touches, of the last year. No day is given in part. */
export async function daysOf(subject: Archived, asked: Range, now: number): Promise<Days> {
  const { namespace, name, job } = subject;
  const zone = await zoneOfSubject(subject);
  const today = dayOf(now, zone);
  const to = Math.min(asked.to, now);
  const from = Math.min(to, Math.max(asked.from, startOf(today - (DAYS_SHOWN - 1) * DAY, zone)));
  const range = inWholeDays({ from, to }, zone);
  const tally = new DayTally({ namespace, name, timeZone: zone.name }, range, now);
  const gaps = await gapsIn(subject, range);
  for (const gap of gaps) tally.addGap(gap);

  const durations = new Map<number, number[]>();
  const last = dayOf(to, zone);
  let [first, previous, read] = [dayOf(from, zone), last, 0];
  for await (const row of rowsOf(subject, range)) {
    // A folded verdict may end after the range.
    const day = Math.min(dayOf(Date.parse(row.scheduledTime), zone), last);
    if (day < previous && read >= PIECE_ROWS) {
      first = previous;
      break;
    }
    [previous, read] = [day, read + 1];
    tally.add(row);
    const duration = row.verdict === "Skipped" ? undefined : durationOf(row);
    if (!durations.has(day)) durations.set(day, []);
    if (duration !== undefined) durations.get(day)?.push(duration);
  }

  const days: DayCounts[] = [];
  for (let date = last; date >= first; date -= DAY) {
    const { day, succeeded, failed, missed, unknown, skipped, hasGap } = tally.rowOf(date);
    if (succeeded + failed + missed + unknown + skipped === 0 && !hasGap) continue;
    days.push({ day, succeeded, failed, missed, unknown, skipped, hasGap, ...spreadOf(durations.get(date)) });
  }
  return {
    timeZone: zone.name,
    today: formatDate(today),
    created: job && formatDate(dayOf(createdAt(job), zone)),
    first: formatDate(first),
    last: formatDate(last),
    days,
    // The page shows times in UTC in the browser's zone.
    gaps: gaps.map((gap) => describeGap({ ...gap, timeZone: "UTC" }, name)),
    next: first > dayOf(from, zone) ? formatTime(startOf(first, zone) - SECOND) : undefined,
  };
}

async function gapsIn({ namespace, name, job, archive }: Archived, range: Range): Promise<GapRow[]> {
  const gaps: GapRow[] = [];
  let after: string | undefined;
  do {
    const page = await archive.gaps({ namespace, name, ...boundsOf(range), after });
    gaps.push(...page.items);
    after = page.next;
  } while (after);
  return mergeGaps(gaps, job ? [job] : []).filter((gap) => overlap(range, rangeOfGap(gap)));
}

function spreadOf(durations: number[] = []): Pick<DayCounts, "medianMs" | "longestMs"> {
  const sorted = durations.toSorted((a, b) => a - b);
  const [low, high] = [Math.floor, Math.ceil].map((round) => sorted[round((sorted.length - 1) / 2)]);
  return low === undefined || high === undefined ? {} : { medianMs: (low + high) / 2, longestMs: sorted.at(-1) };
}
