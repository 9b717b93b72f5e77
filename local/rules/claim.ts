import { Calendar } from "../../core/calendar/calendar.js";
import { Series } from "../../core/calendar/series.js";
import { catchUpRule, mayCatchUp, type Fate } from "../../core/policy/catch-up.js";
import { paused } from "../../core/policy/outcomes.js";
import { pauseOf } from "../../core/policy/state.js";
import type { Run } from "../../core/resource/status.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";
import type { LocalJob } from "./job.js";
import { afterFalseLeap, withLeap } from "./leaps.js";
import { isWithin, type JobRecord, type Span } from "./state.js";
import { NOT_IN_TIME, unstartedRun, type Stretch } from "./verdicts.js";

/** Consecutive occurrences that have not started, and their fate if they cannot start in the ordinary way. */
interface Candidates {
  times: Series;
  /** How many of the times are meant, from the oldest on. */
  count: number;
  obstacle?: Fate;
}

/**
 * A job that is new to us owes nothing for the past, but the current minute counts while it is within the deadline.
 *
 * @param resetAt When a damaged state was replaced. That minute may have run already.
 */
export function firstRecord({ options }: LocalJob, now: number, resetAt = 0): JobRecord {
  const { schedule, timeZone, startingDeadlineSeconds } = options;
  const firstOwed = Math.max(floorTo(MINUTE, now), now - startingDeadlineSeconds * SECOND);
  const watermark = Math.max(firstOwed - 1, resetAt <= now ? resetAt : 0);
  return {
    watermark,
    timing: { schedule, timeZone },
    waiting: [],
    queuedAt: now,
    running: [],
    runs: [],
    firstSeenAt: now,
  };
}

/** Takes a job's occurrences up to `now`. Each one then waits in the record, or is among the verdicts. */
export function claim(
  job: LocalJob,
  stored: JobRecord,
  pauses: Span[],
  now: number,
): { record: JobRecord; verdicts: Run[] } {
  const record = afterFalseLeap(stored, now);
  const passed: Stretch[] = [];
  const pass = (times: Series, count: number, fate: Fate): void => {
    if (count === 0) return;
    const [stretch, last] = [passed.at(-1), times.at(count - 1)];
    if (stretch && stretch.fate.reason === fate.reason) Object.assign(stretch, { last, count: stretch.count + count });
    else passed.push({ first: times.at(0), last, count, fate });
  };

  const waiting: number[] = [];
  for (const { times, count, obstacle } of candidates(job, record, pauses, now)) {
    if (count === 0) continue;
    const { runs, rest } = ruleFor(job, obstacle);
    const joining = Math.min(runs, count);
    const displaced = waiting.splice(0, joining > 0 ? waiting.length + joining - runs : 0);
    pass(Series.of(displaced), displaced.length, rest);
    pass(times, count - joining, rest);
    waiting.push(...times.slice(count - joining, count));
  }

  const claimed = {
    ...record,
    watermark: Math.max(record.watermark, floorTo(MINUTE, now)),
    timing: { schedule: job.options.schedule, timeZone: job.options.timeZone },
    waiting,
    queuedAt: record.waiting.length > 0 ? record.queuedAt : now,
    pauses: undefined,
  };
  return { record: withLeap(claimed, record.watermark), verdicts: passed.map(unstartedRun) };
}

/** How many runs may wait once an occurrence has joined them, and what becomes of the older ones. */
function ruleFor({ options }: LocalJob, obstacle: Fate | undefined): ReturnType<typeof catchUpRule> {
  if (obstacle) return catchUpRule(mayCatchUp(obstacle) ? options.catchUp : "None", obstacle);
  // One that is on time waits for a worker, whatever the policy.
  return catchUpRule(options.catchUp === "None" ? "Latest" : options.catchUp);
}

/** Oldest first. An outage may have left millions, so they come in series that share a fate. */
function* candidates(job: LocalJob, record: JobRecord, pauses: Span[], now: number): Generator<Candidates> {
  const deadline = job.options.startingDeadlineSeconds * SECOND;
  const obstacleOf = (isDisabled: boolean, isLate: boolean): Fate | undefined => {
    const pause = pauseOf(job.options.suspend, isDisabled);
    if (pause) return paused(pause);
    return isLate ? NOT_IN_TIME : undefined;
  };

  // Waiting for a worker is not being late, as long as a scheduler looks in every minute.
  const unattended = now - record.watermark > MINUTE + deadline;
  const leftBehind = obstacleOf(pauses.length > 0, unattended);
  for (const time of record.waiting) yield { times: Series.of([time]), count: 1, obstacle: leftBehind };

  for (const times of dueTimes(job, record, pauses, now)) {
    const last = times.at(times.length - 1);
    const isDisabled = isWithin(pauses, last);
    // As with a CronJob, only the newest occurrence may start late.
    const isLastLate = now - last > deadline || job.calendar.next(last) <= now;
    yield { times, count: times.length - 1, obstacle: obstacleOf(isDisabled, true) };
    yield { times: Series.of([last]), count: 1, obstacle: obstacleOf(isDisabled, isLastLate) };
  }
}

/** The occurrences after the watermark, cut wherever a pause begins or ends. */
function* dueTimes({ calendar }: LocalJob, record: JobRecord, pauses: Span[], now: number): Generator<Series> {
  const { watermark, timing, claimedAhead = [] } = record;
  // An edited schedule holds from this minute on, so an edit never invents occurrences in the past.
  const endOfPast = floorTo(MINUTE, now) - 1;
  const former = Calendar.tryOf(timing) ?? calendar;
  const edges = [...pauses, ...claimedAhead].flatMap(({ from, until }) => [from - 1, until]);

  let after = watermark;
  for (const until of [...edges, endOfPast, now].sort((a, b) => a - b)) {
    if (until <= after || until > now) continue;
    const times = (until <= endOfPast ? former : calendar).series(after, until);
    if (times.length > 0 && !isWithin(claimedAhead, until)) yield times;
    after = until;
  }
}
