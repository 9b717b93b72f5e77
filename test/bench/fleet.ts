// Many ScheduledJobs in one namespace, and the bare client that the operator is compared with.
import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { RUNNER_RESOURCES } from "../../core/cronjob/pod.js";
import { renderCronJob } from "../../core/cronjob/render.js";
import { api, paths, until } from "../support/api.js";
import { leader, logOf, scaleOperator } from "../support/operator.js";
import { openTenant } from "../support/tenant.js";

/** Works through the items over 16 kept-alive connections. */
export async function sixteenAtATime<T>(items: T[], work: (item: T) => Promise<unknown>) {
  const remaining = items.values();
  const worker = async () => {
    for (const item of remaining) await work(item);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

export const namesOf = (size: number) => Array.from({ length: size }, (_, index) => `job-${index}`);

/** Daily, at hundreds of different times, none of them in the next hours. */
function notDueSoon() {
  const hour = (new Date().getUTCHours() + 6) % 24;
  return `H H(${hour}-${(hour + 11) % 24}) * * *`;
}

export async function createFleet(size: number, spec = {}) {
  const tenant = await openTenant();
  await sixteenAtATime(namesOf(size), (name) =>
    tenant.post(name, { schedule: notDueSoon(), command: ["true"], ...spec }),
  );
  return tenant;
}

/** Leaves nothing for the garbage collector, whose slow work would spoil the next measurement. */
export async function removeFleet({ namespace }) {
  for (const kind of ["jobs", "cronJobs", "scheduledJobs", "events"]) {
    await sixteenAtATime(await api.list(paths[kind](namespace)), ({ metadata: { name, uid } }) =>
      api.delete(paths[kind](namespace, name), uid),
    );
  }
  await api.call("DELETE", paths.namespaces(undefined, namespace));
  await until("the namespace to go", async () => !(await api.find(paths.namespaces(undefined, namespace))), 900);
}

/** With their pods, and while the operator is stopped. */
export async function removeFleets(fleets: { namespace: string }[]) {
  await scaleOperator(0);
  for (const fleet of fleets) {
    await api.call("DELETE", paths.pods(fleet.namespace), { silenceMs: 0 });
    await removeFleet(fleet);
  }
  await scaleOperator(1);
}

/** At a benchmark's end. Removing thousands of pods takes minutes, which a cluster that is about to go can be spared. */
export async function leaveFleets(fleets: { namespace: string }[]) {
  if (!process.env.CLUSTER_GOES_NEXT) await removeFleets(fleets);
}

/** Resolves once the new process has filled its caches. */
export async function restartOperator() {
  await scaleOperator(0);
  await scaleOperator(1);
  await until("the watches", async () => (await logOf(await leader())).some(({ msg }) => msg === "Watching"));
}

/** The writes that make each job Ready, with no watch, cache or decision. */
export async function makeReadyBare({ namespace }, status: object) {
  await sixteenAtATime(await api.list(paths.scheduledJobs(namespace)), async (job) => {
    const {
      apiVersion,
      kind,
      metadata: { name, uid, resourceVersion },
    } = job;
    const cronJob = renderCronJob(job, { runner: { image: process.env.RUNNER_IMAGE, resources: RUNNER_RESOURCES } });
    cronJob.metadata.ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
    await api.create(paths.cronJobs(namespace), cronJob, { fieldValidation: "Strict" });
    await api.jsonPatch(paths.scheduledJobs(namespace, name, "status"), [
      { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion },
      { op: "add", path: "/status", value: status },
    ]);
  });
}

export function suspendBare({ namespace }, size: number, suspend: boolean) {
  return sixteenAtATime(namesOf(size), (name) => api.patch(paths.cronJobs(namespace, name), { spec: { suspend } }));
}

/** Resolves once the operator has written nothing for a while. It looks only at a file's size, to cost no CPU. */
export async function operatorAtRest() {
  // The leader's Lease is renewed every two seconds.
  for (let size = 0; ;) {
    await sleep(2500);
    const { size: now } = await stat(process.env.AUDIT_LOG);
    if (now - size < 4000) return;
    size = now;
  }
}
