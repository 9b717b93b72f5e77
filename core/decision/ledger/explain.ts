// Why an occurrence has no Job.
import { Calendar } from "../../calendar/calendar.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { gateIsLock } from "../../cronjob/render.js";
import { calendarMissing } from "../../policy/agenda/outcomes.js";
import type { Agenda } from "../../policy/agenda/agenda.js";
import {
  lockHeld,
  missed,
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

export interface Evidence {
  ledger: Ledger;
  holds: Hold[];
  /** What is known to keep Kubernetes from making Jobs. */
  obstacle?: string;
  present?: Agenda;
}

export function explain(
  { cronJob, spec, watchingSince }: Pick<Situation, "cronJob" | "spec" | "watchingSince">,
  occurrence: Occurrence,
  { ledger, holds, obstacle, present }: Evidence,
): Explanation {
  const { time, era, later } = occurrence;
  const lastFired = Date.parse(ledger.lastFired ?? "");
  // The CronJob's status can be a tick behind its Jobs.
  const wasFired = time === lastFired || (cronJob && time === lastFiredBy(cronJob));
  // An excepted tick's Job does not get through the gate.
  if (occurrence.outcome && (!wasFired || era.gated || occurrence.movedFrom)) {
    const pause = occurrence.outcome.verdict === "Missed" && isPausedAt(era, time) && era.pause;
    return { outcome: pause ? paused(pause) : occurrence.outcome, certainAt: time + CONTROLLER_LAG };
  }
  if (wasFired) return { outcome: REMOVED_UNSEEN, certainAt: time + CONTROLLER_LAG };
  if (era.pause && isPausedAt(era, time))
    return { outcome: paused(era.pause), certainAt: beginOf(later[0]) + CONTROLLER_LAG };

  const skippedTo = cronJob?.status?.lastScheduleTime ? lastScheduled(cronJob) : -Infinity;
  // Until a deadline was shortened, the controller went by the longer one.
  const deadlineEdit = later.findLast((other, index) => other.deadline !== (later[index - 1] ?? era).deadline);
  const deadline = Math.max(time + allowedDelayOf(cronJob?.spec ?? spec), deadlineEdit ? beginOf(deadlineEdit) : time);
  const interruption = interruptionOf(occurrence);
  const stoppedTicking = beginOf(interruption);
  // The controller fires only the newest tick, and none that is skipped, past its deadline or of an earlier schedule.
  const overtaken = [skippedTo, lastFired].filter((other) => other > time);
  const certainAt = Math.min(...overtaken, deadline, stoppedTicking) + CONTROLLER_LAG;

  // If we skipped this very tick, we had not yet heard that its holder had just ended.
  const wasSkippedByUs = floorTo(MINUTE, skippedTo) === time;
  // A resume or an edit skips it too, and that says nothing of a holder.
  const slack = wasSkippedByUs && skippedTo < stoppedTicking ? MINUTE : 0;
  // Where the gate is the lock, each tick gets its Job, whatever runs.
  const hold = era.gated && gateIsLock(spec) ? undefined : holdAt(time, holds, slack);
  // Unless it is skipped, a blocked tick starts late if its holder ends in time.
  const tooLate = Math.min(Calendar.of(era).next(time), deadline);
  const lastChance = Math.min(tooLate, stoppedTicking);
  const couldStartAt = !hold ? time : !wasSkippedByUs && hold.to < lastChance ? hold.to : Infinity;

  // Its pause was over, and yet the CronJob stayed suspended for as long as it could have started.
  const stayedSuspended = era.pause !== undefined && beginOf(later[0]) >= lastChance;
  const wasUnwatched =
    !stayedSuspended && couldStartAt < watchingSince && (cronJob ? time < lastFired : ledger.cronJobUid !== undefined);
  if (wasUnwatched && !era.gated) return { outcome: UNWATCHED, certainAt };
  // A skip notifies nobody. It is right only if the holder cost this tick, and the overrun warning can tell of that.
  const holderEndedInTime = couldStartAt < Infinity;
  const canWarnOfHolder = spec.lock;
  const wasCostByObstacle = obstacle && (holderEndedInTime || !canWarnOfHolder);
  if (hold && !wasCostByObstacle && !stayedSuspended)
    return { outcome: lockHeld(`the Job ${hold.job.metadata.name}`), certainAt, hold };

  // A further pause or an edit that came in time for it is a cause like any other.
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
  return { outcome: missed(`Kubernetes made no Job for it in time. ${obstacle ?? ""}`.trim()), certainAt };
}

function outcomeOfInterruption(era: Era | undefined, time: number, present: Agenda | undefined): Outcome {
  if (era?.pause) return paused(era.pause);
  if (era?.agenda?.missing) return calendarMissing(era.agenda.missing);
  return (era && agendaOf(era, present).objectionTo(time)) ?? SCHEDULE_CHANGED;
}
