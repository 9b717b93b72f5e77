// CronJobs as users have them before cronward, and the ScheduledJobs that observe them.
import { api, paths } from "./api.js";
import { NOT_DUE, shell, type Tenant } from "./tenant.js";

/** With this a pod stays Pending, and costs the node nothing. */
export const UNSCHEDULABLE = { nodeSelector: { disk: "none" } };

export const isUnschedulable = (run) => /Unschedulable/.test(run?.waiting?.message);

/** `job` and `pod` go into the specs of its templates, and the rest into its own. */
export function plainCronJob(name: string, { script = "true", job = {}, pod = {}, ...spec } = {}) {
  const containers = [{ name: "app", image: process.env.BUSYBOX_IMAGE, ...shell(script) }];
  const template = { spec: { restartPolicy: "Never", terminationGracePeriodSeconds: 2, containers, ...pod } };
  return {
    metadata: { name },
    spec: { schedule: NOT_DUE, jobTemplate: { spec: { backoffLimit: 0, ...job, template } }, ...spec },
  };
}

export const createCronJob = ({ namespace }: Tenant, name: string, options = {}) =>
  api.create(paths.cronJobs(namespace), plainCronJob(name, options));

export const editCronJob = ({ namespace }: Tenant, name: string, spec: object) =>
  api.patch(paths.cronJobs(namespace, name), { spec });

/** Resolves to the CronJob, once the operator has seen the ScheduledJob that observes it. */
export async function createObserved(tenant: Tenant, name: string, options = {}, spec = {}) {
  const cronJob = await createCronJob(tenant, name, options);
  await tenant.create(name, { observe: true, ...spec });
  return cronJob;
}

/** What `kubectl create job --from` does, without the start of a program. */
export function runByHand({ metadata: { name, namespace, uid }, spec }, jobName: string) {
  return api.create(paths.jobs(namespace), {
    metadata: {
      name: jobName,
      annotations: { "cronjob.kubernetes.io/instantiate": "manual" },
      ownerReferences: [{ apiVersion: "batch/v1", kind: "CronJob", name, uid, controller: true }],
    },
    spec: spec.jobTemplate.spec,
  });
}

/** They have none of our labels. */
export async function jobsOwnedBy({ metadata: { namespace, uid } }) {
  return (await api.list(paths.jobs(namespace))).filter(({ metadata }) => metadata.ownerReferences?.[0].uid === uid);
}
