import type { Logger } from "pino";
import { SERVER, type ArchiveHealth } from "../../core/archive/reading.js";
import { messageOf } from "../../core/errors.js";
import { SECOND } from "../../core/time.js";

/** The cause can name the database's host and user, so a caller gets only this. */
export const UNREADABLE = `The database cannot be read. The log of ${SERVER.name} says why.`;

const FRESH_MS = 5 * SECOND;

/** Anyone may ask, so all share one check, and its result for a few seconds. */
export function sharedHealth(check: () => Promise<unknown>, log: Logger): () => Promise<ArchiveHealth> {
  let latest: Promise<ArchiveHealth> | undefined;
  async function probe(): Promise<ArchiveHealth> {
    try {
      await check();
      return { isReachable: true };
    } catch (error) {
      log.warn({ error: messageOf(error) }, "The database cannot be read");
      return { isReachable: false, message: UNREADABLE };
    } finally {
      setTimeout(() => (latest = undefined), FRESH_MS).unref();
    }
  }
  return () => (latest ??= probe());
}
