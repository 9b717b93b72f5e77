import { Activity } from "../../core/audit/activity.js";
import { hasStatus } from "../../core/audit/objects.js";
import { counted } from "../../core/counted.js";
import { attempt, InputError } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import { locating, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import type { Inventory } from "./inventory.js";

/**
 * A dump may hold Jobs, pods and events too, in any order and in any of the files.
 * @param namespace For the objects that name none.
 */
export async function readFiles(
  files: string[],
  namespace: string | undefined,
  inventory: Inventory,
): Promise<Activity> {
  const fail = ({ message }: InputError): void => void inventory.errors.push(message);
  const manifests: Manifest[] = [];
  for (const file of new Set(files)) {
    try {
      for (const manifest of readManifests(await readUserFile(file), displayName(file), fail)) manifests.push(manifest);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      fail(error);
    }
  }
  for (const { object } of manifests) if (isObject(object.metadata)) object.metadata.namespace ??= namespace;
  const readAll = (kind: string, group: RegExp, read: (manifest: Manifest) => void): number => {
    const ofKind = manifests.filter(({ object }) => object.kind === kind && group.test(groupOf(object)));
    for (const manifest of ofKind) {
      const result = attempt(() => locating(manifest, () => read(manifest)));
      if (result instanceof InputError) fail(result);
    }
    return ofKind.length;
  };

  readAll("CronJob", /^(batch)?$/i, ({ object, locate }) => inventory.add(object, locate()));
  const activity = new Activity(inventory.cronJobs);
  const jobs = readAll("Job", /^batch$/, ({ object }) => activity.addJob(object));
  const pods = readAll("Pod", /^$/, ({ object }) => activity.addPod(object));
  readAll("Event", /^$/, ({ object }) => activity.addEvent(object));

  const { cronJobs, managed, errors, limits } = inventory;
  if (cronJobs.length + managed + errors.length === 0)
    errors.push(`There is no CronJob in ${files.map(displayName).join(", ")}.`);
  const written = cronJobs.filter((cronJob) => !hasStatus(cronJob)).length;
  if (written > 0) {
    limits.push(
      `${counted(written, "CronJob has", "CronJobs have")} no status, so stuck Jobs and the last success are not checked. Audit the cluster for those.`,
    );
  }
  if (written < cronJobs.length && (jobs === 0 || (pods === 0 && activity.hasUnfinishedJobs)))
    limits.push("To find stuck Jobs, dump them too: kubectl get cronjobs,jobs,pods,events -o yaml");
  return activity;
}

/** Others have a kind called CronJob or Job too. */
function groupOf({ apiVersion }: Manifest["object"]): string {
  return /^(.*)\//.exec(typeof apiVersion === "string" ? apiVersion : "")?.[1] ?? "";
}
