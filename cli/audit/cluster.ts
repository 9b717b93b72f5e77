import { Activity } from "../../core/audit/activity.js";
import { attempt, InputError } from "../../core/errors.js";
import { LABELS } from "../../core/names.js";
import { hasCode } from "../../kube/api-error.js";
import type { Client, Query } from "../../kube/client.js";
import { keyOf, PATHS, type KubeObject } from "../../kube/resources.js";
import { blameSelector, type Selection } from "../cluster/selection.js";
import type { Inventory } from "./inventory.js";

const UNSTOPPED_PODS_OF_JOBS = {
  labelSelector: LABELS.jobName,
  fieldSelector: "status.phase!=Succeeded,status.phase!=Failed",
};

/** Only GETs. Lists are read a page at a time, and what belongs to no audited CronJob is dropped. */
export async function readCluster(
  client: Pick<Client, "pages" | "find">,
  { names, ...selection }: Selection & { names: string[] },
  inventory: Inventory,
): Promise<Activity> {
  const { namespace, selector } = selection;
  const take = (kind: string, object: KubeObject, read: (object: KubeObject) => void): void => {
    const result = attempt(() => read(object));
    if (result instanceof InputError) inventory.errors.push(`${kind} ${keyOf(object.metadata)}: ${result.message}`);
  };
  const readAll = async (
    kind: string,
    path: string,
    query: Query,
    read: (object: KubeObject) => void,
  ): Promise<void> => {
    for await (const { items } of client.pages<KubeObject>(path, query))
      for (const item of items) take(kind, item, read);
  };
  const goOnWithout = (consequence: string) => (error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    inventory.limits.push(`${consequence}: ${error.message}`);
  };

  // The items of a list name no version.
  const addCronJob = (object: KubeObject): void => inventory.add({ ...object, apiVersion: "batch/v1" });
  for (const name of new Set(names)) {
    const found = await client.find<KubeObject>(PATHS.cronJobs(namespace, name));
    if (found) take("cronjob", found, addCronJob);
    else inventory.errors.push(`There is no CronJob "${name}" in the namespace ${namespace}. Choose another with -n.`);
  }
  if (names.length === 0) {
    await readAll("cronjob", PATHS.cronJobs(namespace), { labelSelector: selector }, addCronJob).catch((error) => {
      throw blameSelector(error, selection);
    });
  }

  const activity = new Activity(inventory.cronJobs);
  if (inventory.cronJobs.length === 0) return activity;
  await readAll("job", PATHS.jobs(namespace), {}, (job) => activity.addJob(job)).catch(
    goOnWithout("Stuck Jobs are not checked"),
  );
  if (activity.hasUnfinishedJobs) {
    await readAll("pod", PATHS.pods(namespace), UNSTOPPED_PODS_OF_JOBS, (pod) => activity.addPod(pod)).catch(
      goOnWithout("Pods that do not start are not checked"),
    );
  }
  await readAll("event", PATHS.events(namespace), { fieldSelector: "type=Warning" }, (event) =>
    activity.addEvent(event),
  ).catch(goOnWithout("Causes that only events tell are left out"));
  return activity;
}
