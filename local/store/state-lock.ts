import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.js";
import { SECOND } from "../../core/time.js";
import { takeLockAt, type LockAttempt } from "../../runner/file-lock.js";
import { unlessAbsent } from "./files.js";

/** The lock is held for milliseconds, so a holder that takes this long is stuck. */
const PATIENCE_MS = 30 * SECOND;
/** The old release (see old-words.ts) takes its lock to hold for this long. */
const OLD_LOCK_MS = 20 * SECOND;

/** Does the work under a lock, which is never taken from a living holder. */
export async function withStateLock<T>(path: string, work: () => T): Promise<T> {
  const end = performance.now() + PATIENCE_MS;
  for (let pauseMs = 5; ; pauseMs = Math.min(2 * pauseMs, 100)) {
    const lock: LockAttempt = isOldLock(path) ? { heldBy: "an earlier release" } : takeLockAt(path, "cronward");
    if ("release" in lock) {
      try {
        return work();
      } finally {
        lock.release();
      }
    }
    if (performance.now() > end) {
      throw new InputError(`${path} is held by ${lock.heldBy}, which seems to be stuck. Resume or end that process.`);
    }
    await sleep(pauseMs);
  }
}

/** The old release's lock is an empty folder. One that is dated ahead is a leftover. */
function isOldLock(path: string): boolean {
  const age = unlessAbsent(() => (readdirSync(path).length === 0 ? Date.now() - statSync(path).mtimeMs : undefined));
  // A file's time and the clock can differ by a tick.
  return age !== undefined && -SECOND < age && age < OLD_LOCK_MS;
}
