import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { SECOND } from "../../core/time.js";
import { post } from "../../notify/post.js";
import type { Settings } from "../settings.js";

/** Tells an outside monitor that the operator works, so that silence means it does not. */
export async function beat(
  { heartbeat }: Settings,
  isAiling: () => boolean,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (heartbeat && !signal.aborted) {
    const failure = isAiling() ? undefined : await post({ url: heartbeat.url });
    if (failure) log.warn({ error: failure.error }, "The heartbeat was not delivered");
    await sleep(heartbeat.intervalSeconds * SECOND, undefined, { signal }).catch(() => {});
  }
}
