import type { Timing } from "../../calendar/calendar.js";
import { timingOf } from "../../calendar/spread.js";
import { counted } from "../../counted.js";
import { attempt, InputError } from "../../errors.js";
import { ANNOTATIONS, runJobName } from "../../names.js";
import { Agenda, timesOf } from "../../policy/agenda/agenda.js";
import { backfillRange, backfillTimes, requestHash, requestOn } from "../../requests.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatTime, SECOND } from "../../time.js";
import type { Announcement } from "../plan.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { announceRefusal, type Request } from "./take.js";

type Input = Pick<Situation, "scheduledJob" | "chain" | "findCalendar" | "now">;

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

/** A job with parents has the occurrences of its chain's head. */
function headOf({ scheduledJob, chain }: Input): Input["scheduledJob"] {
  return (scheduledJob.spec.after && chain.head) || scheduledJob;
}

/** A backfill keeps the schedule that it began with, and obeys the exceptions of the day. */
function agendaFor(input: Input, timing: Timing): Agenda {
  return Agenda.of(timing, headOf(input).spec, input.findCalendar);
}

export function beginBackfill(input: Input, { value, by }: Request): Backfill {
  const head = headOf(input);
  const times = attempt(() => backfillTimes(agendaFor(input, timingOf(head)), backfillRange(value), input.now));
  if (times instanceof InputError) return { progress: undefined, event: announceRefusal("Backfill", times) };
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const request = requestHash(ANNOTATIONS.backfill, value);
  const message = `Backfilling ${counted(times.length, "run")}, from ${formatTime(first)} to ${formatTime(last)}${by ? `, for ${by}` : ""}.`;
  return {
    progress: { request, ...timingOf(head), after: formatTime(first - SECOND), to: formatTime(last), by },
    event: { type: "Normal", reason: "BackfillAccepted", message },
  };
}

/** One run at a time, which keeps them in order and the status small. */
export function queueBackfill(
  input: Input,
  progress: Backfill["progress"],
  runs: RunState[],
): Backfill & { queued: RunState[] } {
  if (!progress || runs.some(({ trigger, state }) => trigger === "Backfill" && state !== "ended"))
    return { progress, queued: [] };
  const agenda = attempt(() => agendaFor(input, progress));
  // The job is not Ready, and says why. The backfill goes on once that is mended.
  if (agenda instanceof InputError || agenda.missing) return { progress, queued: [] };
  const [next] = agenda.runsBetween(Date.parse(progress.after), Date.parse(progress.to));
  if (!next) return { progress: undefined, queued: [] };
  const { time } = next;
  const { scheduledTime, movedFrom } = timesOf(next);
  const jobName = runJobName(input.scheduledJob.metadata, "Backfill", [progress.request, time]);
  return {
    progress: time < Date.parse(progress.to) ? { ...progress, after: scheduledTime } : undefined,
    queued: [{ state: "queued", scheduledTime, movedFrom, trigger: "Backfill", jobName, by: progress.by }],
  };
}
