import { distance } from "fastest-levenshtein";
import { InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import type { Job, Pod } from "../../core/kubernetes.js";
import { API_VERSION, CALENDAR_PLURAL, cronJobName, LABELS, PLURAL } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { Client } from "../../kube/client.js";
import { Connection } from "../../kube/connection.js";
import { kubeconfigAccess } from "../../kube/login/access.js";
import { PATHS, pathsOf } from "../../kube/resources.js";
import type { ClusterOptions } from "../options.js";
import { withoutProgress } from "../progress.js";

export const scheduledJobPaths = pathsOf(API_VERSION, PLURAL);
export const calendarPaths = pathsOf(API_VERSION, CALENDAR_PLURAL);

/** The cluster and namespace that the user's flags and kubeconfig choose. */
export class Cluster {
  readonly client: Client;
  readonly namespace: string;
  readonly context: string;

  /** @param unattended For a caller whose user cannot answer a prompt: ends a credential plugin when it aborts. */
  constructor(options: ClusterOptions, unattended?: AbortSignal) {
    const access = kubeconfigAccess(options, { handOver: withoutProgress, unattended });
    this.client = new Client(new Connection(access), "cronward-cli");
    this.context = access.context;
    this.namespace = options.namespace ?? access.namespace;
  }

  /** Those of one namespace, or of all. */
  scheduledJobs(namespace: string | undefined): Promise<ScheduledJob[]> {
    return this.client.list(scheduledJobPaths(namespace));
  }

  /** Takes the name as it is in the jobs file too. */
  async scheduledJob(name: string): Promise<ScheduledJob> {
    const wanted = resourceNameOf(name);
    const found = wanted && (await this.client.find<ScheduledJob>(scheduledJobPaths(this.namespace, wanted)));
    if (found) return found;
    const nearest = (await this.scheduledJobs(this.namespace))
      .map(({ metadata }) => metadata.name)
      .sort((a, b) => distance(a, wanted) - distance(b, wanted))
      .slice(0, 3);
    const hint = nearest.length > 0 ? `The nearest are: ${nearest.join(", ")}.` : "Choose another with -n.";
    throw new InputError(`There is no job "${name}" in the namespace ${this.namespace}. ${hint}`);
  }

  /** The job as it is now, and never another that has taken its name. */
  async refresh({ metadata: { name, uid } }: ScheduledJob): Promise<ScheduledJob> {
    const current = await this.scheduledJob(name);
    if (current.metadata.uid !== uid) throw new InputError(`${name} was deleted and created again meanwhile.`);
    return current;
  }

  jobsOf(scheduledJob: ScheduledJob): Promise<Job[]> {
    return this.client.list(PATHS.jobs(scheduledJob.metadata.namespace), childrenOf(scheduledJob));
  }

  podsOf(scheduledJob: ScheduledJob): Promise<Pod[]> {
    return this.client.list(PATHS.pods(scheduledJob.metadata.namespace), childrenOf(scheduledJob));
  }
}

function childrenOf({ metadata }: ScheduledJob): { labelSelector: string } {
  return { labelSelector: `${LABELS.scheduledJob}=${cronJobName(metadata.name)}` };
}
