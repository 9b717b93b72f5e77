import { describeEnd, isFailure } from "../resource/runs.js";
import { RUN_HISTORY_LIMIT, type Run } from "../resource/status.js";
import type { Announcement } from "./plan.js";

/** Consecutive occurrences that did not run for one reason are one entry, with a count. */
function foldInto(newestFirst: Run[], run: Run): Run[] {
  const [last, ...earlier] = newestFirst;
  const isAlike = last && !last.jobName && !run.jobName && last.verdict === run.verdict && last.reason === run.reason;
  if (!isAlike) return [run, ...newestFirst];
  const times = [last, run]
    .flatMap(({ scheduledTime, firstScheduledTime }) => [scheduledTime, firstScheduledTime ?? scheduledTime])
    .sort();
  const count = (last.count ?? 1) + (run.count ?? 1);
  return [
    { ...run, scheduledTime: times.at(-1) ?? run.scheduledTime, firstScheduledTime: times[0], count },
    ...earlier,
  ];
}

/** One pass's verdicts as the entries that they make, oldest first. */
export function asEntries(verdicts: Run[]): Run[] {
  const entries: Run[] = [];
  for (const run of verdicts.toSorted((a, b) => Date.parse(a.scheduledTime) - Date.parse(b.scheduledTime))) {
    entries.push(...foldInto(entries.splice(-1), run).reverse());
  }
  return entries;
}

export function addToHistory(runs: Run[] = [], run: Run): Run[] {
  return foldInto(runs, run).slice(0, RUN_HISTORY_LIMIT);
}

/** Takes back the conclusion that an occurrence had no Job. */
export function retract(runs: Run[] | undefined, time: string): Run[] | undefined {
  const entry = runs?.find(
    (run) => !run.jobName && (run.firstScheduledTime ?? run.scheduledTime) <= time && time <= run.scheduledTime,
  );
  const count = (entry?.count ?? 1) - 1;
  return runs?.flatMap((run) => (run !== entry ? run : count > 0 ? { ...run, count } : []));
}

export function announceRun({
  verdict,
  reason,
  message,
  scheduledTime,
  firstScheduledTime,
  count,
  trigger,
  jobName,
}: Run): Announcement {
  const subject = count ? `${count} runs from ${firstScheduledTime} to ${scheduledTime}` : `Run ${scheduledTime}`;

  return {
    type: isFailure({ verdict }) ? "Warning" : "Normal",
    reason: verdict,
    message: `${subject} (${jobName ? `${trigger}, Job ${jobName}` : trigger}): ${describeEnd({ verdict, reason, message })}`,
  };
}
