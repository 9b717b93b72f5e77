// Ticks and runs that the agenda does not want. A native CronJob knows no exceptions, so it fires them if the operator
// is down for long, and a run may become excepted while it waits.
import { timesOf } from "../../policy/agenda/agenda.js";
import { readMoves, writeMoves } from "../../policy/agenda/moves.js";
import type { Ledger } from "../../resource/ledger.js";
import { isScheduled } from "../../resource/runs.js";
import { formatTime } from "../../time.js";
import { transition, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { currentEra } from "./eras.js";
import { agendaOf, lateMovesOf, legsOf, presentAgenda } from "./legs.js";

export interface TickJudgement {
  /** The occurrence that was moved to the tick. */
  movedFrom?: string;
  /** Set if the agenda has no run at the tick: the occurrences that its Job would stand for all the same. */
  unwanted?: number[];
}

/** What the agenda of its time says of a tick after the watermark. */
export function judgeTick(ledger: Ledger, tick: number): TickJudgement {
  const leg = [...legsOf(ledger, tick - 1, tick)].find(({ after, until }) => after < until);
  if (!leg) return {};
  const { agenda, after, moves } = leg;
  const run = [...agenda.occurrences(after, tick, moves)].find(({ outcome }) => !outcome);
  if (run) return { movedFrom: timesOf(run).movedFrom };

  // An edit may have undone a move a moment too late to stop the pin.
  const original =
    [...readMoves(moves)].find(([from, to]) => from < to && to === tick)?.[0] ??
    [...legsOf(ledger, -Infinity, tick)].flatMap(lateMovesOf).find(({ time }) => time === tick)?.movedFrom;
  const unwanted = [...(agenda.calendar.next(after) === tick ? [tick] : []), ...(original ? [original] : [])];
  return unwanted.length > 0 ? { unwanted, movedFrom: original ? formatTime(original) : undefined } : {};
}

/** For occurrences that have run against the agenda. If it went on with them, they would run twice. */
export function withoutOccurrences(ledger: Ledger, times: number[]): Ledger {
  if (!ledger.moves && !ledger.eras?.some(({ agenda }) => agenda)) return ledger;
  // A move to its own time takes an occurrence away, and brings none.
  const moved = times.reduce((all, time) => all.set(time, time), readMoves(ledger.moves));
  return { ...ledger, moves: writeMoves(moved) };
}

/** Drops an occurrence that still waits, and has become excepted since it came due. */
export function unlessExceptedSince(
  input: Pick<Situation, "spec" | "findCalendar">,
  ledger: Ledger,
  run: RunState,
): RunState {
  const era = currentEra(ledger);
  const isWaiting = run.state === "queued" || run.state === "atGate";
  if (!era?.agenda || !isWaiting || !isScheduled(run)) return run;
  const outcome = agendaOf(era, presentAgenda(input, era)).objectionTo(Date.parse(run.scheduledTime));
  return outcome ? transition(run, { type: "drop", outcome }) : run;
}
