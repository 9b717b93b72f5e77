import { Calendar } from "../calendar/calendar.js";
import { catchUpRule, COALESCED, MISSED, type Fate } from "../catch-up.js";
import type { Run } from "../resource/status.js";
import { floorTo, MINUTE, SECOND } from "../time.js";
import type { LocalJob } from "./job.js";
import type { JobRecord, Pause } from "./state.js";
import { skipped, unstartedRun } from "./verdicts.js";

const DISABLED = skipped("SchedulingDisabled");
const SUSPENDED = skipped("Suspended");

/** An occurrence that has not started, and its fate if it cannot start in the ordinary way. */
interface Candidate {
  time: number;
  obstacle?: Fate;
}

/** A job that is new to us owes nothing for the past, but the current minute counts while it is within the deadline. */
export function firstRecord({ options }: LocalJob, now: number): JobRecord {
  const { schedule, timeZone, startingDeadlineSeconds } = options;
  const watermark = Math.max(floorTo(MINUTE, now), now - startingDeadlineSeconds * SECOND) - 1;
  return { watermark, timing: { schedule, timeZone }, waiting: [], queuedAt: now, running: [], runs: [] };
}

/** Takes a job's occurrences up to `now`. Each one then waits in the record, or is among the verdicts. */
export function claim(
  job: LocalJob,
  record: JobRecord,
  pauses: Pause[],
  now: number,
): { record: JobRecord; verdicts: Run[] } {
  const { schedule, timeZone } = job.options;
  const passed: { time: number; fate: Fate; count: number }[] = [];
  const pass = (time: number, fate: Fate): void => {
    const last = passed.at(-1);
    if (last?.fate === fate) Object.assign(last, { time, count: last.count + 1 });
    else passed.push({ time, fate, count: 1 });
  };

  const waiting: number[] = [];
  for (const { time, obstacle } of candidates(job, record, pauses, now)) {
    const { runs, rest } = ruleFor(job, obstacle);
    if (runs === 0) {
      pass(time, rest);
      continue;
    }
    waiting.push(time);
    for (const displaced of waiting.splice(0, waiting.length - runs)) pass(displaced, rest);
  }

  return {
    record: {
      ...record,
      watermark: Math.max(record.watermark, floorTo(MINUTE, now)),
      timing: { schedule, timeZone },
      waiting,
      queuedAt: record.waiting.length > 0 ? record.queuedAt : now,
    },
    verdicts: passed.map(({ time, fate, count }) => unstartedRun(time, fate, count)),
  };
}

/** How many runs may wait once an occurrence has joined them, and what becomes of the older ones. */
function ruleFor({ options }: LocalJob, obstacle: Fate | undefined): ReturnType<typeof catchUpRule> {
  if (options.suspend) return { runs: 0, rest: SUSPENDED };
  if (options.catchUp === "None" && !obstacle) return { runs: 1, rest: COALESCED };
  return catchUpRule(options.catchUp, obstacle);
}

/** Oldest first, and one at a time: an outage may have left millions. */
function* candidates(job: LocalJob, record: JobRecord, pauses: Pause[], now: number): Generator<Candidate> {
  const deadline = job.options.startingDeadlineSeconds * SECOND;

  // Waiting for a worker is not being late, as long as a scheduler looks in every minute.
  const unattended = now - record.watermark > MINUTE + deadline;
  const leftBehind = pauses.length > 0 ? DISABLED : unattended ? MISSED : undefined;
  for (const time of record.waiting) yield { time, obstacle: leftBehind };

  for (const time of dueTimes(job, record, now)) {
    if (pauses.some(({ from, until }) => from <= time && time <= until)) yield { time, obstacle: DISABLED };
    // As with a CronJob, only the newest occurrence may start late.
    else if (now - time > deadline || job.calendar.next(time) <= now) yield { time, obstacle: MISSED };
    else yield { time };
  }
}

/** An edited schedule holds from this minute on, so an edit never invents occurrences in the past. */
function* dueTimes({ calendar }: LocalJob, { watermark, timing }: JobRecord, now: number): Generator<number> {
  const endOfPast = Math.max(watermark, floorTo(MINUTE, now) - 1);
  yield* (Calendar.tryOf(timing) ?? calendar).occurrences(watermark, endOfPast);
  yield* calendar.occurrences(endOfPast, now);
}
