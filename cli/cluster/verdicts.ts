import type { Verdict } from "../../core/resource/status.js";
import type { Cell } from "../output.js";

export function verdictCell(verdict: Verdict | undefined, text: string = verdict ?? ""): Cell {
  if (!verdict) return undefined;
  return { text, color: verdict === "Succeeded" ? "green" : verdict === "Skipped" ? "yellow" : "red" };
}
