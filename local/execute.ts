import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.js";
import { neverStarted, type Outcome } from "../core/policy/outcomes.js";
import type { Start } from "./rules/books.js";
import { outcomeOf } from "./rules/verdicts.js";
import { MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import { runAttempt } from "./attempt.js";
import type { LocalOptions } from "./options.js";

export interface Result {
  outcome: Outcome;
  logTail?: string;
}

/** Runs an occurrence with its retries. Gives nothing if the job's file lock kept it from running at all. */
export async function execute(start: Start, paths: LocalOptions, stop: AbortSignal): Promise<Result | undefined> {
  const { name, options } = start.job;
  let result: Result | undefined;
  for (let retry = 0; ; retry++) {
    // A retry that finds the lock held leaves the earlier failure standing.
    result = (await attemptOnce(start, paths, stop)) ?? result;
    if (result?.outcome.verdict !== "Failed" || retry === options.retries || stop.aborted) return result;

    const delay = Math.min(2 ** retry * SECOND, MINUTE);
    log("warn", `${name} failed. Retry ${retry + 1} of ${options.retries} in ${delay / SECOND}s.`, { job: name });
    const wasStopped = await sleep(delay, false, { signal: stop }).catch(() => true);
    if (wasStopped) return result;
  }
}

async function attemptOnce(start: Start, paths: LocalOptions, stop: AbortSignal): Promise<Result | undefined> {
  try {
    const { summary, logTail } = await runAttempt(start, paths, stop);
    return summary.lockHeldBy === undefined ? { outcome: outcomeOf(summary), logTail } : undefined;
  } catch (error) {
    return { outcome: neverStarted(`run-job could not be started: ${messageOf(error)}`) };
  }
}
