import { addToHistory, asEntries } from "../../policy/history.js";
import type { Run } from "../../resource/status.js";
import { verdictsAmong, type RunState } from "./run.js";

/** The stored history with the verdicts of these runs, which may have ended just now, or while we were away. */
export function withVerdictsOf(runs: RunState[], history: Run[] = []): Run[] {
  return asEntries(verdictsAmong(runs)).reduce((all, run) => addToHistory(all, run, Infinity), history);
}
