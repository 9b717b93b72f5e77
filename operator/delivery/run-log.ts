import { tellingContainerOf } from "../../core/cronjob/containers.js";
import { hasCode } from "../../kube/api-error.js";
import type { Client } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import { LINES_TO_ASK_FOR, readLogTail, type LogTail } from "../../notify/log-tail.js";
import type { Attempt } from "../attempt.js";

/** The end of an attempt's log, or `undefined` if it has none. Throws where it may yet be read. */
export async function readRunLog(
  client: Client,
  { job, pod }: Attempt,
  signal: AbortSignal,
): Promise<LogTail | undefined> {
  const query = { container: tellingContainerOf(job, pod), tailLines: LINES_TO_ASK_FOR };
  const path = PATHS.pods(pod.metadata.namespace, pod.metadata.name, "log");
  try {
    return await readLogTail(await client.open("GET", path, { query, signal }));
  } catch (error) {
    if (hasCode(error, 400, 403, 404)) return undefined;
    throw error;
  }
}
