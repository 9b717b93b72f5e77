// When a stored ScheduledJob is going to run, for those who read it. Its status has its exceptions, so they need no Calendars.
import { timingOf } from "./calendar/spread.js";
import { currentEra } from "./decision/ledger/eras.js";
import { movesAt } from "./decision/ledger/legs.js";
import { attempt, InputError } from "./errors.js";
import { Agenda } from "./policy/agenda/agenda.js";
import type { Move } from "./resource/agenda.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";

export interface Outlook {
  /** Jobs with the same times have the same object. */
  agenda: Agenda;
  moves?: Move[];
}

/** As of `now`. `undefined` for a job whose schedule or zone is invalid. */
export function outlookOf(job: ScheduledJob, now: number): Outlook | undefined {
  const ledger = job.status?.ledger;
  const outlook = attempt(() => ({
    agenda: Agenda.noted(timingOf(job), ledger && currentEra(ledger)?.agenda),
    moves: ledger && movesAt(ledger, now),
  }));
  return outlook instanceof InputError ? undefined : outlook;
}

/** Finds the job's first run after a time. Each time that it is given must be later than the one before. */
export function runFinder(job: ScheduledJob, now: number): (after: number) => number | undefined {
  const outlook = outlookOf(job, now);
  let moves = outlook?.moves;
  let asOf = now;
  return (after) => {
    moves = outlook?.agenda.movesAfter(asOf, after, moves);
    asOf = after;
    return outlook?.agenda.nextRun(after, moves)?.time;
  };
}
