import { SECOND } from "../time.js";
import type { Cluster } from "./cluster.js";
import { isFinished } from "./objects.js";

const ACTOR = "ttl-controller";
const REQUEST_MS = 10;

/** Deletes each Job `ttlSecondsAfterFinished` after its end. */
export function expireJobs(cluster: Cluster): void {
  const { api, clock } = cluster;
  api.watch("jobs", ({ object: job, previous }) => {
    const { metadata, spec } = job;
    if (spec.ttlSecondsAfterFinished === undefined || !isFinished(job) || isFinished(previous)) return;
    const remove = (): void => {
      if (api.find("jobs", metadata.name)?.metadata.uid === metadata.uid) api.delete(ACTOR, "jobs", metadata.name);
    };
    clock.after(spec.ttlSecondsAfterFinished * SECOND, () => cluster.soon(ACTOR, REQUEST_MS, remove));
  });
}
