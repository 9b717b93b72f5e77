// Runs that a status may have forgotten.
import { inWholeDays } from "../../core/archive/by-day.js";
import { forgottenTimeOf } from "../../core/archive/held.js";
import type { Range } from "../../core/archive/range.js";
import { PAGE_LIMIT } from "../../core/archive/reading.js";
import { counted } from "../../core/counted.js";
import { groupBy } from "../../core/group-by.js";
import { tickJobName } from "../../core/names.js";
import { keepOf } from "../../core/policy/keep.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run, Verdict } from "../../core/resource/status.js";
import { MINUTE } from "../../core/time.js";
import { instantOf, type WrittenTime } from "../../core/written-time.js";
import type { Explain } from "../source.js";
import { chainAt, chainJobOf } from "./chain.js";
import { ALWAYS, firstOf, rowsIn, rowsOf, zoneOfSubject, type Archived } from "./record.js";
import { endedRunsOf, verdictsIn } from "./runs.js";
import type { Subject } from "./subject.js";
import type { Chain, FoundRun, RunList } from "./views.js";

/** No request reads more verdicts for one purpose. A job that runs every minute has 1,440 a day. */
const ROW_LIMIT = 5 * PAGE_LIMIT;
const NEWEST_SHOWN = 20;
const FAILURES: Verdict[] = ["Failed", "Missed", "Unknown"];

/** A run is named by its Job, or by its scheduled time if it had none. */
export interface WantedRun {
  jobName?: string;
  at?: string;
}

const instant = (time: number): Range => ({ from: time, to: time });

export async function findRun({ archive, ...subject }: Subject, wanted: WantedRun): Promise<FoundRun> {
  const { job, name } = subject;
  const isWanted = ({ jobName, scheduledTime, firstScheduledTime = scheduledTime }: Run): boolean =>
    wanted.jobName ? jobName === wanted.jobName : firstScheduledTime <= wanted.at! && wanted.at! <= scheduledTime;
  const held = job && endedRunsOf(verdictsIn(job)).find(isWanted);
  if (held) return { run: held };
  if (!archive) {
    const kept = counted(keepOf(job?.spec ?? {}).verdicts, "verdict");
    return { absence: `${name} has no such run among the last ${kept}, which are all that it keeps.` };
  }
  const archived = { ...subject, archive };
  const time = wanted.at ? Date.parse(wanted.at) : await timeOfJobNamed(archived, wanted.jobName ?? "");
  if (time === undefined) {
    const searched = `the newest ${ROW_LIMIT.toLocaleString("en")} verdicts and failures`;
    return { absence: `The archive has no such run among ${searched} of ${name}. An older one opens from its day.` };
  }
  const run = endedRunsOf(lastEndedFirst(await firstOf(rowsOf(archived, instant(time)), ROW_LIMIT))).find(isWanted);
  return run ? { run } : { absence: `The archive has no such run of ${name}.` };
}

/** The archive finds verdicts only by their time. A tick's Job has that in its name, and most links are to failures. */
async function timeOfJobNamed(subject: Archived, jobName: string): Promise<number | undefined> {
  const tick = Number(/-(\d{8})$/.exec(jobName)?.[1]) * MINUTE;
  const searches = [
    ...(tickJobName(subject.name, tick) === jobName ? [rowsOf(subject, instant(tick))] : []),
    rowsOf(subject, ALWAYS, { verdicts: FAILURES }),
    rowsOf(subject, ALWAYS),
  ];
  for (const rows of searches) {
    let read = 0;
    for await (const row of rows) {
      if (row.jobName === jobName) return Date.parse(row.scheduledTime);
      if (++read === ROW_LIMIT) break;
    }
  }
  return undefined;
}

/** Those of one day of the job's zone, or else the newest. */
export async function listRuns(subject: Archived, day: WrittenTime | undefined): Promise<RunList> {
  const zone = day && (await zoneOfSubject(subject));
  const limit = day ? ROW_LIMIT : NEWEST_SHOWN;
  const rows = zone
    ? rowsOf(subject, inWholeDays(instant(instantOf(day, zone)), zone))
    : rowsOf(subject, ALWAYS, { limit: limit + 1 });
  const runs = await firstOf(rows, limit + 1);
  return { runs: endedRunsOf(runs.slice(0, limit)), isCut: runs.length > limit };
}

/** As `chainAt`, with the verdicts that the steps' statuses have forgotten. One query has them, however many they are. */
export async function chainWithPast(
  { namespace, archive }: Subject,
  chain: ScheduledJob[],
  at: string | undefined,
  explain: Explain,
): Promise<Chain> {
  const held = chainAt(chain.map(chainJobOf), at);
  const isForgotten = (job: ScheduledJob, index: number): boolean =>
    !held.steps[index]?.open &&
    !held.steps[index]?.run &&
    at! < (forgottenTimeOf(job)?.to ?? job.metadata.creationTimestamp);
  if (!archive || !at || !chain.some(isForgotten)) return held;
  try {
    const rows = await firstOf(rowsIn(archive, chain, { namespace }, instant(Date.parse(at))), ROW_LIMIT);
    const byName = groupBy(lastEndedFirst(rows), ({ name }) => name);
    const members = chain
      .map(chainJobOf)
      .map((step) => ({ ...step, runs: [...step.runs, ...(byName.get(step.name) ?? [])] }));
    return { ...held, steps: chainAt(members, at).steps, isArchived: true };
  } catch (error) {
    return { ...held, isArchived: true, blindSpot: explain(error) };
  }
}

/** The archive lists the runs of one scheduled time in any order, and a rerun's verdict is the one that counts. */
function lastEndedFirst<Row extends Run>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => (b.endTime ?? "").localeCompare(a.endTime ?? ""));
}
