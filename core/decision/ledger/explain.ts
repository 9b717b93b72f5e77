// Why an occurrence has no Job.
import { Calendar } from "../../calendar/calendar.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { gateIsLock } from "../../cronjob/render.js";
import { calendarMissing } from "../../policy/agenda/outcomes.js";
import type { Agenda } from "../../policy/agenda/agenda.js";
import {
  lockHeld,
  missed,
  noJobInTime,
  paused,
  REMOVED_UNSEEN,
  SCHEDULE_CHANGED,
  UNWATCHED,
  type Outcome,
} from "../../policy/outcomes.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { floorTo, MINUTE } from "../../time.js";
import { allowedDelayOf, lastFiredBy, lastScheduled } from "../cronjob/ticks.js";
import type { Situation } from "../situation.js";
import { beginOf, isPausedAt } from "./eras.js";
import { holdAt, type Hold } from "./holds.js";
import { agendaOf } from "./legs.js";
import { interruptionOf, type Occurrence } from "./watermark.js";

export interface Explanation {
  outcome: Outcome;
  /** From then on we can be sure that it gets no Job. */
  certainAt: number;
  hold?: Hold;
}

/** For how long the controller could have fired a tick. */
export interface Chance {
  /** When the CronJob gave the tick up, as by an edit of its schedule. Infinity if it has not. */
  stoppedTicking: number;
  /** When the next tick came, or the deadline passed. */
  tooLate: number;
  /** The earlier of the two. */
  lastChance: number;
}

export interface Evidence {
  ledger: Ledger;
  holds: Hold[];
  /** What is known to keep Kubernetes from making Jobs. */
  obstacle?: string;
  present?: Agenda;
}

type Input = Pick<Situation, "cronJob" | "spec" | "watchingSince">;

export function explain(input: Input, occurrence: Occurrence, evidence: Evidence): Explanation {
  const { cronJob } = input;
  const { time, era, later } = occurrence;
  const lastFired = Date.parse(evidence.ledger.lastFired ?? "");
  // The CronJob's status can be a tick behind its Jobs.
  const wasFired = time === lastFired || (cronJob && time === lastFiredBy(cronJob));
  // An excepted tick keeps its outcome even if it was fired, provided that its Job had to wait at the gate.
  if (occurrence.outcome && (!wasFired || era.gated || occurrence.movedFrom)) {
    const pause = occurrence.outcome.verdict === "Missed" && isPausedAt(era, time) && era.pause;
    return { outcome: pause ? paused(pause) : occurrence.outcome, certainAt: time + CONTROLLER_LAG };
  }
  if (wasFired) return { outcome: REMOVED_UNSEEN, certainAt: time + CONTROLLER_LAG };
  if (era.pause && isPausedAt(era, time))
    return { outcome: paused(era.pause), certainAt: beginOf(later[0]) + CONTROLLER_LAG };
  return explainDueTick(input, occurrence, evidence, lastFired);
}

/** For an occurrence that was to run, and that the controller is not known to have fired. */
function explainDueTick(input: Input, occurrence: Occurrence, evidence: Evidence, lastFired: number): Explanation {
  const { cronJob, spec, watchingSince } = input;
  const { time, era, later } = occurrence;
  const { ledger, holds, obstacle, present } = evidence;
  const deadline = deadlineOf(input, occurrence);
  const interruption = interruptionOf(occurrence);
  const stoppedTicking = beginOf(interruption);
  const tooLate = Math.min(Calendar.of(era).next(time), deadline);
  const chance: Chance = { stoppedTicking, tooLate, lastChance: Math.min(tooLate, stoppedTicking) };
  // The controller fires only the newest tick, and none that is skipped, past its deadline or of an earlier schedule.
  const overtaken = [skippedUpTo(input), lastFired].filter((other) => other > time);
  const certainAt = Math.min(...overtaken, deadline, stoppedTicking) + CONTROLLER_LAG;
  const { hold, couldStartAt } = delayOf(input, occurrence, holds, chance);

  // Its pause was over, and yet the CronJob stayed suspended for as long as it could have started.
  const stayedSuspended = era.pause !== undefined && beginOf(later[0]) >= chance.lastChance;
  const mayHaveFired = cronJob ? time < lastFired : ledger.cronJobUid !== undefined;
  const wasUnwatched = !stayedSuspended && couldStartAt < watchingSince && mayHaveFired;
  if (wasUnwatched && !era.gated) return { outcome: UNWATCHED, certainAt };
  // A skip notifies nobody. It is right only if the holder cost this tick, and the overrun warning can tell of that.
  const holderEndedInTime = couldStartAt < Infinity;
  const canWarnOfHolder = spec.lock;
  const wasCostByObstacle = obstacle && (holderEndedInTime || !canWarnOfHolder);
  if (hold && !wasCostByObstacle && !stayedSuspended)
    return { outcome: lockHeld(`the Job ${hold.job.metadata.name}`), certainAt, hold };

  // Unless a further pause or an edit came in time for it: that is handled below, like any other.
  if (stayedSuspended && beginOf(later[0]) >= tooLate) {
    const cause = obstacle ?? "Only a running operator resumes a job.";
    return {
      outcome: missed(`The pause was to end at ${era.until}, but the job was not resumed in time. ${cause}`),
      certainAt,
    };
  }
  const wasOvertakenByTick = time < lastFired && lastFired <= stoppedTicking;
  if (stoppedTicking <= deadline && !wasOvertakenByTick && !obstacle) {
    return { outcome: outcomeOfInterruption(interruption, time, present), certainAt };
  }
  return { outcome: noJobInTime(obstacle), certainAt };
}

/** Until a deadline was shortened, the controller went by the longer one. */
function deadlineOf({ cronJob, spec }: Input, { time, era, later }: Occurrence): number {
  const edit = later.findLast((other, index) => other.deadline !== (later[index - 1] ?? era).deadline);
  return Math.max(time + allowedDelayOf(cronJob?.spec ?? spec), edit ? beginOf(edit) : time);
}

function skippedUpTo({ cronJob }: Input): number {
  return cronJob?.status?.lastScheduleTime ? lastScheduled(cronJob) : -Infinity;
}

/** The Job for which Forbid held the tick back, and when the tick could have started: Infinity if never. */
function delayOf(
  input: Input,
  { time, era }: Occurrence,
  holds: Hold[],
  { stoppedTicking, lastChance }: Chance,
): { hold?: Hold; couldStartAt: number } {
  const skippedTo = skippedUpTo(input);
  const wasSkippedByUs = floorTo(MINUTE, skippedTo) === time;
  // We may have skipped it for a holder that had just ended, before we heard of that, so such a holder still counts.
  // A resume or an edit skips it too, and that says nothing of a holder.
  const slack = wasSkippedByUs && skippedTo < stoppedTicking ? MINUTE : 0;
  // Where the gate is the lock, each tick gets its Job, whatever runs.
  const hold = era.gated && gateIsLock(input.spec) ? undefined : holdAt(time, holds, slack);
  if (!hold) return { couldStartAt: time };
  // Unless it is skipped, a blocked tick starts late if its holder ends in time.
  return { hold, couldStartAt: !wasSkippedByUs && hold.to < lastChance ? hold.to : Infinity };
}

function outcomeOfInterruption(era: Era | undefined, time: number, present: Agenda | undefined): Outcome {
  if (era?.pause) return paused(era.pause);
  if (era?.agenda?.missing) return calendarMissing(era.agenda.missing);
  return (era && agendaOf(era, present).objectionTo(time)) ?? SCHEDULE_CHANGED;
}
