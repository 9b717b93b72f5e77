import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { cronJobName } from "../../core/names.js";
import { ignoring } from "../../kube/api-error.js";
import { api, at, comingTick, paths, until } from "./api.js";

/** Far from any test's run: the 29th of February. */
export const NOT_DUE = "0 0 29 2 *";

export const shell = (script: string) => ({ command: ["sh", "-c", script] });

/** A plain image, which starts much faster than the runner's. */
export const busybox = (script: string) => ({
  image: process.env.BUSYBOX_IMAGE,
  ...shell(script),
  podTemplate: { spec: { terminationGracePeriodSeconds: 2 } },
});

/** The tick for which the CronJob controller made each of these Jobs. */
export const ticksOf = (jobs) => jobs.map(({ metadata }) => Number(metadata.name.split("-").at(-1)) * 60_000);

export const condition = (job, type = "Ready") => job?.status?.conditions?.find((entry) => entry.type === type);

/** A user with a namespace of their own. */
export class Tenant {
  readonly namespace = `test-${randomBytes(4).toString("hex")}`;

  address = (name: string) => `${name}@${this.namespace}.example`;

  post = (name: string, spec: object, metadata = {}) =>
    api.create(paths.scheduledJobs(this.namespace), {
      apiVersion: "cronward.dev/v1",
      kind: "ScheduledJob",
      metadata: { name, ...metadata },
      spec,
    });

  /** Creates a ScheduledJob, and resolves once the operator has seen it. */
  async create(name: string, spec: object, metadata = {}) {
    await this.post(name, spec, metadata);
    return this.observed(name);
  }

  async edit(name: string, spec: object) {
    await api.patch(paths.scheduledJobs(this.namespace, name), { spec });
    return this.observed(name);
  }

  /** Moves these jobs to a coming tick, and resolves to it. */
  async makeDue(...names: string[]) {
    const tick = comingTick();
    await Promise.all(names.map((name) => this.edit(name, { schedule: at(tick) })));
    return tick;
  }

  annotate = (name: string, annotations: object) =>
    api.patch(paths.scheduledJobs(this.namespace, name), { metadata: { annotations } });

  trigger = (name: string, value = randomBytes(4).toString("hex")) =>
    this.annotate(name, { "cronward.dev/trigger": value });

  patchNamespace = (metadata: object) => api.patch(paths.namespaces(undefined, this.namespace), { metadata });

  get = (name: string) => api.find(paths.scheduledJobs(this.namespace, name));
  cronJob = (name: string) => api.find(paths.cronJobs(this.namespace, cronJobName(name)));
  jobs = (name: string) => api.list(paths.jobs(this.namespace), childrenOf(name));
  pods = (name: string) => api.list(paths.pods(this.namespace), childrenOf(name));
  events = (name: string) => api.list(paths.events(this.namespace), { fieldSelector: `involvedObject.name=${name}` });

  /** Events wait for the operator's other writes, so they may come well after the status. */
  event = (name: string, reason: string) =>
    until(`${name}'s event ${reason}`, async () => (await this.events(name)).find((event) => event.reason === reason));

  /** Makes the quota "tight", and resolves once Kubernetes has counted what is used. */
  async setQuota(hard: Record<string, string>) {
    await api.create(paths.resourceQuotas(this.namespace), { metadata: { name: "tight" }, spec: { hard } });
    await until("the quota", async () => (await api.get(paths.resourceQuotas(this.namespace, "tight"))).status.used);
  }

  async remove(kind: keyof typeof paths, name: string, propagationPolicy = "Background") {
    const path = paths[kind](this.namespace, name);
    await api.delete(path, (await api.get(path)).metadata.uid, { propagationPolicy });
  }

  /** Resolves to the ScheduledJob once it passes the check. A failure shows its last status. */
  async when(name: string, check: (job) => unknown, seconds?: number) {
    let job;
    await until(`${name}: ${check}`, async () => check((job = await this.get(name))), seconds).catch((error) => {
      throw new Error(`${error.message}\n${JSON.stringify(job?.status, null, 1)}`);
    });
    return job;
  }

  observed = (name: string) => this.when(name, (job) => job.status?.observedGeneration === job.metadata.generation);

  /** The job's verdicts, oldest first, once there are this many. */
  async runs(name: string, count = 1) {
    return (await this.when(name, (job) => job.status?.runs?.length >= count)).status.runs.reverse();
  }

  /** Resolves to the job once it owes the archive nothing. */
  archived = (name: string) => this.when(name, ({ status }) => status.archive && !status.archive.owed);

  /** The schedule and status of each job, to explain a failure. */
  async describeJobs() {
    const jobs = await api.list(paths.scheduledJobs(this.namespace));
    return jobs.map(({ metadata: { name, creationTimestamp, annotations = {} }, spec: { schedule }, status }) => ({
      name: "ScheduledJob",
      message: `${name}, created at ${creationTimestamp} with "${schedule}" and the annotations [${Object.keys(annotations)}]: ${JSON.stringify(status)}`,
    }));
  }

  /** Gives a Job that should not come the time to. */
  async staysAt(name: string, jobs: number) {
    await sleep(6000);
    assert.equal((await this.jobs(name)).length, jobs, `the Jobs of ${name}`);
  }

  suspended = (name: string, suspend: boolean) =>
    until(`${name} to have suspend: ${suspend}`, async () => (await this.cronJob(name))?.spec.suspend === suspend, 60);

  /** When the kubelet saw each pod's first container start and end, oldest first. */
  async spans(name: string) {
    return (await this.pods(name))
      .map((pod) => pod.status.containerStatuses?.[0].state)
      .map((state) => state?.terminated ?? state?.running)
      .filter(Boolean)
      .map(({ startedAt, finishedAt }) => ({ start: Date.parse(startedAt), end: Date.parse(finishedAt) || Infinity }))
      .sort((a, b) => a.start - b.start);
  }
}

export function expectNoOverlap(spans: { start: number; end: number }[]) {
  const sorted = spans.toSorted((a, b) => a.start - b.start || a.end - b.end);
  assert.ok(
    sorted.slice(1).every(({ start }, index) => start >= sorted[index].end),
    JSON.stringify(sorted),
  );
}

/** The most containers that ran at any one moment. */
export function mostAtOnce(spans: { start: number; end: number }[]) {
  return Math.max(...spans.map(({ start }) => spans.filter((span) => span.start <= start && start < span.end).length));
}

const childrenOf = (name: string) => ({ labelSelector: `cronward.dev/scheduled-job=${cronJobName(name)}` });

export async function openTenant() {
  const tenant = new Tenant();
  await api.create(paths.namespaces(), { metadata: { name: tenant.namespace } });
  await until("the service account", () => api.find(`/api/v1/namespaces/${tenant.namespace}/serviceaccounts/default`));
  return tenant;
}

export async function closeTenant({ namespace }: Tenant) {
  // The namespace controller takes its time, and the jobs should not tick meanwhile.
  await api.call("DELETE", paths.scheduledJobs(namespace)).catch(ignoring(404));
  await api.call("DELETE", paths.namespaces(undefined, namespace)).catch(ignoring(404, 409));
}
