import { writeFileSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { plainText } from "../core/plain-text.js";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT, type RunSummary } from "../core/runner-contract.js";
import { readCgroupMemory } from "./cgroup.js";
import { runsInPod } from "./in-pod.js";
import { log } from "./log.js";
import type { Outcome } from "./outcome.js";
import { writeToStderr } from "./standard-streams.js";
import { writeTerminationMessage } from "./termination-message.js";

/** Does the work, accounts for it, and returns its exit code. */
export async function supervise(subject: Record<string, string>, work: () => Promise<Outcome>): Promise<number> {
  logRunStart(subject);
  const endRun = beginRun(subject);
  return endRun(await work());
}

export function logRunStart(subject: Record<string, string>): void {
  log("info", "Run started", fieldsOf(subject));
}

/** Starts a run's clock. The returned function accounts for its end, in the log and to whoever scheduled it. */
export function beginRun(subject: Record<string, string>): (outcome: Outcome) => number {
  const startedAt = process.hrtime.bigint();

  return (outcome) => {
    const durationMs = Number((process.hrtime.bigint() - startedAt) / 1_000_000n);
    // Only in a pod is the cgroup this run's own. Elsewhere its figures are those of a whole login session.
    const container = runsInPod() ? readCgroupMemory() : {};
    const summary: RunSummary = {
      ...summaryOf(outcome, durationMs),
      outOfMemory: container.oomKills ? true : undefined,
    };
    leaveSummary(summary);

    const level = summary.exitCode === 0 ? "info" : "error";
    log(level, "Run ended", { ...fieldsOf(subject), ...summary, containerPeakMemoryBytes: container.peakBytes });
    return summary.exitCode;
  };
}

/** Accounts for a run that did not start: its input was bad, or its lock was held. */
export function refuseRun(outcome: Outcome): number {
  if (outcome.lockHeldBy) log("warn", `Not run: the lock is held by ${outcome.lockHeldBy}`);
  if (outcome.error) writeToStderr(`run-job: ${plainText(outcome.error)}\n`);
  leaveSummary(summaryOf(outcome, 0));
  return outcome.exitCode;
}

function fieldsOf(subject: Record<string, string>): object {
  return { name: process.env[RUN_ENVIRONMENT.name], runId: process.env[RUN_ENVIRONMENT.runId], ...subject };
}

function summaryOf(outcome: Outcome, durationMs: number): RunSummary {
  return { ...outcome, stopped: outcome.stopped ?? false, durationMs };
}

function leaveSummary(summary: RunSummary): void {
  if (runsInPod()) writeTerminationMessage(summary);
  const file = process.env[LOCAL_ENVIRONMENT.summaryFile];
  try {
    if (file) writeFileSync(file, JSON.stringify(summary));
  } catch (error) {
    log("warn", "Could not write the summary", { error: messageOf(error) });
  }
}
