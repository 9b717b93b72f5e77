import { Calendar } from "../../calendar/calendar.js";
import { timingOf } from "../../calendar/spread.js";
import { counted } from "../../counted.js";
import { attempt, InputError } from "../../errors.js";
import { ANNOTATIONS, runJobName } from "../../names.js";
import { backfillRange, backfillTimes, requestHash, requestOn } from "../../requests.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatTime, SECOND } from "../../time.js";
import type { Announcement } from "../plan.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { announceRefusal, type Request } from "./take.js";

type Input = Pick<Situation, "scheduledJob" | "now">;

interface Backfill {
  progress: Ledger["backfill"];
  event?: Announcement;
}

export function cancelIfWithdrawn({ scheduledJob }: Input, progress: Backfill["progress"]): Backfill {
  if (!progress) return { progress };
  const value = requestOn(scheduledJob.metadata, ANNOTATIONS.backfill);
  if (value !== undefined && requestHash(ANNOTATIONS.backfill, value) === progress.request) return { progress };
  const message = `The backfill was cancelled. Occurrences after ${progress.after} are not run.`;
  return { progress: undefined, event: { type: "Warning", reason: "BackfillCancelled", message } };
}

export function beginBackfill({ scheduledJob, now }: Input, { value, by }: Request): Backfill {
  const times = attempt(() => backfillTimes(Calendar.of(timingOf(scheduledJob)), backfillRange(value), now));
  if (times instanceof InputError) return { progress: undefined, event: announceRefusal("Backfill", times) };
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const request = requestHash(ANNOTATIONS.backfill, value);
  const message = `Backfilling ${counted(times.length, "run")}, from ${formatTime(first)} to ${formatTime(last)}${by ? `, for ${by}` : ""}.`;
  return {
    progress: { request, ...timingOf(scheduledJob), after: formatTime(first - SECOND), to: formatTime(last), by },
    event: { type: "Normal", reason: "BackfillAccepted", message },
  };
}

/** One run at a time, which keeps them in order and the status small. */
export function queueBackfill(
  { scheduledJob }: Input,
  progress: Backfill["progress"],
  runs: RunState[],
): Backfill & { queued: RunState[] } {
  if (!progress || runs.some(({ trigger, state }) => trigger === "Backfill" && state !== "ended"))
    return { progress, queued: [] };
  const time = Calendar.of(progress).next(Date.parse(progress.after));
  const scheduledTime = formatTime(time);
  const jobName = runJobName(scheduledJob.metadata, "Backfill", [progress.request, time]);
  return {
    progress: time < Date.parse(progress.to) ? { ...progress, after: scheduledTime } : undefined,
    queued: [{ state: "queued", scheduledTime, trigger: "Backfill", jobName, by: progress.by }],
  };
}
