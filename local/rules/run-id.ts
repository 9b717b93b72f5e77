import { MINUTE } from "../../core/time.js";
import { recordOf, type StartedRun, type State } from "./state.js";

/** A run's CRONWARD_RUN_ID. As on a cluster, that of an occurrence ends in its epoch minutes. */
export function runIdOf(id: string, run: Pick<StartedRun, "scheduledTime" | "trigger" | "rerunAt">): string {
  const { scheduledTime, trigger, rerunAt = scheduledTime } = run;
  if (trigger === "Rerun") return `${id}-r${rerunAt.toString(36)}`;
  return `${id}-${trigger === "Manual" ? `m${scheduledTime.toString(36)}` : scheduledTime / MINUTE}`;
}

/** When the manual run or the rerun with this ID was asked for. */
export function askedTimeOf(runId: string): number {
  return Number.parseInt(runId.slice(runId.lastIndexOf("-") + "-m".length), 36);
}

/** The part after the job's name. `undefined` if it is no ID of that job's. */
export function suffixOf(id: string, runId: string): string | undefined {
  const suffix = runId.slice(id.length + 1);
  return runId.startsWith(`${id}-`) && /^\w+$/.test(suffix) ? suffix : undefined;
}

export function jobIdOf(runId: string): string {
  return runId.slice(0, runId.lastIndexOf("-"));
}

/** Whether the run has started, and has no verdict yet. */
export function isRunningIn(state: State, runId: string): boolean {
  const id = jobIdOf(runId);
  return recordOf(state, id)?.running.some((run) => runIdOf(id, run) === runId) ?? false;
}
