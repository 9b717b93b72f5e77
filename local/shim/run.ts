import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { neverStarted, type Outcome } from "../../core/policy/outcomes.js";
import { truncate } from "../../core/text.js";
import { MINUTE, SECOND } from "../../core/time.js";
import { takeLockAt, type LockAttempt } from "../../runner/file-lock.js";
import { log } from "../../runner/log.js";
import { LogWriter } from "../logs/write.js";
import { outcomeOf, outcomeOfStop } from "../rules/verdicts.js";
import { isDiskFull } from "../store/files.js";
import type { Result, RunFolder } from "../store/run-folder.js";
import { runAttempt } from "./attempt.js";
import type { Orders } from "./orders.js";

/** Runs a job with its retries, and holds its lock throughout. */
export async function run(orders: Orders, folder: RunFolder, stop: AbortSignal): Promise<Result> {
  const { name, runId } = orders;
  let lock: LockAttempt | undefined;
  try {
    if (orders.lock) lock = takeLockAt(orders.lock, runId);
  } catch (error) {
    if (!isDiskFull(error)) return ended(cannotStart("Its lock cannot be taken", error));
    log("error", `${name} waits: the disk is too full to take its lock.`, { job: name });
    return { is: "withdrawn" };
  }
  if (lock && "heldBy" in lock) return { is: "lockedOut", holder: truncate(lock.heldBy) };

  const writer = new LogWriter(orders.logFolder, (error) =>
    log("error", `Not all of the log of ${runId} can be kept: ${messageOf(error)}`, { job: name }),
  );
  try {
    // A signal that came while we were busy is handled in the next turn. The run is then left to the next scheduler.
    await new Promise(setImmediate);
    if (stop.aborted || folder.stopRequest()) return { is: "withdrawn" };
    const outcome = await withRetries(orders, folder, stop, () =>
      runAttempt(orders, folder, writer, stop).then(
        (summary) => outcomeOf(summary, orders.skipExitCodes),
        (error) => cannotStart("run-job could not be started", error),
      ),
    );
    return { ...ended(outcome), unsavedLog: writer.close() };
  } finally {
    lock?.release();
  }
}

async function withRetries(
  { name, retries }: Orders,
  folder: RunFolder,
  stop: AbortSignal,
  attempt: () => Promise<Outcome>,
): Promise<Outcome> {
  const cutShort = (outcome: Outcome): Outcome => {
    const request = folder.stopRequest();
    return request ? { ...outcomeOfStop(request, true), exitCode: outcome.exitCode } : outcome;
  };
  for (let retry = 0; ; retry++) {
    const outcome = await attempt();
    // A stop must not pass off as wanted a run that had come to its own end.
    if (outcome.verdict !== "Failed" || (retry === retries && outcome.reason !== "Evicted")) return outcome;
    if (retry === retries || stop.aborted) return cutShort(outcome);

    const delay = Math.min(2 ** retry * SECOND, MINUTE);
    log("warn", `${name} failed. Retry ${retry + 1} of ${retries} in ${delay / SECOND}s.`, { job: name });
    const wasStopped = await sleep(delay, false, { signal: stop }).catch(() => true);
    if (wasStopped || folder.stopRequest()) return cutShort(outcome);
  }
}

function cannotStart(what: string, error: unknown): Outcome {
  // Node quotes a value that it refuses, such as a variable with a NUL in it.
  const { code } = error as NodeJS.ErrnoException;
  return neverStarted(truncate(`${what}: ${String(code).startsWith("ERR_") ? code : messageOf(error)}`));
}

function ended(outcome: Outcome): Result {
  return { is: "ended", outcome, endTime: Date.now() };
}
