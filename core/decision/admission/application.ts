// Gathers what `admit` has to know about one waiting run.
import { createdAt, type Job } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import { isRecorded } from "../runs/recorded.js";
import { jobOf, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import type { Applicant, Limits, WaitingRun } from "./admit.js";
import { deadlineOf, isAutomatic, refusalDeadlineOf } from "./drops.js";
import { obstacleOf } from "./holders.js";
import { lesseeOf } from "./leases.js";
import { countAhead, courtesyEndOf, rankOf } from "./line.js";
import type { Share } from "./pool.js";
import { isReplacing } from "./replace.js";
import { stepTowardsStart, type Step, type StepsInput } from "./steps.js";

export type ApplicationInput = StepsInput & Pick<Situation, "spec" | "stored" | "jobs" | "watchingSince">;

/** A waiting run, and its next step towards a start. That step is taken only if `admit` says that the run is next. */
export interface Application extends Applicant, Step {
  wakeTimes: number[];
}

export interface Queue {
  ledger: Ledger;
  limits: Limits;
  /** The Jobs that hold the lock. */
  running: string[];
  /** More than one occurrence waits. */
  hasBacklog: boolean;
  /** All of the job's runs. */
  runs: RunState[];
  share?: Share;
}

export function applicationOf(input: ApplicationInput, waiting: WaitingRun, queue: Queue): Application {
  const { stored, jobs, lock, now } = input;
  const { ledger, limits, running, hasBacklog, runs, share } = queue;
  const job = jobOf(waiting, jobs);
  const lessee = lock && lesseeOf(lock);
  const hasLease = lessee !== undefined && lessee.metadata.uid === job?.metadata.uid;
  // A dropped run's Job may still have the Lease for a moment. That is no reason to skip.
  const isLeasedToAnother = lessee && !hasLease && !isRecorded(ledger, lessee);
  const holders = isLeasedToAnother ? [...new Set([...running, lessee.metadata.name])] : running;
  const holderObstacle = lock && holders[0] && obstacleOf(holders[0], stored.active ?? [], lock);
  const replacing = isReplacing(input, waiting, holders, runs);

  // With catch-up, an occurrence that does not start in the ordinary way is being caught up.
  const isLockedOut = holders.length >= limits.capacity && !replacing;
  const isHeldUp = isLockedOut || limits.pause || (hasBacklog && !replacing) || now >= deadlineOf(waiting, limits);
  const isCatchUp = limits.catchUp !== "None" && isAutomatic(waiting) && isHeldUp;
  const run: WaitingRun = isCatchUp ? { ...waiting, trigger: "CatchUp" } : waiting;

  const isInLine = job && run.state === "atGate" && !hasLease && holders.length < limits.capacity;
  const { rivalsAhead = 0, until = Infinity } = isInLine ? giveWay(input, run, job) : {};
  const step = stepTowardsStart(input, run, job, share);
  const wakeTimes = [deadlineOf(run, limits), refusalDeadlineOf(run, limits), until, step.stallsAt ?? Infinity];
  return { run, holders, holderObstacle, isReplacing: replacing && !isCatchUp, rivalsAhead, wakeTimes, ...step };
}

/** How many other jobs are to have the free lock first, and until when it is left to them. */
function giveWay(
  { scheduledJob, lock, watchingSince, now }: ApplicationInput,
  run: WaitingRun,
  job: Job,
): { rivalsAhead?: number; until?: number } {
  if (!lock) return {};
  const until = courtesyEndOf(lock, Math.max(createdAt(job), watchingSince));
  return now < until ? { rivalsAhead: countAhead(lock, rankOf(scheduledJob, [run]), now), until } : {};
}
