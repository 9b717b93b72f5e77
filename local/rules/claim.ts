import { Calendar } from "../../core/calendar/calendar.js";
import { catchUpRule, mayCatchUp, type Fate } from "../../core/policy/catch-up.js";
import { paused } from "../../core/policy/outcomes.js";
import { pauseOf } from "../../core/policy/state.js";
import type { Run } from "../../core/resource/status.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";
import type { LocalJob } from "./job.js";
import type { JobRecord, Pause } from "./state.js";
import { NOT_IN_TIME, unstartedRun, type Stretch } from "./verdicts.js";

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
  // Counted as they pass, since there may be too many to make a verdict of each.
  const passed: Stretch[] = [];
  const pass = (time: number, fate: Fate): void => {
    const stretch = passed.at(-1);
    if (stretch && stretch.fate.reason === fate.reason)
      Object.assign(stretch, { last: time, count: stretch.count + 1 });
    else passed.push({ first: time, last: time, count: 1, fate });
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
    verdicts: passed.map(unstartedRun),
  };
}

/** How many runs may wait once an occurrence has joined them, and what becomes of the older ones. */
function ruleFor({ options }: LocalJob, obstacle: Fate | undefined): ReturnType<typeof catchUpRule> {
  if (obstacle) return catchUpRule(mayCatchUp(obstacle) ? options.catchUp : "None", obstacle);
  // One that is on time waits for a worker, whatever the policy.
  return catchUpRule(options.catchUp === "None" ? "Latest" : options.catchUp);
}

/** Oldest first, and one at a time: an outage may have left millions. */
function* candidates(job: LocalJob, record: JobRecord, pauses: Pause[], now: number): Generator<Candidate> {
  const deadline = job.options.startingDeadlineSeconds * SECOND;
  const obstacleOf = (isDisabled: boolean, isLate: boolean): Fate | undefined => {
    const pause = pauseOf(job.options.suspend, isDisabled);
    if (pause) return paused(pause);
    return isLate ? NOT_IN_TIME : undefined;
  };

  // Waiting for a worker is not being late, as long as a scheduler looks in every minute.
  const unattended = now - record.watermark > MINUTE + deadline;
  const leftBehind = obstacleOf(pauses.length > 0, unattended);
  for (const time of record.waiting) yield { time, obstacle: leftBehind };

  for (const time of dueTimes(job, record, now)) {
    const isDisabled = pauses.some(({ from, until }) => from <= time && time <= until);
    // As with a CronJob, only the newest occurrence may start late.
    const isLate = now - time > deadline || job.calendar.next(time) <= now;
    yield { time, obstacle: obstacleOf(isDisabled, isLate) };
  }
}

/** An edited schedule holds from this minute on, so an edit never invents occurrences in the past. */
function* dueTimes({ calendar }: LocalJob, { watermark, timing }: JobRecord, now: number): Generator<number> {
  const endOfPast = Math.max(watermark, floorTo(MINUTE, now) - 1);
  yield* (Calendar.tryOf(timing) ?? calendar).occurrences(watermark, endOfPast);
  yield* calendar.occurrences(endOfPast, now);
}
