// Asking the operator for a run, by annotation.
import { InputError } from "../../core/errors.js";
import { requestHash } from "../../core/requests.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { scheduledJobPaths, type Cluster } from "./cluster.js";
import { waitFor } from "./poll.js";

const PATIENCE_SECONDS = 60;

function isTaken({ status }: ScheduledJob, key: string, value: string | undefined): boolean {
  return value === undefined || (status?.ledger?.requests?.includes(requestHash(key, value)) ?? false);
}

/**
 * Sets the annotations, and waits until the operator has taken the one called `key`. An earlier request that it has
 * not seen yet is never overwritten. `check` may refuse the job as it is just before the write.
 */
export async function request(
  cluster: Cluster,
  name: string,
  key: string,
  annotations: Record<string, string | null>,
  check?: (scheduledJob: ScheduledJob) => void,
): Promise<void> {
  const isWritten = await waitFor("the cluster", PATIENCE_SECONDS, async () => {
    const scheduledJob = await cluster.scheduledJob(name);
    const { metadata } = scheduledJob;
    if (!isTaken(scheduledJob, key, metadata.annotations?.[key])) return false;
    check?.(scheduledJob);
    const patch = { metadata: { annotations, resourceVersion: metadata.resourceVersion } };
    return cluster.client.patch(scheduledJobPaths(metadata.namespace, metadata.name), patch).catch(ignoring(409));
  });
  if (!isWritten) {
    throw new InputError("The operator has not taken an earlier request, so nothing was asked. See: cronward doctor");
  }
  const value = annotations[key] ?? undefined;
  const hasBeenTaken = async (): Promise<boolean> => isTaken(await cluster.scheduledJob(name), key, value);
  if (!(await waitFor("the operator", PATIENCE_SECONDS, hasBeenTaken))) {
    throw new Error("The request is stored, and will be taken when the operator is back. See: cronward doctor");
  }
}
