import { RUN_ENVIRONMENT, type RunSummary } from "../core/runner-contract.js";
import { readCgroupMemory } from "./cgroup.js";
import { log } from "./log.js";
import type { Outcome } from "./outcome.js";
import { runsInPod, writeTerminationMessage } from "./termination-message.js";

/** Does the work, accounts for it in the log and to the operator, and returns its exit code. */
export async function supervise(subject: Record<string, string>, work: () => Promise<Outcome>): Promise<number> {
  const run = { name: process.env[RUN_ENVIRONMENT.name], runId: process.env[RUN_ENVIRONMENT.runId], ...subject };
  log("info", "Run started", run);

  const startedAt = process.hrtime.bigint();
  const outcome = await work();
  const durationMs = Number((process.hrtime.bigint() - startedAt) / 1_000_000n);

  // Only in a pod is the cgroup this run's own. Elsewhere its figures are those of a whole login session.
  const inPod = runsInPod();
  const container = inPod ? readCgroupMemory() : {};
  const summary: RunSummary = { ...outcome, durationMs, outOfMemory: container.oomKills ? true : undefined };
  if (inPod) writeTerminationMessage(summary);

  const level = summary.exitCode === 0 ? "info" : "error";
  log(level, "Run ended", { ...run, ...summary, containerPeakMemoryBytes: container.peakBytes });
  return summary.exitCode;
}
