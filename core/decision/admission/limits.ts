// What holds for all of a job's waiting runs.
import type { Ledger } from "../../resource/ledger.js";
import type { Wait } from "../../resource/status.js";
import { SECOND } from "../../time.js";
import { causeOf, type Overdue } from "../ledger/overdue.js";
import { firstUnaccounted } from "../ledger/watermark.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import type { Limits } from "./admit.js";
import { awaitClosedGates } from "./closure.js";
import type { Share } from "./pool.js";

/**
 * The catch-up queue usually stands still while a due tick has no Job. For a tick younger than this, a run that was
 * already waiting for the lock, a slot or a write goes ahead, or the lock would stand idle.
 */
const FRESH_TICK = 10 * SECOND;

export type LimitsInput = Pick<Situation, "scheduledJob" | "spec" | "cronJob" | "lock" | "pause" | "refusals" | "now">;

export interface Circumstances {
  overdue?: Overdue;
  /** A write to the CronJob is pending, and it may change the lock. */
  isCronJobChanging: boolean;
}

export function limitsOf(
  input: LimitsInput,
  ledger: Ledger,
  runs: RunState[],
  { overdue, isCronJobChanging }: Circumstances,
  share?: Share,
): { limits: Limits; wakeTimes: number[] } {
  const { scheduledJob, spec, cronJob, lock, pause, now } = input;
  const { name } = scheduledJob.metadata;
  const openGate = lock && awaitClosedGates(lock, { name, cronJob, ledger }, now);
  // The gate is not known to be closed until an earlier tick has its Job, or cannot get one any more.
  const isBehindTick = openGate?.wait.reason === "Starting" && overdue?.obstacle;
  const limits: Limits = {
    capacity: lock ? 1 : Infinity,
    full: { reason: "Lock", message: `It waits for the lock ${spec.lockName ?? name}.` },
    barrier: barrierOf(input, isCronJobChanging) ?? (isBehindTick ? awaitJob(overdue) : openGate?.wait),
    gap: spec.catchUp === "None" ? undefined : gapOf(ledger, runs, overdue, now),
    isCatchingUp: runs.some(
      ({ trigger, state }) => trigger === "CatchUp" && (state === "started" || state === "withdrawn"),
    ),
    pause,
    pool: share && { name: share.name, room: share.room },
    replaces: spec.whenLocked === "Replace",
    hasParents: spec.after !== undefined,
    catchUp: spec.catchUp,
    startingDeadline: spec.startingDeadlineSeconds * SECOND,
    pendingTimeout: spec.pendingTimeoutSeconds * SECOND,
  };
  return { limits, wakeTimes: [openGate?.wakeAt ?? Infinity] };
}

function barrierOf({ refusals }: LimitsInput, isCronJobChanging: boolean): Wait | undefined {
  if (isCronJobChanging) return { reason: "Starting", message: "The CronJob is being updated." };
  // While the status is refused, no admission can be stored. So take no Lease, which would only block other jobs.
  const isUnrecordable = refusals.some(({ kind, cause }) => kind === "writeStatus" && cause !== "altered");
  return isUnrecordable ? { reason: "Starting", message: "The job's status has to be stored first." } : undefined;
}

function awaitJob(overdue: Overdue): Wait {
  return { reason: "NoJob", message: causeOf(overdue) };
}

/** Only with every due occurrence in the queue do we know which is the oldest, and which the latest. */
function gapOf(ledger: Ledger, runs: RunState[], overdue: Overdue | undefined, now: number): Wait | undefined {
  const missing = firstUnaccounted(ledger, now);
  if (!missing) return undefined;
  if (overdue) return awaitJob(overdue);
  const wasWaiting = runs.some(
    (run) =>
      run.state !== "ended" && (run.waiting?.reason === "Lock" || run.waiting?.reason === "Pool" || run.refusedSince),
  );
  if (wasWaiting && !missing.era.pause && now < missing.time + FRESH_TICK) return undefined;
  return {
    reason: "Queue",
    message: "It waits until Kubernetes has made a Job for a later occurrence, or cannot any more.",
  };
}
