import { Series } from "../../core/calendar/series.js";
import { attempt, InputError } from "../../core/errors.js";
import { Agenda, type Stretch as Due } from "../../core/policy/agenda/agenda.js";
import { paused, type Outcome } from "../../core/policy/outcomes.js";
import { pauseOf } from "../../core/policy/state.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";
import type { LocalJob } from "./job.js";
import { afterFalseLeap, withLeap } from "./leaps.js";
import { candidateOf, lineUp, type Candidates } from "./line-up.js";
import { isWithin, type JobRecord, type Span } from "./state.js";
import { NOT_IN_TIME, type Stretch } from "./verdicts.js";

/**
 * A job that is new to us owes nothing for the past, but the current minute counts while it is within the deadline.
 *
 * @param resetAt When a damaged state was replaced. That minute may have run already.
 */
export function firstRecord({ options, agenda }: LocalJob, now: number, resetAt = 0): JobRecord {
  const { schedule, timeZone, startingDeadlineSeconds } = options;
  const firstOwed = Math.max(floorTo(MINUTE, now), now - startingDeadlineSeconds * SECOND);
  const watermark = Math.max(firstOwed - 1, resetAt <= now ? resetAt : 0);
  return {
    watermark,
    timing: { schedule, timeZone },
    agenda: agenda.note(now),
    waiting: [],
    queuedAt: now,
    running: [],
    runs: [],
    firstSeenAt: now,
  };
}

/** Takes a job's occurrences up to `now`. Each one then waits in the record, or has passed with a verdict. */
export function claim(
  job: LocalJob,
  stored: JobRecord,
  pauses: Span[],
  now: number,
): { record: JobRecord; passed: Stretch[] } {
  const record = afterFalseLeap(stored, now);
  const setback = obstacleOf(job, pauses.length > 0, isLeftBehind(job, record, now));
  const { due, moves } = dueSince(job, record, pauses, now);
  const { passed, ...queue } = lineUp(job, record, arrivals(job, due, record, pauses, now), setback);
  const claimed = {
    ...record,
    ...queue,
    watermark: Math.max(record.watermark, floorTo(MINUTE, now)),
    timing: { schedule: job.options.schedule, timeZone: job.options.timeZone },
    agenda: job.agenda.note(now),
    moves,
    queuedAt: record.waiting.length > 0 ? record.queuedAt : now,
    pauses: undefined,
  };
  return { record: withLeap(claimed, record.watermark), passed };
}

/** Waiting for a worker is not being late, as long as a scheduler looks in every minute. Waiting for a slot never is. */
function isLeftBehind({ options }: LocalJob, { watermark, details = [] }: JobRecord, now: number): boolean {
  if (details.some(({ inLineSince }) => inLineSince !== undefined)) return false;
  const lastSeen = Math.max(watermark, ...details.flatMap(({ dueTime }) => dueTime ?? []));
  return now - lastSeen > MINUTE + options.startingDeadlineSeconds * SECOND;
}

function obstacleOf({ options }: LocalJob, isDisabled: boolean, isLate: boolean): Outcome | undefined {
  const pause = pauseOf(options.suspend, isDisabled);
  if (pause) return paused(pause);
  return isLate ? NOT_IN_TIME : undefined;
}

/** Oldest first. An outage may have left millions, so they come in series that share a fate. */
function arrivals(job: LocalJob, due: Due[], { claimedAhead }: JobRecord, pauses: Span[], now: number): Candidates[] {
  const deadline = job.options.startingDeadlineSeconds * SECOND;
  // As with a CronJob, only the newest occurrence may start late.
  const newest = due.findLast(({ outcome }) => !outcome);
  return due.flatMap((stretch): Candidates[] => {
    const { times, movedFrom, outcome } = stretch;
    if (isWithin(claimedAhead, times.at(0))) return [];
    const scheduledTime = times.at(times.length - 1);
    const isDisabled = isWithin(pauses, scheduledTime);
    if (outcome) {
      // One that cannot run at its new time has its verdict at the original one.
      const judged = movedFrom === undefined ? times : Series.of([movedFrom]);
      // What would not have run anyway is not missed.
      const pause = outcome.verdict === "Missed" ? obstacleOf(job, isDisabled, false) : undefined;
      return [{ times: judged, count: judged.length, obstacle: pause ?? outcome, isFinal: true }];
    }
    const isLastLate = stretch !== newest || now - scheduledTime > deadline;
    return [
      { times, count: times.length - 1, obstacle: obstacleOf(job, isDisabled, true) },
      candidateOf({ scheduledTime, movedFrom }, obstacleOf(job, isDisabled, isLastLate)),
    ];
  });
}

/** The occurrences after the watermark, cut wherever a pause begins or ends, and the moves that are then open. */
function dueSince(
  job: LocalJob,
  record: JobRecord,
  pauses: Span[],
  now: number,
): { due: Due[] } & Pick<JobRecord, "moves"> {
  const { watermark, claimedAhead = [] } = record;
  // An edit holds from this minute on, so it never invents occurrences in the past.
  const endOfPast = floorTo(MINUTE, now) - 1;
  const edges = [...pauses, ...claimedAhead].flatMap(({ from, until }) => [from - 1, until]);

  const parts: Due[][] = [];
  let after = watermark;
  let { moves } = record;
  for (const until of [...edges, endOfPast, now].sort((a, b) => a - b)) {
    if (until <= after || until > now) continue;
    const agenda = until <= endOfPast ? formerAgendaOf(job, record) : job.agenda;
    parts.push([...agenda.stretches(after, until, moves)]);
    moves = agenda.movesAfter(after, until, moves);
    after = until;
  }
  return { due: parts.flat(), moves };
}

/** The one that a scheduler last saw. */
function formerAgendaOf({ agenda }: LocalJob, record: JobRecord): Agenda {
  const former = attempt(() => Agenda.noted(record.timing, record.agenda));
  return former instanceof InputError ? agenda : former.namedBy(agenda);
}
