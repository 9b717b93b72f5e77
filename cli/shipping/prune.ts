import { isFinished } from "../../core/cronjob/jobs.js";
import type { CronJob, Job, PodTemplate } from "../../core/kubernetes.js";
import { LABELS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { PATHS, type KubeObject } from "../../kube/resources.js";
import type { Cluster } from "../cluster/cluster.js";
import { originNameOn } from "./origin.js";
import type { Release } from "./release.js";

export type StoredBundle = KubeObject & { binaryData?: Record<string, string> };

/**
 * The file's bundles that no ScheduledJob, CronJob or unfinished Job uses.
 * @param replaced Jobs that are about to be changed or gone, so that neither they nor their CronJobs count.
 */
export async function unusedBundles(
  cluster: Cluster,
  { project, origin, bundle }: Release,
  replaced: ScheduledJob[],
): Promise<KubeObject[]> {
  const { client, namespace } = cluster;
  // A bundle's name is copied from a ScheduledJob to its CronJob and on to a Job. Listed in that order, no use is missed.
  const scheduledJobs = await cluster.scheduledJobs(namespace);
  const cronJobs = await client.list<CronJob>(PATHS.cronJobs(namespace));
  const jobs = await client.list<Job>(PATHS.jobs(namespace));
  const replacedUids = new Set(replaced.map(({ metadata }) => metadata.uid));
  const stays = ({ metadata: { uid, ownerReferences = [] } }: ScheduledJob | CronJob): boolean =>
    !replacedUids.has(uid) && !ownerReferences.some((owner) => replacedUids.has(owner.uid));
  const used = new Set([
    bundle?.metadata.name,
    ...scheduledJobs.filter(stays).map(({ spec }) => spec.bundle),
    ...cronJobs.filter(stays).flatMap(({ spec }) => configMapsOf(spec.jobTemplate.spec?.template)),
    ...jobs.filter((job) => !isFinished(job)).flatMap(({ spec }) => configMapsOf(spec.template)),
  ]);
  // Another file's bundle may be unused only because its apply is under way. That of a file which is gone is not.
  const filesInUse = new Set(scheduledJobs.filter(stays).map(originNameOn));
  const isOfOtherFile = (name: string | undefined): boolean =>
    name !== undefined && name !== origin.name && (filesInUse.has(name) || origin.isBeside(name));
  const labelSelector = `${LABELS.project}=${project}`;
  return (await client.list<StoredBundle>(PATHS.configMaps(namespace), { labelSelector })).filter(
    (stored) =>
      stored.binaryData?.[BUNDLE_KEY] && !used.has(stored.metadata.name) && !isOfOtherFile(originNameOn(stored)),
  );
}

function configMapsOf(pod: PodTemplate | undefined): (string | undefined)[] {
  return pod?.spec?.volumes?.map(({ configMap }) => configMap?.name) ?? [];
}
