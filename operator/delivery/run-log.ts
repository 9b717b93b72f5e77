import { podsOf, tellingContainerOf } from "../../core/cronjob/jobs.js";
import type { Job, Pod } from "../../core/kubernetes.js";
import { hasCode } from "../../kube/api-error.js";
import type { Client } from "../../kube/client.js";
import { PATHS } from "../../kube/resources.js";
import { LOG_TAIL_LINES, readLogTail } from "../../notify/log-tail.js";

const LOG_TIMEOUT_MS = 10_000;

/** The end of the log of a Job's last attempt, or `undefined` if it has none. Throws where it may yet be read. */
export async function readRunLog(client: Client, job: Job, pods: Pod[]): Promise<string | undefined> {
  const pod = podsOf(job, pods).at(-1);
  if (!pod) return undefined;
  const query = { container: tellingContainerOf(job, pod), tailLines: LOG_TAIL_LINES };
  const path = PATHS.pods(pod.metadata.namespace, pod.metadata.name, "log");
  try {
    return await readLogTail(await client.open("GET", path, { query, signal: AbortSignal.timeout(LOG_TIMEOUT_MS) }));
  } catch (error) {
    if (hasCode(error, 400, 403, 404)) return undefined;
    throw error;
  }
}
