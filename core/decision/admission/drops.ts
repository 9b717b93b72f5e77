// Which of the runs that wait will not start at all.
import { catchUpRule } from "../../policy/catch-up.js";
import { COALESCED, lockHeld, missed, neverStarted, paused, type Outcome } from "../../policy/outcomes.js";
import { isObstacle, isRepeat } from "../../resource/runs.js";
import type { Wait } from "../../resource/status.js";
import type { Applicant, Limits, WaitingRun } from "./admit.js";

/** An occurrence that has not been admitted, as opposed to a run that a user asked for. */
export function isAutomatic({ state, trigger }: WaitingRun): boolean {
  return state !== "admitted" && (trigger === "Schedule" || trigger === "CatchUp");
}

export function deadlineOf(
  { scheduledTime }: WaitingRun,
  { startingDeadline }: Pick<Limits, "startingDeadline">,
): number {
  return Date.parse(scheduledTime) + startingDeadline;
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
}

export function backlogOf(inOrder: WaitingRun[], { capacity, catchUp, gap }: Limits): Backlog {
  // Without a lock only occurrences wait behind each other.
  const inLine = capacity < Infinity ? inOrder : inOrder.filter(isAutomatic);
  return {
    surplus: new Set(catchUp === "None" ? [] : inOrder.filter(isAutomatic).slice(0, -catchUpRule(catchUp).runs)),
    obstacle: [...inLine.map(({ waiting }) => waiting), gap].find((wait) => wait && isObstacle(wait)),
  };
}

export function reasonToDrop(applicant: Applicant, limits: Limits, backlog: Backlog, now: number): Outcome | undefined {
  const { run, lacks } = applicant;
  const { jobName, trigger } = run;
  if (lacks?.reason === "Refused" && (lacks.isFinal || now >= refusalDeadlineOf(run, limits))) {
    return { jobName, ...neverStarted(lacks.message) };
  }
  if (backlog.surplus.has(run)) return displaced(limits, backlog.obstacle);

  const isOverdue = now >= deadlineOf(run, limits);
  if (trigger === "Manual")
    return isOverdue ? { jobName, ...(lockedOut(applicant) ?? tooLate(run, backlog)) } : undefined;
  // What is backfilled, rerun or caught up has no deadline, and waits for a lock or a pause.
  if (isRepeat(run) || limits.catchUp !== "None") return undefined;
  if (run.state === "admitted") return isOverdue && trigger === "Schedule" ? tooLate(run, backlog) : undefined;
  return isOverdue ? tooLate(run, backlog) : skipped(applicant, limits);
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

function skipped({ run, holders }: Applicant, { pause, capacity }: Limits): Outcome | undefined {
  if (!pause && holders.length < capacity) return undefined;
  // A skip tells nobody, and it is the obstacle that cost this run.
  const obstacle = obstacleBefore(run);
  if (obstacle) return missed(`It could not start. ${obstacle}`);
  return pause ? paused(pause) : lockHeld(`the Job ${holders[0]}`);
}

/** Coalescing is what the user asked for only while nothing is wrong. Else the job could stand still in silence. */
function displaced({ catchUp }: Limits, obstacle: Wait | undefined): Outcome {
  if (obstacle) return missed(`It had not started when a later occurrence took its place. ${obstacle.message}`);
  const { runs, rest } = catchUpRule(catchUp);
  return rest.verdict === "Missed" ? missed(`More than ${runs} occurrences were waiting.`) : COALESCED;
}
