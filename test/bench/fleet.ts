// Many ScheduledJobs in one namespace, and the bare client that the operator is compared with.
import { renderCronJob } from "../../core/cronjob/render.js";
import { api, paths, until } from "../support/api.js";
import { closeTenant, NOT_DUE, openTenant } from "../support/tenant.js";

/** Works through the items over 16 kept-alive connections. */
export async function sixteenAtATime<T>(items: T[], work: (item: T) => Promise<unknown>) {
  const remaining = items.values();
  const worker = async () => {
    for (const item of remaining) await work(item);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

export async function createFleet(size: number, spec = {}) {
  const tenant = await openTenant();
  const names = Array.from({ length: size }, (_, index) => `job-${index}`);
  await sixteenAtATime(names, (name) => tenant.post(name, { schedule: NOT_DUE, command: ["true"], ...spec }));
  return tenant;
}

/** Waits until the namespace is gone, so that its removal does not slow the next measurement. */
export async function removeFleet(tenant) {
  await closeTenant(tenant);
  await api.call("DELETE", paths.cronJobs(tenant.namespace));
  await until("the namespace to go", async () => !(await api.find(paths.namespaces(undefined, tenant.namespace))), 900);
}

/** The writes that make each job Ready, with no watch, cache or decision. */
export async function makeReadyBare({ namespace }, status: object) {
  await sixteenAtATime(await api.list(paths.scheduledJobs(namespace)), async (job) => {
    const {
      apiVersion,
      kind,
      metadata: { name, uid, resourceVersion },
    } = job;
    const cronJob = renderCronJob(job, { image: process.env.RUNNER_IMAGE });
    cronJob.metadata.ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
    await api.create(paths.cronJobs(namespace), cronJob, { fieldValidation: "Strict" });
    const body = { apiVersion, kind, metadata: { name, resourceVersion }, status };
    await api.replace(paths.scheduledJobs(namespace, name, "status"), body);
  });
}
