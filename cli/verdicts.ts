import { isFailure } from "../core/resource/runs.js";
import type { Reason, Run, Verdict } from "../core/resource/status.js";
import type { Cell } from "./output.js";

/** With a remark in brackets, if there is one. */
export function verdictCell(verdict: Verdict | undefined, remark?: string | number, reason?: Reason): Cell {
  if (!verdict) return undefined;
  const color = isFailure({ verdict, reason }) ? "red" : verdict === "Succeeded" ? "green" : "yellow";
  return { text: remark ? `${verdict} (${remark})` : verdict, color };
}

/** For a command that has waited for the run. */
export function exitCodeOf({ verdict, exitCode }: Run): number {
  return verdict === "Succeeded" ? 0 : exitCode || 1;
}
