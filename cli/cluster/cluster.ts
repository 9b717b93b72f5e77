import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { distance } from "fastest-levenshtein";
import { InputError, messageOf } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import type { Job, Pod } from "../../core/kubernetes.js";
import { API_VERSION, cronJobName, LABELS, PLURAL } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { Client } from "../../kube/client.js";
import { Connection } from "../../kube/connection.js";
import { PATHS, pathsOf } from "../../kube/resources.js";
import type { ClusterOptions } from "../options.js";

export const scheduledJobPaths = pathsOf(API_VERSION, PLURAL);

/** The cluster and namespace that the user's flags and kubeconfig choose. */
export class Cluster {
  readonly client: Client;
  readonly namespace: string;
  readonly context: string;

  constructor(options: ClusterOptions) {
    const config = loadKubeConfig(options);
    this.client = new Client(new Connection(config), "cronward-cli");
    this.context = config.currentContext;
    this.namespace = options.namespace ?? config.getContextObject(config.currentContext)?.namespace ?? "default";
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

/** Unlike client-node's default, this never falls back to localhost:8080. */
function loadKubeConfig({ kubeconfig, context }: ClusterOptions): KubeConfig {
  const files = kubeconfig
    ? [kubeconfig]
    : (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  const configs = files.filter(existsSync).map(readKubeConfig);
  if (configs.length === 0) {
    throw new InputError(`There is no kubeconfig at ${files.join(" or ")}. Pass --kubeconfig, or set KUBECONFIG.`);
  }
  // As with kubectl, the first file to define a name wins, and look-ups take the first match.
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
    currentContext: context ?? configs.map(({ currentContext }) => currentContext).find(Boolean) ?? "",
  });
  if (!config.getContextObject(config.currentContext)) {
    const known = config.contexts.map(({ name }) => name).join(", ") || "none";
    throw new InputError(
      `The kubeconfig has no context "${config.currentContext}". Choose one with --context: ${known}.`,
    );
  }
  return config;
}

function readKubeConfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // Further lines quote the file, which holds credentials.
    throw new InputError(`Cannot read the kubeconfig ${file}: ${messageOf(error).split("\n")[0]}`);
  }
  return config;
}
