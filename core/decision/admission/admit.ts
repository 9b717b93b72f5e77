// Admission: for each run that waits, whether it starts now, waits on and why, or gets its verdict unstarted.
import type { CatchUp } from "../../job-options.js";
import type { Outcome } from "../../policy/outcomes.js";
import type { PauseReason } from "../../policy/state.js";
import type { Wait } from "../../resource/status.js";
import type { RunIn } from "../runs/run.js";
import { backlogOf, isAutomatic, reasonToDrop, reasonToMakeWay } from "./drops.js";

export type WaitingRun = RunIn<"queued" | "atGate" | "admitted">;

export interface Applicant {
  run: WaitingRun;
  /** What it still needs before it can start, such as its Job or the Lease, or the refusal of that. */
  lacks?: Wait & { isFinal?: boolean };
  /** The Jobs that have a slot: those that run, and any other run's that is about to. */
  holders: string[];
  /** What keeps the first of them from running, if anything does. */
  holderObstacle?: string;
  /** The holder is an older run of its own job, which it is to stop. */
  isReplacing?: boolean;
  /** How many other jobs are to have a free slot first. */
  rivalsAhead: number;
}

export interface Limits {
  /** How many runs may go at once: 1 for a lock, and Infinity without one. */
  capacity: number;
  /** The wait of a run that finds no room. If it named the holder, each handover would cost every waiter a write. */
  full: Wait;
  /** `room` is how many of the runs may have one of its slots. */
  pool?: { name: string; room: number };
  replaces?: boolean;
  hasParents?: boolean;
  /** Keeps every run from starting. */
  barrier?: Wait;
  /** Keeps the catch-up queue from moving, since an occurrence may be missing from it. */
  gap?: Wait;
  /** A run of the catch-up queue is under way. They go one at a time, also without a lock. */
  isCatchingUp: boolean;
  pause?: PauseReason;
  catchUp: CatchUp;
  startingDeadline: number;
  pendingTimeout: number;
}

export type Answer =
  | { type: "admit" }
  /** With `isNext`, its turn has come, so what it lacks (its Job, or a Lease) is to be made now. */
  | { type: "wait"; wait: Wait; isNext?: boolean }
  | { type: "drop"; outcome: Outcome };

const PAUSED: Wait = { reason: "Paused", message: "It waits for the pause to end." };
const REPLACING: Wait = { reason: "Replacing", message: "It replaces an older run, and waits until the lock is free." };
const QUEUED: Wait = { reason: "Queue", message: "It waits for an earlier occurrence to be caught up." };

/** Returns the applicants as they were given, each with its answer. */
export function admit<T extends Applicant>(applicants: T[], limits: Limits, now: number): (T & { answer: Answer })[] {
  const ordered = applicants
    .map((applicant, index) => ({ applicant, index }))
    .sort((a, b) => comparePrecedence(a.applicant.run, b.applicant.run));
  const backlog = backlogOf(
    ordered.map(({ applicant }) => applicant.run),
    limits,
  );
  let { isCatchingUp } = limits;
  let ownAhead = 0;

  const drops = new Map(applicants.map((applicant) => [applicant, reasonToDrop(applicant, limits, backlog, now)]));
  const staying = ordered.filter(({ applicant }) => !drops.get(applicant)).map(({ applicant }) => applicant.run);
  const newest = staying.findLast(isAutomatic);

  const answerTo = (applicant: T): Answer => {
    const { run } = applicant;
    const outcome = drops.get(applicant);
    if (outcome) return { type: "drop", outcome };
    const wait = reasonToStandBack(run, limits, isCatchingUp);
    if (wait) return { type: "wait", wait };
    const offer = offerSlot(applicant, limits, ownAhead);
    const overtaken = newest && reasonToMakeWay(run, offer.type === "wait" ? offer.wait : undefined, newest, limits);
    if (overtaken) return { type: "drop", outcome: overtaken };
    isCatchingUp ||= run.trigger === "CatchUp";
    ownAhead++;
    return offer;
  };
  const answered: (T & { answer: Answer })[] = [];
  for (const { applicant, index } of ordered) answered[index] = { answer: answerTo(applicant), ...applicant };
  return answered;
}

/** Those that are admitted already, then manual runs and reruns, then occurrences, then backfills. Within each, the oldest. */
function comparePrecedence(a: WaitingRun, b: WaitingRun): number {
  const classOf = ({ state, trigger }: WaitingRun): number =>
    state === "admitted" ? 0 : { Manual: 1, Rerun: 1, Schedule: 2, CatchUp: 2, Backfill: 3 }[trigger];
  return classOf(a) - classOf(b) || Date.parse(a.scheduledTime) - Date.parse(b.scheduledTime);
}

/** Why a run does not even ask for a slot. Runs that users ask for ignore a pause. */
function reasonToStandBack(run: WaitingRun, { pause, gap }: Limits, isCatchingUp: boolean): Wait | undefined {
  if (!isAutomatic(run)) return undefined;
  if (pause) return PAUSED;
  return gap ?? (isCatchingUp && run.trigger === "CatchUp" ? QUEUED : undefined);
}

function offerSlot(applicant: Applicant, limits: Limits, ownAhead: number): Answer {
  const { run, lacks, holders, isReplacing, rivalsAhead } = applicant;
  const { capacity, pool, barrier } = limits;
  const full = isReplacing ? REPLACING : limits.full;
  const hasRoom = holders.length + rivalsAhead + ownAhead < capacity;
  const lack = lacks && { reason: lacks.reason, message: lacks.message };
  // The job's next run gets its Job while it waits, so that it is ready when a slot is.
  if (run.state === "queued" && ownAhead < capacity && lack) {
    return { type: "wait", wait: hasRoom || lack.reason !== "Starting" ? lack : full, isNext: true };
  }
  // A run that waits for its lock takes no slot of the pool, and one that waits for the pool leaves the lock free.
  if (pool && holders.length < capacity && Math.min(ownAhead, capacity - 1) >= pool.room) {
    return { type: "wait", wait: { reason: "Pool", message: `It waits for a slot of the pool ${pool.name}.` } };
  }
  if (!hasRoom) return { type: "wait", wait: full };
  if (barrier) return { type: "wait", wait: barrier };
  return lack ? { type: "wait", wait: lack, isNext: true } : { type: "admit" };
}
