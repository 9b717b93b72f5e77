// How the operator and the server log, stop and fail.
import { destination, pino } from "pino";
import { messageOf } from "../core/errors.js";

/** Within the pod's 30 s of grace. */
const SHUTDOWN_MS = 25_000;

export const log = pino(
  { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) }, base: null },
  // Otherwise the last lines before an exit can overtake each other.
  destination({ sync: true }),
);

/** Ends the process once the work has ended, which it must soon after the signal aborts. */
export function runUntil(stopping: AbortSignal, work: (stopping: AbortSignal) => Promise<void>): void {
  const announceStop = (): void => {
    log.info({ signal: messageOf(stopping.reason) }, "Stopping");
    setTimeout(() => fail(new Error("Could not finish the work in hand in time")), SHUTDOWN_MS);
  };
  if (stopping.aborted) announceStop();
  else stopping.addEventListener("abort", announceStop);
  (stopping.aborted ? Promise.resolve() : work(stopping)).then(() => {
    log.info("Stopped");
    process.exit(0);
  }, fail);
}

export function fail(error: unknown): never {
  log.fatal(messageOf(error));
  process.exit(1);
}
