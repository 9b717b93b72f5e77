import { distance } from "fastest-levenshtein";
import { scheduledJobPaths } from "../../client/paths.js";
import { InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import { isObserved, refusalOfAction } from "../../core/observing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { Client } from "../../kube/client.js";
import { Connection } from "../../kube/connection.js";
import { kubeconfigAccess } from "../../kube/login/access.js";
import type { ClusterOptions } from "../options.js";
import { withoutProgress } from "../progress.js";

/** The cluster and namespace that the user's flags and kubeconfig choose. */
export class Cluster {
  readonly client: Client;
  readonly namespace: string;
  /** For a command that takes -A, with which it is `undefined`. */
  readonly namespaceOrAll: string | undefined;
  readonly context: string;

  /** @param unattended For a caller whose user cannot answer a prompt: ends a credential plugin when it aborts. */
  constructor(options: ClusterOptions, unattended?: AbortSignal) {
    const access = kubeconfigAccess(options, { handOver: withoutProgress, unattended });
    this.client = new Client(new Connection(access), "cronward-cli");
    this.context = access.context;
    this.namespace = options.namespace ?? access.namespace;
    this.namespaceOrAll = options.allNamespaces ? undefined : this.namespace;
  }

  /** Those of one namespace, or of all. */
  scheduledJobs(namespace: string | undefined): Promise<ScheduledJob[]> {
    return this.client.list(scheduledJobPaths(namespace));
  }

  /** Takes the name as it is in the jobs file too. */
  async findScheduledJob(name: string): Promise<ScheduledJob | undefined> {
    return name ? this.client.find(scheduledJobPaths(this.namespace, resourceNameOf(name))) : undefined;
  }

  async scheduledJob(name: string): Promise<ScheduledJob> {
    const found = await this.findScheduledJob(name);
    if (found) return found;
    throw await this.noSuchJob(name);
  }

  async noSuchJob(name: string): Promise<InputError> {
    const wanted = resourceNameOf(name);
    // A user may have the right to get jobs, and not to list them.
    const others = (await this.scheduledJobs(this.namespace).catch(ignoring(403))) ?? [];
    const nearest = others
      .map(({ metadata }) => metadata.name)
      .sort((a, b) => distance(a, wanted) - distance(b, wanted))
      .slice(0, 3);
    const hint = nearest.length > 0 ? `The nearest are: ${nearest.join(", ")}.` : "Choose another with -n.";
    return new InputError(`There is no job "${name}" in the namespace ${this.namespace}. ${hint}`);
  }

  /** For a command that starts or stops runs. */
  async managedJob(name: string): Promise<ScheduledJob> {
    const job = await this.scheduledJob(name);
    if (isObserved(job)) throw refusalOfAction(job);
    return job;
  }

  /** The job as it is now, and never another that has taken its name. */
  async refresh({ metadata: { name, uid } }: ScheduledJob): Promise<ScheduledJob> {
    const current = await this.scheduledJob(name);
    if (current.metadata.uid !== uid) throw new InputError(`${name} was deleted and created again meanwhile.`);
    return current;
  }
}
