import { isFinished } from "../../core/cronjob/jobs.js";
import type { CronJob, Job, PodTemplate } from "../../core/kubernetes.js";
import { LABELS } from "../../core/names.js";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { PATHS, type KubeObject } from "../../kube/resources.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Release } from "./release.js";

/** The project's bundles that no ScheduledJob, CronJob or unfinished Job uses. */
export async function unusedBundles(cluster: Cluster, { project, bundle }: Release): Promise<KubeObject[]> {
  const { client, namespace } = cluster;
  // In the order in which a bundle's name travels, so that one on its way is seen somewhere.
  const scheduledJobs = await cluster.scheduledJobs(namespace);
  const cronJobs = await client.list<CronJob>(PATHS.cronJobs(namespace));
  const jobs = await client.list<Job>(PATHS.jobs(namespace));
  const used = new Set([
    bundle?.metadata.name,
    ...scheduledJobs.map(({ spec }) => spec.bundle),
    ...cronJobs.flatMap(({ spec }) => configMapsOf(spec.jobTemplate.spec?.template)),
    ...jobs.filter((job) => !isFinished(job)).flatMap(({ spec }) => configMapsOf(spec.template)),
  ]);
  const labelled = await client.list<KubeObject & { binaryData?: Record<string, string> }>(
    PATHS.configMaps(namespace),
    {
      labelSelector: `${LABELS.project}=${project}`,
    },
  );
  return labelled.filter(({ metadata, binaryData }) => binaryData?.[BUNDLE_KEY] && !used.has(metadata.name));
}

function configMapsOf(pod: PodTemplate | undefined): (string | undefined)[] {
  return pod?.spec?.volumes?.map(({ configMap }) => configMap?.name) ?? [];
}
