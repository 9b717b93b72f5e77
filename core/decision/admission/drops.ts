// Which of the runs that wait will not start at all.
import type { CatchUp } from "../../job-options.js";
import { catchUpRule } from "../../policy/catch-up.js";
import { COALESCED, lockHeld, missed, neverStarted, paused, replaced, type Outcome } from "../../policy/outcomes.js";
import { poolFull } from "../../policy/pool.js";
import { haltsDeadline, isObstacle, isRepeat, isScheduled } from "../../resource/runs.js";
import type { Wait } from "../../resource/status.js";
import type { Applicant, Limits, WaitingRun } from "./admit.js";

/** An occurrence that has not been admitted, as opposed to a run that a user asked for. */
export function isAutomatic(run: WaitingRun): boolean {
  return run.state !== "admitted" && isScheduled(run);
}

export function deadlineOf(
  { scheduledTime, dueTime = scheduledTime, waiting }: WaitingRun,
  { startingDeadline }: Pick<Limits, "startingDeadline">,
): number {
  return haltsDeadline(waiting) ? Infinity : Date.parse(dueTime) + startingDeadline;
}

/** If its parents have caught an occurrence up, so does a job that runs after them, even with `catchUp: None`. */
function catchUpOf({ trigger }: WaitingRun, { catchUp, hasParents }: Limits): CatchUp {
  return catchUp === "None" && hasParents && trigger === "CatchUp" ? "All" : catchUp;
}

export function refusalDeadlineOf({ refusedSince }: WaitingRun, { pendingTimeout }: Limits): number {
  return refusedSince ? Date.parse(refusedSince) + pendingTimeout : Infinity;
}

/** What is known of a job's waiting runs as a whole. */
export interface Backlog {
  /** The oldest occurrences, beyond those that `catchUp` keeps. */
  surplus: Set<WaitingRun>;
  /** What has kept them from moving, if it was a fault. One run meets it, and the others wait behind that run. */
  obstacle?: Wait;
  /** The Job of the run that met it. */
  metBy?: string;
}

export function backlogOf(inOrder: WaitingRun[], limits: Limits): Backlog {
  const { capacity, catchUp, gap } = limits;
  const queue = inOrder.filter((run) => isAutomatic(run) && catchUpOf(run, limits) !== "None");
  // Without a lock only occurrences wait behind each other.
  const inLine = capacity < Infinity ? inOrder : inOrder.filter(isAutomatic);
  const hindered = inLine.find((run) => obstacleBefore(run));
  return {
    surplus: new Set(queue.slice(0, -catchUpRule(catchUp === "None" ? "All" : catchUp).runs)),
    obstacle: [hindered?.waiting, gap].find((wait) => wait && isObstacle(wait)),
    metBy: hindered?.jobName,
  };
}

export function reasonToDrop(applicant: Applicant, limits: Limits, backlog: Backlog, now: number): Outcome | undefined {
  const { run, lacks } = applicant;
  const { jobName, trigger } = run;
  if (lacks?.reason === "Refused" && (lacks.isFinal || now >= refusalDeadlineOf(run, limits))) {
    return { jobName, ...neverStarted(lacks.message) };
  }
  if (backlog.surplus.has(run)) return displaced(catchUpOf(run, limits), backlog.obstacle);

  const isOverdue = now >= deadlineOf(run, limits);
  if (trigger === "Manual")
    return isOverdue ? { jobName, ...(lockedOut(applicant) ?? tooLate(run, backlog)) } : undefined;
  // What is backfilled, rerun or caught up has no deadline, and waits for a lock or a pause.
  if (isRepeat(run) || catchUpOf(run, limits) !== "None") return undefined;
  if (run.state === "admitted") return isOverdue && trigger === "Schedule" ? tooLate(run, backlog) : undefined;
  return isOverdue ? tooLate(run, backlog) : skipped(applicant, limits, backlog);
}

/** Without catch-up, an occurrence that still waits makes way for the next. */
export function reasonToMakeWay(
  run: WaitingRun,
  wait: Wait | undefined,
  next: WaitingRun,
  limits: Limits,
): Outcome | undefined {
  if (!isAutomatic(run) || catchUpOf(run, limits) !== "None" || next.scheduledTime <= run.scheduledTime)
    return undefined;
  if (wait?.reason === "Pool" && limits.pool) return poolFull(limits.pool.name);
  return limits.replaces ? { jobName: run.jobName, ...replaced(next.scheduledTime) } : undefined;
}

function obstacleBefore({ waiting }: WaitingRun): string | undefined {
  return waiting && isObstacle(waiting) ? waiting.message : undefined;
}

function tooLate(run: WaitingRun, backlog: Backlog): Outcome {
  const obstacle = obstacleBefore(run) ?? backlog.obstacle?.message;
  return missed(
    obstacle ? `It had not started by its deadline. ${obstacle}` : "The operator did not start it in time.",
  );
}

function lockedOut({ holders: [holder], holderObstacle }: Applicant): Outcome | undefined {
  const cause = holderObstacle ? ` That Job could not run. ${holderObstacle}` : "";
  return holder ? missed(`It waited until its deadline, as the Job ${holder} held the lock.${cause}`) : undefined;
}

function skipped(
  { run, holders, isReplacing }: Applicant,
  { pause, capacity }: Limits,
  backlog: Backlog,
): Outcome | undefined {
  if (!pause && (holders.length < capacity || isReplacing)) return undefined;
  // If the run ahead has got the lock after all, it would have kept this one out anyway.
  const waitedInVain = run.waiting?.reason === "Lock" && !holders.some((holder) => holder === backlog.metBy);
  // A skip notifies nobody. So a run that met an obstacle, or waited behind one that did, is Missed instead.
  const obstacle = obstacleBefore(run) ?? (waitedInVain ? backlog.obstacle?.message : undefined);
  if (obstacle) return missed(`It could not start. ${obstacle}`);
  return pause ? paused(pause) : lockHeld(`the Job ${holders[0]}`);
}

/** For an occurrence that a later one pushes out of the queue. Behind an obstacle it is Missed, so that somebody hears. */
function displaced(catchUp: CatchUp, obstacle: Wait | undefined): Outcome {
  if (obstacle) return missed(`It had not started when a later occurrence took its place. ${obstacle.message}`);
  const { runs, rest } = catchUpRule(catchUp);
  return rest.verdict === "Missed" ? missed(`More than ${runs} occurrences were waiting.`) : COALESCED;
}
