// Asking the operator for something, by annotation.
import { scheduledJobPaths } from "../../client/paths.js";
import { type AnnotationChanges } from "../../core/authors.js";
import { InputError } from "../../core/errors.js";
import { isTaken, requestOn } from "../../core/requests.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { noticeOfWait } from "../progress.js";
import { signerFor } from "./author.js";
import type { Cluster } from "./cluster.js";
import type { Commentary } from "./commentary.js";
import { waitFor } from "./poll.js";

const PATIENCE_SECONDS = 60;

export interface Request {
  /** The annotation that the operator takes. */
  key: string;
  value: string;
  /** Further annotations that go with it. */
  beside?: AnnotationChanges;
  /** May refuse the job as it is just before the write. */
  check?: (scheduledJob: ScheduledJob) => void;
  commentary: Commentary;
}

/**
 * Sets the annotations, and resolves to the job once the operator has taken the request.
 * An earlier one that it has not seen yet is never overwritten, unless that was made for another job with this name.
 */
export async function request(
  cluster: Cluster,
  addressee: ScheduledJob,
  { key, value, beside, check, commentary }: Request,
): Promise<ScheduledJob> {
  const annotations = { ...(await signerFor(cluster))(addressee, key, value), ...beside };
  const notice = noticeOfWait();
  /** Resolves to the job if the operator has taken the value that `valueOn` gives. */
  const ifTaken = async (valueOn: (job: ScheduledJob) => string | undefined): Promise<ScheduledJob | undefined> => {
    const scheduledJob = await cluster.refresh(addressee);
    if (isTaken(scheduledJob, key, valueOn(scheduledJob))) return scheduledJob;
    notice("Waiting for the operator to take the request.");
    await commentary.update(scheduledJob);
    return undefined;
  };
  const isWritten = await waitFor("the cluster", PATIENCE_SECONDS, async () => {
    const scheduledJob = await ifTaken(({ metadata }) => requestOn(metadata, key));
    if (!scheduledJob) return false;
    check?.(scheduledJob);
    const { namespace, name, resourceVersion } = scheduledJob.metadata;
    const patch = { metadata: { annotations, resourceVersion } };
    return cluster.client.patch(scheduledJobPaths(namespace, name), patch).catch(ignoring(409));
  });
  if (!isWritten) {
    throw new InputError("The operator has not taken an earlier request, so nothing was asked. See: cronward doctor");
  }
  const taken = await waitFor("the operator", PATIENCE_SECONDS, () => ifTaken(() => value));
  if (taken) return taken;
  throw new Error("The request is stored, and will be taken when the operator is back. See: cronward doctor");
}
