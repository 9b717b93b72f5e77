import { constants } from "node:os";
import type { RunSummary } from "../core/runner-contract.js";

/** What the work itself knows about its end. The supervisor adds the rest of the summary. */
export type Outcome = Omit<RunSummary, "durationMs" | "outOfMemory">;

/** The codes that a shell uses. */
export const EXIT_CODE = { failure: 1, usage: 2, notExecutable: 126, notFound: 127, signalBase: 128 } as const;

export function endedBy(signal: NodeJS.Signals): Outcome {
  return { exitCode: EXIT_CODE.signalBase + constants.signals[signal], signal };
}
