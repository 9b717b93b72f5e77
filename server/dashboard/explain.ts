import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { SERVER } from "../../core/archive/reading.js";
import { InputError, messageOf } from "../../core/errors.js";
import { MINUTE } from "../../core/time.js";
import type { Explain } from "../../dashboard/source.js";
import { ApiError } from "../../kube/api-error.js";
import { Refusal } from "../../net/refusal.js";

/** A cause can name a host, or somebody else's namespace. So it goes to the log, and a viewer learns only its kind. */
export function explainingTo(log: Logger): Explain {
  // Each stream meets a lasting error at each update.
  const logged = new LRUCache<string, true>({ max: 1000, ttl: MINUTE });
  return (error) => {
    if (error instanceof Refusal || error instanceof InputError) return error.message;
    const cause = messageOf(error);
    if (!logged.has(cause)) {
      logged.set(cause, true);
      log.warn({ error: cause }, "The dashboard met an error");
    }
    const kind = error instanceof ApiError ? `was answered with HTTP ${error.code}` : "failed";
    return `A request to the cluster ${kind}. The log of ${SERVER.name} says why.`;
  };
}
