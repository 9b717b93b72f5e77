import { isFailure } from "../core/resource/runs.js";
import type { Reason, Run, Verdict } from "../core/resource/status.js";
import type { Cell } from "./output.js";

/** With a remark in brackets, if there is one. */
export function verdictCell(verdict: Verdict | undefined, remark?: string | number, reason?: Reason): Cell {
  if (!verdict) return undefined;
  const text = remark ? `${verdict} (${remark})` : verdict;
  if (isFailure({ verdict, reason })) return { text, color: "red" };
  return { text, color: verdict === "Succeeded" ? "green" : "yellow" };
}

/** For a command that has waited for the run. A job that declines has done as it should. */
export function exitCodeOf({ verdict, reason, exitCode }: Run): number {
  return verdict === "Succeeded" || reason === "Declined" ? 0 : exitCode || 1;
}

/** For a run further down the chain, which nobody asked for by name. One that is ruled out is no failure. */
export function exitCodeOfStep(run: Run): number {
  return run.verdict === "Skipped" ? 0 : exitCodeOf(run);
}
