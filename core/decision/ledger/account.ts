// Walks the calendar from the watermark, and accounts for each occurrence that has no Job.
import { isAtGate } from "../../cronjob/jobs.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { runJobName, tickJobName } from "../../names.js";
import { timesOf, type Agenda } from "../../policy/agenda/agenda.js";
import { readMoves } from "../../policy/agenda/moves.js";
import { catchUpRule, mayCatchUp } from "../../policy/catch-up.js";
import type { Outcome } from "../../policy/outcomes.js";
import type { Ledger } from "../../resource/ledger.js";
import { floorTo, SECOND } from "../../time.js";
import { combine, lookUpJobs, type Effects } from "../effects.js";
import { explainTick } from "../observing/explain.js";
import type { Problem } from "../problems.js";
import type { Blocking } from "../report/overrun.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { currentEra } from "./eras.js";
import { explain, type Evidence, type Explanation } from "./explain.js";
import { holdsOf } from "./holds.js";
import { agendaOf, presentAgenda } from "./legs.js";
import { findOverdue, obstacleOfEarlierTick, type Overdue } from "./overdue.js";
import { steerController } from "./steer.js";
import { isAccountedFor, occurrencesAfterWatermark, pastMoves, withWatermark, type Occurrence } from "./watermark.js";

/** A long outage is worked off in several writes. */
const OCCURRENCES_PER_PASS = 20_000;

type Input = Pick<
  Situation,
  | "scheduledJob"
  | "stored"
  | "spec"
  | "cronJob"
  | "isObserving"
  | "jobs"
  | "lookedUp"
  | "watchingSince"
  | "findCalendar"
  | "now"
>;

export interface Accounted extends Effects {
  ledger: Ledger;
  /** One for each occurrence that has no Job: ended, or queued to be caught up. */
  runs: RunState[];
  blockings: Blocking[];
  overdue?: Overdue;
}

type Jobless = Explanation & { occurrence: Occurrence };

/** @param unrecordedFrom From this time on, Jobs may exist that are not in the ledger yet. */
export function accountForOccurrences(
  input: Input,
  before: Ledger,
  { unrecordedFrom, problem }: { unrecordedFrom: number; problem?: Problem },
): Accounted {
  const { now } = input;
  const holds = holdsOf(input);
  const found = findOverdue(input, before, holds, problem);
  const obstacle = found.overdue?.obstacle ?? obstacleOfEarlierTick(input, holds);
  const present = presentAgenda(input, currentEra(before));
  const evidence = { ledger: before, holds, obstacle, present };

  const { jobless, delayed, watermark, certainAt } = walk(input, evidence, Math.min(now, unrecordedFrom - 1));
  const ledger = withWatermark(before, watermark);
  // Once the watermark has passed some ticks, a later one may be the overdue one.
  const { overdue, ...late } = jobless.length > 0 ? findOverdue(input, ledger, holds, problem) : found;
  const checks = { lookups: found.lookups, wakeTimes: [certainAt, ...timesWithoutTick(ledger, now)] };
  const steering = input.isObserving ? {} : steerController(input, ledger, holds);
  return {
    ...combine(confirmAbsence(input, jobless), checks, late, steering),
    ledger,
    runs: jobless.map((occurrence) => runFor(input, occurrence, present)),
    blockings: [...jobless, ...delayed].flatMap(blockingOf),
    overdue: unrecordedFrom < Infinity ? undefined : overdue,
  };
}

interface Walked {
  /** The occurrences that are sure to get no Job. */
  jobless: Jobless[];
  /** The tick of an observed CronJob at which the walk stopped, if it did. */
  delayed: Jobless[];
  watermark: number;
  /** When we can be sure of the last occurrence that was looked at. */
  certainAt: number;
}

/** Goes from the watermark towards `until`, and stops at the first occurrence that may still get a Job. */
function walk(input: Input, evidence: Evidence, until: number): Walked {
  const { ledger, present } = evidence;
  const jobless: Jobless[] = [];
  const delayed: Jobless[] = [];
  let watermark = Date.parse(ledger.watermark);
  let clearUntil = floorTo(SECOND, until - CONTROLLER_LAG);
  let certainAt = Infinity;
  for (const occurrence of occurrencesAfterWatermark(ledger, until, { present })) {
    const { time, era, movedFrom, outcome } = occurrence;
    // A move that was undone may share its time with another occurrence. The two are accounted for together.
    const isUndoneMove = movedFrom && outcome;
    if (isUndoneMove || !isAccountedFor(ledger, time)) {
      const explanation = (era.observed ? explainTick : explain)(input, occurrence, evidence);
      certainAt = explanation.certainAt;
      if (input.now < certainAt || jobless.length >= OCCURRENCES_PER_PASS) {
        // A held tick of an observed CronJob may wait a day for its verdict. The overrun warning must not wait too.
        if (era.observed) delayed.push({ ...explanation, occurrence });
        while (jobless.at(-1)?.occurrence.time === time) jobless.pop();
        watermark = Math.min(watermark, time - SECOND);
        clearUntil = Math.min(clearUntil, time - SECOND);
        break;
      }
      jobless.push({ ...explanation, occurrence });
    }
    watermark = time;
  }
  return { jobless, delayed, watermark: pastMoves(ledger, watermark, clearUntil), certainAt };
}

/** A cache can lag. The Jobs that it would lack are the newest, or that of a tick which raced with a pause. */
function confirmAbsence({ scheduledJob, lookedUp }: Input, jobless: Jobless[]): Effects {
  const names = [...jobless.slice(0, 1), ...jobless.slice(1).slice(-2)].map(({ occurrence }) =>
    tickJobName(scheduledJob.metadata.name, occurrence.time),
  );
  return { lookups: lookUpJobs(names, lookedUp) };
}

/** No Job will wake us for an occurrence that is excepted or moved away, nor for a move that was undone. */
function timesWithoutTick(ledger: Ledger, now: number): number[] {
  const era = currentEra(ledger);
  if (!era || era.pause || !(era.agenda ?? ledger.moves)) return [];
  const times = [agendaOf(era).nextScheduled(now - CONTROLLER_LAG), ...readMoves(ledger.moves).values()];
  return times.map((time) => time + CONTROLLER_LAG);
}

/** Admission trims the queue to what the policy keeps. */
function runFor({ scheduledJob, spec }: Input, { occurrence, outcome }: Jobless, present?: Agenda): RunState {
  const { time, era, later } = occurrence;
  const { scheduledTime, movedFrom } = timesOf(occurrence);
  const ended = (outcome: Outcome): RunState => ({
    state: "ended",
    scheduledTime,
    trigger: "Schedule",
    outcome: movedFrom ? { ...outcome, movedFrom } : outcome,
  });
  if (occurrence.outcome || !mayCatchUp(outcome) || catchUpRule(spec.catchUp).runs === 0) return ended(outcome);
  const objection = agendaOf(later.at(-1) ?? era, present).objectionTo(time);
  if (objection) return ended(objection);
  const jobName = runJobName(scheduledJob.metadata, "CatchUp", time);
  return { state: "queued", scheduledTime, trigger: "CatchUp", jobName, movedFrom };
}

/** For the overrun warning. A Job that waits at the gate holds ticks back too, but it is not the one that runs too long. */
function blockingOf({ occurrence: { time }, hold }: Jobless): Blocking[] {
  return hold?.to === Infinity && !isAtGate(hold.job) ? [{ holder: hold.job.metadata.name, time }] : [];
}
