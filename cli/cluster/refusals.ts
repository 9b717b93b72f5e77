// A status cannot say that it is refused, so the operator says it in an event.
import { KIND, STATUS_REFUSED } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { PATHS } from "../../kube/resources.js";
import type { Cluster } from "./cluster.js";

interface RefusalEvent {
  involvedObject: { uid?: string; resourceVersion?: string };
  message?: string;
  lastTimestamp?: string;
}

/** Resolves to a look-up of what the API server said, for each job that is still as it was then. One request. */
export async function statusRefusals(
  { client }: Cluster,
  namespace: string | undefined,
): Promise<(job: ScheduledJob) => string | undefined> {
  const fieldSelector = `reason=${STATUS_REFUSED},involvedObject.kind=${KIND},type=Warning`;
  const events = await client.list<RefusalEvent>(PATHS.events(namespace), { fieldSelector });
  const versionOf = ({ uid, resourceVersion }: RefusalEvent["involvedObject"]): string => `${uid} ${resourceVersion}`;
  // The API server lists events by name. The cause may have changed, so the newest must come last and win.
  events.sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""));
  const messages = new Map(events.map(({ involvedObject, message }) => [versionOf(involvedObject), message]));
  return ({ metadata }) => messages.get(versionOf(metadata));
}
