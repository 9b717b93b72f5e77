import { scheduledJobPaths } from "../../client/paths.js";
import { InputError } from "../../core/errors.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import { ONLY_METADATA, type Client } from "../../kube/client.js";
import { isWatched } from "../watched.js";

/** The jobs that have these labels now. It lists with the server's own rights, so check the user's first. */
export async function selectedJobs(
  client: Pick<Client, "pages">,
  watchNamespaces: string[],
  { namespace, labelSelector }: { namespace?: string; labelSelector: string },
): Promise<{ namespace: string; name: string }[]> {
  if (namespace && !isWatched(watchNamespaces, namespace)) {
    throw new InputError(
      `labelSelector: ${namespace} is not in watchNamespaces, so its labels are unknown. Name a job.`,
    );
  }
  const jobs = [];
  try {
    for (const scope of namespace || watchNamespaces.length === 0 ? [namespace] : watchNamespaces) {
      for await (const { items } of client.pages<Pick<ScheduledJob, "metadata">>(
        scheduledJobPaths(scope),
        { labelSelector },
        ONLY_METADATA,
      )) {
        jobs.push(...items.map(({ metadata: { namespace, name } }) => ({ namespace, name })));
      }
    }
  } catch (error) {
    throw hasCode(error, 400) ? new InputError(`labelSelector: ${error.message}`) : error;
  }
  return jobs;
}
