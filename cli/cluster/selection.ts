// The jobs that -l, -n and -A choose.
import { scheduledJobPaths } from "../../client/paths.js";
import { InputError } from "../../core/errors.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import type { Cluster } from "./cluster.js";

export interface Selection {
  /** Without one, every namespace. */
  namespace?: string;
  /** Without one, every job. */
  selector?: string;
}

/** Refuses a selector that matches nothing. Without a selector there may be no jobs. */
export async function selectedJobs({ client }: Pick<Cluster, "client">, selection: Selection): Promise<ScheduledJob[]> {
  const jobs = await client
    .list<ScheduledJob>(scheduledJobPaths(selection.namespace), { labelSelector: selection.selector })
    .catch((error: unknown) => {
      throw blameSelector(error, selection);
    });
  if (jobs.length === 0 && selection.selector) throw new InputError(describeNoJobs(selection));
  return jobs;
}

/** The API server is the judge of a selector's syntax. */
export function blameSelector(error: unknown, { selector }: Selection): unknown {
  if (!selector || !hasCode(error, 400)) return error;
  return new InputError(
    `"${selector}" is not a label selector: ${error.message}. Write one such as team=billing or 'tier in (db,cache)'.`,
  );
}

export function describeNoJobs({ namespace, selector }: Selection): string {
  const where = namespace ? ` in the namespace ${namespace}` : "";
  if (!selector) return `There are no jobs${where}.`;
  const scope = namespace ? `-n ${namespace}` : "-A";
  return `No job${where} matches "${selector}". To see their labels: kubectl get sj ${scope} --show-labels`;
}
