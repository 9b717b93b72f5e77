// Which occurrence a rerun is of, and whether it may run again.
import type { Calendar } from "../calendar/calendar.js";
import { InputError } from "../errors.js";
import { needsRerun } from "../resource/runs.js";
import type { Run } from "../resource/status.js";
import { floorTo, formatTime, SECOND } from "../time.js";
import { endOf, instantOf, type WrittenTime } from "../written-time.js";

/** What is known of a job's runs. */
export interface Past {
  name: string;
  calendar: Calendar;
  /** Its verdicts, as the history orders them. */
  runs: Run[];
  /** It may have left the history. */
  lastFailure?: Run;
  consecutiveFailures?: number;
  /** The runs that wait or run. */
  open: Pick<Run, "scheduledTime" | "jobName" | "movedFrom">[];
  /** Each occurrence after the first of these times, up to the second, has had a run or a verdict. */
  accountedFor: [after: number, upTo: number];
  /** Local mode has no such command to suggest. */
  lacksBackfill?: boolean;
}

/** Returns the scheduled time. Without `at`, it is the latest whose newest verdict is Failed or Missed. */
export function occurrenceToRerun(past: Past, at?: WrittenTime): string {
  const { name, calendar, open, accountedFor } = past;
  const time = at ? timeMeantBy(at, calendar) : latestFailureOf(past);
  const [scheduledTime, shown] = [formatTime(time), calendar.zone.show(time)];
  const underWay = open.find((run) => run.scheduledTime === scheduledTime);
  if (underWay) {
    throw new InputError(
      `The run of ${shown} has not ended: it is ${underWay.jobName}. Wait for it, or stop it first.`,
    );
  }

  const verdicts = [...past.runs, past.lastFailure].flatMap((run) => (run && covers(run, time, calendar) ? run : []));
  if (verdicts.length > 0 && verdicts.every(mayHaveHadOwnPayload)) {
    throw new InputError(
      `The run of ${shown} was triggered, and ${verdicts[0]?.hasOwnPayload ? "had" : "may have had"} a payload of its own, which is not kept. Trigger it again.`,
    );
  }
  if (verdicts.length > 0) return scheduledTime;

  const moved = [...open, ...past.runs].find(({ movedFrom }) => movedFrom === scheduledTime);
  if (moved) {
    throw new InputError(
      `The run of ${shown} was moved to ${calendar.zone.show(moved.scheduledTime)}. Rerun that time.`,
    );
  }

  if (!calendar.has(time)) {
    const next = calendar.next(time);
    const hint = next < Infinity ? ` The next one after it is ${calendar.zone.show(next)}.` : "";
    throw new InputError(`${shown} is no occurrence of ${name}, nor the time of a run in its history.${hint}`);
  }
  if (time > accountedFor[1])
    throw new InputError(`The run of ${shown} has no verdict yet. Wait for it, or trigger a run now.`);
  if (time > accountedFor[0]) return scheduledTime;
  const fix = past.lacksBackfill ? "Trigger a run instead." : "Use backfill for that time.";
  throw new InputError(`${name} did not exist at ${shown}. ${fix}`);
}

/** Of a Job that was made by hand, or triggered before this was recorded, we do not know. */
export function mayHaveHadOwnPayload({ trigger, hasOwnPayload }: Pick<Run, "trigger" | "hasOwnPayload">): boolean {
  return trigger === "Manual" && hasOwnPayload !== false;
}

/** A date stands for that day's occurrence, if it has just one. */
function timeMeantBy(at: WrittenTime, calendar: Calendar): number {
  const start = floorTo(SECOND, instantOf(at, calendar.zone));
  if (at.form !== "date") return start;
  const [first = start, second] = calendar.occurrences(start - 1, endOf(at, calendar.zone) - 1);
  if (second === undefined) return first;
  throw new InputError(`That day has several occurrences. Give the time too, such as ${calendar.zone.show(first)}.`);
}

function covers({ scheduledTime, firstScheduledTime = scheduledTime }: Run, time: number, calendar: Calendar): boolean {
  const [first, last] = [Date.parse(firstScheduledTime), Date.parse(scheduledTime)];
  return time === first || time === last || (first < time && time < last && calendar.has(time));
}

/** The latest time that needs a rerun, and has no newer verdict. */
function latestFailureOf({ name, calendar, runs, lastFailure, consecutiveFailures }: Past): number {
  const entries = consecutiveFailures && lastFailure ? [...runs, lastFailure] : runs;
  const failed = entries.flatMap((entry, index) => {
    if (!needsRerun(entry)) return [];
    const newer = entries.slice(0, index);
    return timesOf(entry, calendar).findLast((time) => !newer.some((run) => covers(run, time, calendar))) ?? [];
  });
  if (failed.length > 0) return Math.max(...failed);
  throw new InputError(`No run in the history of ${name} is Failed or Missed. Name the one to rerun with --at.`);
}

function timesOf({ scheduledTime, firstScheduledTime = scheduledTime }: Run, calendar: Calendar): number[] {
  const [first, last] = [Date.parse(firstScheduledTime), Date.parse(scheduledTime)];
  return first === last ? [last] : [first, ...calendar.occurrences(first, last - 1), last];
}
