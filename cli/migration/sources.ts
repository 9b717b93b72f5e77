// The CronJobs that `import` reads, with the ScheduledJobs that have their names already.
import { scheduledJobPaths } from "../../client/paths.js";
import { attempt, InputError } from "../../core/errors.js";
import type { CronJob, ObjectMeta } from "../../core/kubernetes.js";
import type { Namesake } from "../../core/migration/observe.js";
import { KIND } from "../../core/names.js";
import { isObserved } from "../../core/observing.js";
import { parseSpec } from "../../core/resource/parse.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import { keyOf, PATHS } from "../../kube/resources.js";
import { locating, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import { writtenObjectOf } from "../manifests/written.js";
import type { ClusterOptions, SelectorOptions } from "../options.js";

export interface Sources {
  /** In the order in which they were read. They may be of other kinds, or faulty. */
  documents: (Manifest | InputError)[];
  namesakeOf: (cronJob: ObjectMeta) => Namesake | undefined;
  /** Why there may be further namesakes, and what to do about it. */
  doubt?: string;
}

/** Files are read offline. Those of observed jobs may be among them. */
export async function fileSources(files: string[], { namespace }: ClusterOptions): Promise<Sources> {
  const documents: Sources["documents"] = [];
  const observers = new Map<string, Namesake>();
  const keyIn = ({ name = "", namespace: own }: ObjectMeta): string => keyOf({ name, namespace: own ?? namespace });
  const onInvalid = (error: InputError): void => void documents.push(error);
  const addObserver = (manifest: Manifest): void => {
    const { metadata, spec } = writtenObjectOf(manifest);
    observers.set(keyIn(metadata), { spec: parseSpec(spec) });
  };
  for (const file of files) {
    for (const manifest of readManifests(await readUserFile(file), displayName(file), onInvalid)) {
      const { kind, spec } = manifest.object;
      if (kind === KIND && isObserved({ spec: spec ?? {} })) {
        const error = attempt(() => locating(manifest, () => addObserver(manifest)));
        if (error instanceof InputError) onInvalid(error);
      } else documents.push(manifest);
    }
  }
  const doubt = "Files are read offline. Give its manifest with another -f, or import from the cluster.";
  return { documents, namesakeOf: (cronJob) => observers.get(keyIn(cronJob)), doubt };
}

export async function liveSources(names: string[], options: ClusterOptions & SelectorOptions): Promise<Sources> {
  const { Cluster } = await import("../cluster/cluster.js");
  const { blameSelector } = await import("../cluster/selection.js");
  const cluster = new Cluster(options);
  const { client } = cluster;
  const { selector } = options;
  const namespace = names.length === 0 ? cluster.namespaceOrAll : cluster.namespace;
  const cronJobs = await (names.length > 0
    ? Promise.all(names.map((name) => client.get<CronJob>(PATHS.cronJobs(namespace, name))))
    : client.list<CronJob>(PATHS.cronJobs(namespace), { labelSelector: selector }).catch((error: unknown) => {
        throw blameSelector(error, { selector });
      }));
  if (cronJobs.length === 0 && selector)
    throw new InputError(`No CronJob${namespace ? ` in the namespace ${namespace}` : ""} matches "${selector}".`);

  const namesakes = new Map<string, Namesake>();
  const sources: Sources = {
    documents: cronJobs.map((cronJob) => ({
      object: { ...cronJob, apiVersion: "batch/v1", kind: "CronJob" },
      locate: () => `cronjob ${keyOf(cronJob.metadata)}`,
    })),
    namesakeOf: ({ name = "", namespace }) => namesakes.get(keyOf({ name, namespace })),
  };
  try {
    const jobs = await (names.length > 0
      ? Promise.all(names.map((name) => client.find<ScheduledJob>(scheduledJobPaths(namespace, name))))
      : cluster.scheduledJobs(namespace));
    for (const job of jobs) if (job) namesakes.set(keyOf(job.metadata), job);
  } catch (error) {
    if (hasCode(error, 403)) return { ...sources, doubt: `You may not read ${KIND}s. Ask for that right.` };
    // Without the CRD there are none.
    if (!hasCode(error, 404)) throw error;
  }
  return sources;
}
