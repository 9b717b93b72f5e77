import { isFailure } from "../core/resource/runs.js";
import type { Verdict } from "../core/resource/status.js";
import type { Cell } from "./output.js";

/** With a remark in brackets, if there is one. */
export function verdictCell(verdict: Verdict | undefined, remark?: string | number): Cell {
  if (!verdict) return undefined;
  const color = isFailure({ verdict }) ? "red" : verdict === "Skipped" ? "yellow" : "green";
  return { text: remark ? `${verdict} (${remark})` : verdict, color };
}
