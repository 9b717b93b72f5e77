// Reads a job's verdicts in the archive, with those that its status still owes among them.
import { mergeOfVerdicts } from "../../core/archive/merge.js";
import { overlap, type Range } from "../../core/archive/range.js";
import type { HistoryQuery } from "../../core/archive/reading.js";
import { rangeOfVerdict, type VerdictRow } from "../../core/archive/rows.js";
import { zoneOf, type Zone } from "../../core/calendar/zone.js";
import { zoneOfJob } from "../../core/job-timing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { formatTime } from "../../core/time.js";
import type { Archive } from "../viewer.js";
import type { Subject } from "./subject.js";

export type Archived = Subject & { archive: Archive };

export const ALWAYS: Range = { from: -Infinity, to: Infinity };

export function boundsOf({ from, to }: Range): Pick<HistoryQuery, "since" | "until"> {
  const boundOf = (time: number): string | undefined => (Number.isFinite(time) ? formatTime(time) : undefined);
  return { since: boundOf(from), until: boundOf(to) };
}

/**
 * Newest first. A page is asked for only when the rows before it have been taken.
 * @param jobs Read before this is called: an entry leaves a status only once the archive has it.
 */
export async function* rowsIn(
  archive: Archive,
  jobs: ScheduledJob[],
  query: HistoryQuery,
  range: Range,
): AsyncGenerator<VerdictRow> {
  const merge = mergeOfVerdicts(jobs);
  const inRange = (rows: VerdictRow[]): VerdictRow[] => rows.filter((row) => overlap(range, rangeOfVerdict(row)));
  let after: string | undefined;
  do {
    const page = await archive.verdicts({ ...query, ...boundsOf(range), after });
    yield* inRange(merge.add(page.items));
    after = page.next;
  } while (after);
  yield* inRange(merge.end());
}

export function rowsOf(
  { namespace, name, job, archive }: Archived,
  range: Range,
  query?: HistoryQuery,
): AsyncGenerator<VerdictRow> {
  return rowsIn(archive, job ? [job] : [], { namespace, name, ...query }, range);
}

export async function firstOf<Row>(rows: AsyncIterable<Row>, limit: number): Promise<Row[]> {
  const taken: Row[] = [];
  for await (const row of rows) if (taken.push(row) === limit) break;
  return taken;
}

/** That of a job that has been deleted is the one that its newest verdict had. */
export async function zoneOfSubject(subject: Archived): Promise<Zone> {
  if (subject.job) return zoneOfJob(subject.job);
  const [newest] = await firstOf(rowsOf(subject, ALWAYS, { limit: 1 }), 1);
  return zoneOf(newest ?? {});
}
