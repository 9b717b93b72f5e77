// What a status held when archiving began. The archive may have some of it under other ids, from before it was
// turned off or the cluster was restored. A job is known by its name here, since a restore changes every UID.
import { rangeOfVerdict } from "../core/archive/rows.js";
import type { Calendar } from "../core/calendar/calendar.js";
import { namedCauseOf } from "../core/policy/history.js";
import type { Entry, Gap } from "../core/resource/archive.js";
import { firstTimeOf, isRepeat } from "../core/resource/runs.js";
import { runSchema } from "../core/resource/status.js";
import { formatTime, SECOND } from "../core/time.js";
import type { Query } from "./connection.js";
import type { Owner, StoredRun } from "./rows.js";
import { allOf, inScope, Values, verdictsIn, type Range } from "./selection.js";

/** The rows that stand for some of an entry's occurrences. */
interface Held {
  count: number;
  first: number;
  last: number;
}

/** The part of a verdict that the archive lacks, if any. Rows recorded with it are other verdicts of the same status. */
export async function lackingRun(
  query: Query,
  owner: Owner,
  entry: Entry,
  run: StoredRun,
): Promise<StoredRun | undefined> {
  const range = { since: firstTimeOf(run), until: run.scheduledTime };
  const triggers = runSchema.shape.trigger.options.filter((trigger) => isRepeat({ trigger }) === isRepeat(run));
  const values = new Values();
  const isAlike = allOf(
    values.compare("verdict =", run.verdict),
    `trigger_kind = ANY (${values.add(triggers)})`,
    values.compare("coalesce(reason, '') =", run.reason ?? ""),
    values.compare("coalesce(job_name, '') =", run.jobName ?? ""),
    values.compare("message =", namedCauseOf(run)),
  );
  const [held] = await query<{ count: number | null; first: Date; last: Date; isRepeated: boolean }>(
    `SELECT sum(occurrences)::float8 AS count, min(coalesce(first_scheduled_time, scheduled_time)) AS first,
       max(scheduled_time) AS last, ${hasLaterRetraction(values, owner, entry, range)} AS "isRepeated"
     FROM ${verdictsIn(values, owner, range)}
     WHERE ${isAlike} AND recorded_at <> ${values.add(entry.time)}`,
    values.all,
  );
  if (held?.isRepeated) return undefined;
  if (!held?.count) return run;
  return without(run, { count: held.count, first: held.first.getTime(), last: held.last.getTime() }, owner.calendar);
}

/** The part of a BeforeArchive gap that comes after all that the archive has, if any. */
export async function lackingGap(query: Query, owner: Owner, entry: Entry, gap: Gap): Promise<Gap | undefined> {
  const values = new Values();
  const [held] = await query<{ last: Date | null; isRepeated: boolean }>(
    `SELECT max(scheduled_time) AS last,
       ${hasLaterRetraction(values, owner, entry, { since: gap.to, until: gap.to })} AS "isRepeated"
     FROM ${verdictsIn(values, owner, { since: gap.from, until: gap.to })}`,
    values.all,
  );
  if (held?.isRepeated) return undefined;
  if (!held?.last) return gap;
  const from = formatTime(held.last.getTime() + SECOND);
  return from > gap.to ? undefined : { cause: gap.cause, from, to: gap.to };
}

/**
 * Entries are written in order, so a later retraction shows that this entry has been written before. Writing what the
 * archive lacks of it would bring back the verdict that was retracted.
 */
function hasLaterRetraction(values: Values, owner: Owner, { time }: Entry, { since, until }: Range): string {
  const conditions = allOf(
    inScope(values, owner),
    values.compare("recorded_at >=", time),
    values.compare("scheduled_time >=", since),
    values.compare("scheduled_time <=", until),
  );
  return `EXISTS (SELECT FROM cronward_actions WHERE ${conditions})`;
}

function without(run: StoredRun, held: Held, calendar?: Calendar): StoredRun | undefined {
  const { from: first, to: last } = rangeOfVerdict(run);
  // What is missing between the two ends has a gap already.
  if (held.first <= first && last <= held.last) return undefined;
  const times = timesOf(first, last, run.count ?? 1, calendar).filter((time) => time < held.first || held.last < time);
  // The counts are exact and the times a guess, unless the rows also count occurrences beyond this entry.
  const isWithin = first <= held.first && held.last <= last;
  const count = isWithin ? (run.count ?? 1) - held.count : times.length;
  if (count < 1) return undefined;
  const scheduledTime = formatTime(times.at(-1) ?? last);
  return { ...run, scheduledTime, count, firstScheduledTime: count > 1 ? formatTime(times[0] ?? first) : undefined };
}

/** If the schedule has been edited since, the occurrences are taken to be evenly spaced. */
function timesOf(first: number, last: number, count: number, calendar?: Calendar): number[] {
  if (calendar?.has(first) && calendar.has(last)) return [...calendar.occurrences(first - 1, last)];
  const steps = Math.max(1, Math.min(count - 1, (last - first) / SECOND));
  return Array.from({ length: steps + 1 }, (_, step) => first + ((last - first) * step) / steps);
}
