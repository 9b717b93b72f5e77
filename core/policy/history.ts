// A job's last verdicts, newest first.
import type { Calendar } from "../calendar/calendar.js";
import { firstTimeOf, isRepeat, isScheduled } from "../resource/runs.js";
import type { Run } from "../resource/status.js";
import { formatTime, MINUTE } from "../time.js";

/** Whether an entry stands for occurrences that were never given to a Job or a process. */
function isUnstarted({ jobName, startTime }: Run): boolean {
  return !jobName && !startTime;
}

/** A message that names the exception or the parent. An entry for several occurrences can name only one. */
export function namedCauseOf({ reason, message }: Pick<Run, "reason" | "message">): string | undefined {
  return reason === "Excepted" || reason === "Upstream" ? message : undefined;
}

/** A backfill or a rerun is of another time, so it never continues the schedule's own entry. */
export function haveSameFate(a: Run, b: Run): boolean {
  const hasSameCause = a.reason === b.reason && namedCauseOf(a) === namedCauseOf(b);
  return a.verdict === b.verdict && hasSameCause && isRepeat(a) === isRepeat(b);
}

function areAlike(a: Run, b: Run): boolean {
  const isPlain = (run: Run): boolean => isUnstarted(run) && !run.movedFrom && !run.origin;
  return [a, b].every(isPlain) && haveSameFate(a, b);
}

/** Consecutive occurrences that did not run for one reason are one entry, with a count. */
function foldInto(newestFirst: Run[], run: Run): Run[] {
  const [last, ...earlier] = newestFirst;
  if (!last || !areAlike(last, run)) return [run, ...newestFirst];
  const times = [last, run].flatMap((entry) => [firstTimeOf(entry), entry.scheduledTime]).sort();
  const count = (last.count ?? 1) + (run.count ?? 1);
  // An entry that an earlier release of local mode counted does not say where it begins.
  const isFirstKnown = [last, run].every(({ count = 1, firstScheduledTime }) => count === 1 || firstScheduledTime);
  const firstScheduledTime = isFirstKnown ? times[0] : undefined;
  return [{ ...run, scheduledTime: times.at(-1) ?? run.scheduledTime, firstScheduledTime, count }, ...earlier];
}

/** Verdicts that were given together, as the entries that they make, oldest first. */
export function asEntries(verdicts: Run[]): Run[] {
  const entries: Run[] = [];
  for (const run of verdicts.toSorted((a, b) => Date.parse(a.scheduledTime) - Date.parse(b.scheduledTime))) {
    entries.push(...foldInto(entries.splice(-1), run).reverse());
  }
  return entries;
}

/**
 * People read the first entry as the job's last verdict. So a verdict of an older occurrence goes second, and not to its
 * place in time, where a backfill of last year would drop out at once. A slow run, or its rerun, does go first if
 * all that is newer are skips.
 */
export function addToHistory(history: Run[] = [], run: Run, limit: number): Run[] {
  const [last, ...earlier] = history;
  const folded = foldInto(history, run);
  const outranks = (other: Run): boolean =>
    other.scheduledTime > run.scheduledTime && (other.verdict !== "Skipped" || run.trigger === "Backfill");
  const isOutdated =
    last &&
    (run.trigger === "Rerun" ? last.scheduledTime > run.scheduledTime && history.some(outranks) : outranks(last));
  const entries = isOutdated && folded.length > history.length ? [last, ...foldInto(earlier, run)] : folded;
  return entries.slice(0, limit);
}

/** For a run that has started after all. The entries that it leaves alone are the same objects as before. */
export function withoutVerdictOf(
  { jobName, scheduledTime, trigger }: Pick<Run, "jobName" | "scheduledTime" | "trigger">,
  history: Run[],
  calendar?: Calendar,
): Run[] {
  const own = history.find(
    (run) =>
      run.jobName === jobName &&
      (run.verdict === "Missed" || run.reason === "NeverStarted" || run.reason === "Stopped"),
  );
  if (own || !isScheduled({ trigger })) return history.filter((run) => run !== own);
  return retract(history, scheduledTime, calendar);
}

/** Takes back the conclusion that an occurrence did not run. The calendar gives an entry that loses an end its new one. */
export function retract(history: Run[], time: string, calendar?: Calendar): Run[] {
  const entry = history.find((run) => isUnstarted(run) && firstTimeOf(run) <= time && time <= run.scheduledTime);
  if (!entry) return history;
  const { count = 1, scheduledTime: last, firstScheduledTime: first = last } = entry;
  if (count === 1) return history.filter((run) => run !== entry);
  const between = timesBetween(Date.parse(first), Date.parse(last), count, calendar).map(formatTime);
  const rest = [first, ...between, last].filter((other) => other !== time);
  // An edit can make an observed CronJob fire a past time that was no occurrence then.
  if (rest.length === count && count === 2) return history;
  const span =
    count > 2 ? { count: count - 1, firstScheduledTime: rest[0] } : { count: undefined, firstScheduledTime: undefined };
  return history.with(history.indexOf(entry), { ...entry, ...span, scheduledTime: rest.at(-1) ?? last });
}

/** The schedule may have been edited since an entry was made. Its occurrences are then taken to be evenly spaced. */
function timesBetween(first: number, last: number, count: number, calendar?: Calendar): number[] {
  if (count <= 2) return [];
  const times = calendar?.has(first) && calendar.has(last) ? [...calendar.occurrences(first, last - 1)] : [];
  if (times.length === count - 2) return times;
  const step = (last - first) / (count - 1);
  const isEven = step % MINUTE === 0;
  return times.length > count - 2 && !isEven ? times : [first + step, last - step];
}
