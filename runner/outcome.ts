import type { InputError } from "../core/errors.js";
import type { RunSummary } from "../core/runner-contract.js";

/** What the work itself knows about its end. The supervisor adds the rest of the summary. */
export type Outcome = Omit<RunSummary, "durationMs" | "outOfMemory">;

/** The codes that a shell and timeout(1) use. */
export const EXIT_CODE = {
  failure: 1,
  usage: 2,
  timedOut: 124,
  notExecutable: 126,
  notFound: 127,
  signalBase: 128,
} as const;

export function endedBy(signal: NodeJS.Signals): Outcome {
  // Loaded only now: few runs need it.
  const { constants } = process.getBuiltinModule("node:os");
  return { exitCode: EXIT_CODE.signalBase + constants.signals[signal], signal };
}

export function refusal({ message }: InputError): Outcome {
  return { exitCode: EXIT_CODE.usage, error: message };
}

/** An exit code has eight bits, so 256 would pass for success. */
export function exitCodeFor(resultCode: number): number {
  return resultCode >= 0 && resultCode <= 255 ? resultCode : EXIT_CODE.failure;
}

/** The arguments of a child process's `exit` event. */
export type Exit = [code: number, signal: null] | [code: null, signal: NodeJS.Signals];
