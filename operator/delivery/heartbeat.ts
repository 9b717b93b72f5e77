import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { SECOND } from "../../core/time.js";
import { postOnceMade } from "../../notify/post.js";
import type { Settings } from "../settings.js";

/** Tells an outside monitor that the operator works, so that silence means it does not. */
export async function beat(
  { heartbeat }: Pick<Settings, "heartbeat">,
  isAiling: () => boolean,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (heartbeat && !signal.aborted) {
    const answer = isAiling() ? undefined : await postOnceMade(heartbeat.secret("url").then((url) => ({ url })));
    if (answer && !answer.isTaken) log.warn({ error: answer.words }, "The heartbeat was not delivered");
    const pauseMs = Math.max(heartbeat.intervalSeconds * SECOND, answer?.retryAfterMs ?? 0);
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}
