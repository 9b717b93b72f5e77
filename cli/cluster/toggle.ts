import { InputError } from "../../core/errors.js";
import type { CronJob } from "../../core/kubernetes.js";
import { ANNOTATIONS, INSTALLATION, MANAGED_SELECTOR } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Disabled } from "../../core/resource/status.js";
import { describePause, disabledReason } from "../../core/toggle.js";
import { PATHS } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import { print, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { Cluster, scheduledJobPaths } from "./cluster.js";
import { findSettings, isWatched } from "./installation.js";
import { poll } from "./poll.js";

export interface ToggleOptions extends InstallationOptions {
  reason?: string;
  timeout: number;
}

interface Scope {
  level: Disabled["level"];
  description: string;
  /** The object that carries the annotation. */
  path: string;
  namespace?: string;
  jobs: () => Promise<ScheduledJob[]>;
}

export async function toggle(
  action: "enable" | "disable",
  name: string | undefined,
  options: ToggleOptions,
): Promise<void> {
  const annotations = { [ANNOTATIONS.disabled]: options.reason ?? "true" };
  if (action === "disable" && disabledReason(annotations) === undefined) {
    throw new InputError(`The reason "${options.reason}" would read as "not disabled". Say why in other words.`);
  }
  const cluster = new Cluster(options);
  const scope = await scopeOf(cluster, name, options);
  await cluster.client.patch(scope.path, {
    metadata: {
      annotations:
        action === "disable" ? annotations : { [ANNOTATIONS.disabled]: null, [ANNOTATIONS.disabledBare]: null },
    },
  });

  const jobs = await withProgress("Waiting for the operator", (say) =>
    poll(options.timeout, async () => {
      const jobs = await scope.jobs();
      const done = jobs.filter((job) => (action === "disable" ? job.status?.disabled : isReleased(scope, job)));
      say(`Waiting for the operator: ${done.length} of ${jobs.length} jobs ${action}d`);
      const isDone = done.length === jobs.length && (action === "enable" || (await areSuspended(cluster, scope, jobs)));
      return isDone ? jobs : undefined;
    }),
  );
  if (!jobs) {
    throw new Error(
      `The annotation is set, but after ${options.timeout} s it has not taken effect. See: cronward doctor`,
    );
  }
  print(`Scheduling is ${action}d for ${scope.description}.`);
  const stillDisabled = action === "enable" ? jobs.flatMap(({ status }) => status?.disabled ?? []) : [];
  for (const note of new Set(stillDisabled.map((pause) => describePause(pause))))
    tell(`Another level still applies. ${note}`);
}

async function scopeOf(cluster: Cluster, name: string | undefined, options: ToggleOptions): Promise<Scope> {
  const { namespace } = cluster;
  if (name !== undefined) {
    const path = scheduledJobPaths(namespace, (await cluster.scheduledJob(name)).metadata.name);
    return { level: "job", description: name, path, namespace, jobs: async () => [await cluster.scheduledJob(name)] };
  }
  if (options.namespace !== undefined) {
    const [description, path] = [`the namespace ${namespace}`, PATHS.namespaces(undefined, namespace)];
    return { level: "namespace", description, path, namespace, jobs: () => cluster.scheduledJobs(namespace) };
  }
  const settings = await findSettings(cluster, options);
  const path = PATHS.configMaps(settings.metadata.namespace, INSTALLATION);
  const jobs = async (): Promise<ScheduledJob[]> =>
    (await cluster.scheduledJobs(undefined)).filter(({ metadata }) => isWatched(settings, metadata.namespace));
  return { level: "cluster", description: "every job", path, jobs };
}

async function areSuspended({ client }: Cluster, { namespace }: Scope, jobs: ScheduledJob[]): Promise<boolean> {
  const owners = new Set(jobs.map(({ metadata }) => metadata.uid));
  const cronJobs = await client.list<CronJob>(PATHS.cronJobs(namespace), { labelSelector: MANAGED_SELECTOR });
  return cronJobs.every(
    ({ metadata, spec }) => spec.suspend || !metadata.ownerReferences?.some(({ uid }) => owners.has(uid)),
  );
}

/** The operator writes the status after the CronJob. */
function isReleased({ level }: Scope, { status }: ScheduledJob): boolean {
  return status?.disabled?.level !== level;
}
