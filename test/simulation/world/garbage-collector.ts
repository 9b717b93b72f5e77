import type { Resource } from "../journal.js";
import type { Cluster } from "./cluster.js";
import { ownerOf } from "./objects.js";

const ACTOR = "garbage-collector";
const SWEEP_MS = 30;

const OWNERS: Record<string, Resource> = { ScheduledJob: "scheduledjobs", CronJob: "cronjobs", Job: "jobs" };
const DEPENDENTS: Resource[] = ["cronjobs", "jobs", "pods", "leases"];

/** Deletes, in the background, whatever has lost its owner or was made for one that had gone. */
export function collectGarbage(cluster: Cluster): void {
  const { api } = cluster;
  const isOrphan = (object): boolean => {
    const owner = ownerOf(object);
    return owner !== undefined && api.find(OWNERS[owner.kind], owner.name)?.metadata.uid !== owner.uid;
  };
  const sweep = (): void => {
    for (const resource of DEPENDENTS) {
      for (const { metadata } of api.list(resource).filter(isOrphan)) api.delete(ACTOR, resource, metadata.name);
    }
  };
  for (const resource of ["scheduledjobs" as const, ...DEPENDENTS]) {
    api.watch(resource, ({ object, isGone }) => {
      if (isGone ? resource.endsWith("jobs") : isOrphan(object)) cluster.soon(ACTOR, SWEEP_MS, sweep);
    });
  }
}
