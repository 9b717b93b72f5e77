// A job can decline its own run: by `context.skip()`, or by an exit code that is in its `skipExitCodes`.
import { resultCodeError, type RunSummary } from "../runner-contract.js";
import { truncate } from "../text.js";
import type { Outcome } from "./outcomes.js";

/** An attempt's exit code, and what run-job knows of it if it ran there. */
export type Ending = Pick<RunSummary, "exitCode"> & Partial<RunSummary>;

/** The verdict of an attempt that declined, which is the run's last. `undefined` for any other. */
export function declineOf(ending: Ending, skipExitCodes: number[] = []): Outcome | undefined {
  const { exitCode, declined } = ending;
  if (exitCode === 0 && declined !== undefined) return outcome(exitCode, declined ? `: ${declined}` : ".");
  const hasDeclined = skipExitCodes.includes(exitCode) && isOwnCode(ending);
  return hasDeclined ? outcome(exitCode, `, with exit code ${exitCode}.`) : undefined;
}

/** A job that crashed, was killed or could not be loaded has a code too, which it did not choose. */
function isOwnCode({ exitCode, error, signal, stopped, timedOut, outOfMemory }: Ending): boolean {
  return !(signal || stopped || timedOut || outOfMemory) && (!error || error === resultCodeError(exitCode));
}

function outcome(exitCode: number, detail: string): Outcome {
  return { verdict: "Skipped", reason: "Declined", exitCode, message: truncate(`The job declined to run${detail}`) };
}
