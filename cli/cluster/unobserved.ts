// The CronJobs that cronward neither manages nor observes, and the command that mends that.
import { counted } from "../../core/counted.js";
import type { CronJob } from "../../core/kubernetes.js";
import { isManagedCronJob } from "../../core/cronjob/managed.js";
import { LABELS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { keyOf, PATHS } from "../../kube/resources.js";
import { observeAndApplyCommand } from "../observe-command.js";
import type { ClusterOptions } from "../options.js";
import type { Cluster } from "./cluster.js";
import type { Selection } from "./selection.js";

/** @param allJobs Lists the jobs without the selector, since one need not have its CronJob's labels. */
export async function unobservedCronJobs(
  { client }: Cluster,
  { namespace, selector }: Selection,
  allJobs: () => Promise<ScheduledJob[]>,
): Promise<CronJob[]> {
  const labelSelector = [`!${LABELS.scheduledJob}`, selector].filter(Boolean).join();
  const listed = await client.list<CronJob>(PATHS.cronJobs(namespace), { labelSelector });
  const plain = listed.filter((cronJob) => !isManagedCronJob(cronJob));
  if (plain.length === 0) return [];
  const taken = new Set((await allJobs()).map(({ metadata }) => keyOf(metadata)));
  return plain.filter(({ metadata }) => !taken.has(keyOf(metadata)));
}

/** For `list`, which does without it for a user who may not list CronJobs, and itself refuses a bad selector. */
export async function remarkOnUnobserved(
  cluster: Cluster,
  selection: Selection,
  options: ClusterOptions,
  allJobs = (): Promise<ScheduledJob[]> => cluster.scheduledJobs(selection.namespace),
): Promise<string | undefined> {
  const { length } = (await unobservedCronJobs(cluster, selection, allJobs).catch(ignoring(400, 403))) ?? [];
  if (length === 0) return undefined;
  return `${describeUnobserved(length, selection)} To get verdicts and alerts: ${observingCommand(selection, options)}`;
}

export function describeUnobserved(count: number, { namespace, selector }: Selection): string {
  const where = namespace ? `the namespace ${namespace}` : "the cluster";
  return `Nobody watches ${counted(count, "CronJob")}${selector ? " with these labels" : ""} in ${where}.`;
}

export function observingCommand({ namespace, selector }: Selection, options: ClusterOptions): string {
  return observeAndApplyCommand({ ...options, namespace, allNamespaces: !namespace, selector });
}
