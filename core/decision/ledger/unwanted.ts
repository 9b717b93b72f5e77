// Ticks and runs that the agenda does not want. A native CronJob knows no exceptions, so it fires them if the operator
// is down for long, and a run may become excepted while it waits.
import { timesOf } from "../../policy/agenda/agenda.js";
import { readMoves, writeMoves } from "../../policy/agenda/moves.js";
import type { Ledger } from "../../resource/ledger.js";
import { transition, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { currentEra } from "./eras.js";
import { agendaOf, legsOf, presentAgenda } from "./legs.js";

/** What the agenda of its time says of a tick after the watermark. */
export function judgeTick(ledger: Ledger, tick: number): { isUnwanted?: boolean; movedFrom?: string } {
  for (const { agenda, after, until, moves } of legsOf(ledger, tick - 1, tick)) {
    if (after >= until || (agenda.isPlain && !moves)) continue;
    const run = [...agenda.occurrences(after, until, moves)].find(({ outcome }) => !outcome);
    return run ? { movedFrom: timesOf(run).movedFrom } : { isUnwanted: agenda.calendar.next(after) === tick };
  }
  return {};
}

/** For an excepted occurrence that has run at its own time after all. Moved too, it would run twice. */
export function withoutMoveOf(ledger: Ledger, tick: number): Ledger {
  if (!ledger.moves && !ledger.eras?.some(({ agenda }) => agenda)) return ledger;
  const moved = readMoves(ledger.moves).set(tick, tick);
  return { ...ledger, moves: writeMoves(moved, Date.parse(ledger.watermark)) };
}

/** Drops an occurrence that still waits, and has become excepted since it came due. */
export function unlessExceptedSince(
  input: Pick<Situation, "spec" | "findCalendar">,
  ledger: Ledger,
  run: RunState,
): RunState {
  const era = currentEra(ledger);
  const isWaiting = run.state === "queued" || run.state === "atGate";
  if (!era?.agenda || !isWaiting || (run.trigger !== "Schedule" && run.trigger !== "CatchUp")) return run;
  const outcome = agendaOf(era, presentAgenda(input, era)).objectionTo(Date.parse(run.scheduledTime));
  return outcome ? transition(run, { type: "drop", outcome }) : run;
}
