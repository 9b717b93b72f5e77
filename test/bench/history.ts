// Gives jobs a past without running containers, by copying what one real success and one real failure left behind.
import { ANNOTATIONS } from "../../core/names.js";
import { DEFAULT_KEEP } from "../../core/policy/keep.js";
import { DAY, floorTo, formatTime, MINUTE, SECOND } from "../../core/time.js";
import { api, paths } from "../support/api.js";
import { closeTenant, openTenant, shell } from "../support/tenant.js";
import { sixteenAtATime } from "./fleet.js";

/** Runs a job of this spec to each end, and resolves to the verdict, Job and pod of each. */
export async function runModels(spec: object) {
  const tenant = await openTenant();
  const run = async (name: string, script: string) => {
    await tenant.create(name, { ...spec, schedule: "manual", ...shell(script) });
    await tenant.trigger(name);
    const [verdict] = await tenant.runs(name);
    return { verdict, job: (await tenant.jobs(name))[0], pod: (await tenant.pods(name))[0] };
  };
  const [success, failure] = await Promise.all([run("success", "exit 0"), run("failure", "exit 3")]);
  await closeTenant(tenant);
  return { success, failure };
}

/** A copy in which every time is later by this much. */
function shifted<T>(object: T, ms: number): T {
  const times = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
  return JSON.parse(JSON.stringify(object).replace(times, (time) => formatTime(Date.parse(time) + ms)));
}

const jobNameAt = (name: string, tick: number) => `${name}-${tick / MINUTE}`;

function controlledBy(apiVersion: string, kind: string, { metadata: { name, uid } }) {
  return [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
}

/** Makes a Job and its pod. No controller and no scheduler takes them for its own. */
export async function createInertJob(namespace: string, metadata: object, spec: object) {
  const job = await api.create(paths.jobs(namespace), {
    metadata,
    spec: { ...spec, suspend: false, managedBy: "cronward.dev/benchmark" },
  });
  const { template } = job.spec;
  const pod = await api.create(paths.pods(namespace), {
    metadata: {
      ...template.metadata,
      generateName: `${job.metadata.name}-`,
      ownerReferences: controlledBy("batch/v1", "Job", job),
    },
    spec: { ...template.spec, schedulerName: "none" },
  });
  return { job, pod };
}

/** Makes the Job and the pod of a run that has ended. */
export async function keepRun(cronJob, { model, tick, shift }) {
  const { name, namespace } = cronJob.metadata;
  const { metadata: { labels, annotations } = {}, spec } = cronJob.spec.jobTemplate;
  const metadata = {
    name: jobNameAt(name, tick),
    labels,
    annotations: { ...annotations, [ANNOTATIONS.gate]: undefined, [ANNOTATIONS.scheduledTimestamp]: formatTime(tick) },
    ownerReferences: controlledBy("batch/v1", "CronJob", cronJob),
  };
  const { job, pod } = await createInertJob(namespace, metadata, spec);
  // Only a resumed Job has this condition.
  const conditions = model.job.status.conditions.filter(({ type }) => type !== "Suspended");
  const status = shifted({ ...model.job.status, conditions }, shift);
  await api.patch(paths.jobs(namespace, metadata.name, "status"), { status });
  await api.patch(paths.pods(namespace, pod.metadata.name, "status"), { status: shifted(model.pod.status, shift) });
  return job.metadata.uid;
}

/**
 * Gives each named job a full list of daily verdicts. `kept` names the models of its newest runs, which keep their Job
 * and pod. The operator must be stopped, or it would judge those Jobs itself.
 */
export function addHistory({ namespace }, names: string[], models, kept: ("success" | "failure")[]) {
  return sixteenAtATime(names, async (name) => {
    const { status } = await api.get(paths.scheduledJobs(namespace, name));
    const cronJob = await api.get(paths.cronJobs(namespace, name));
    // Each job has its own time of day, and each run its own delay, so that few times are alike.
    const latest = floorTo(MINUTE, Date.now() - Math.random() * DAY) - MINUTE;
    const past = Array.from({ length: DEFAULT_KEEP.verdicts }, (_, age) => {
      const [model, tick] = [models[kept[age] ?? "success"], latest - age * DAY];
      const shift = tick - Date.parse(model.verdict.scheduledTime) + Math.floor(Math.random() * 30) * SECOND;
      const identity = { scheduledTime: formatTime(tick), trigger: "Schedule", jobName: jobNameAt(name, tick) };
      return { model, tick, shift, verdict: { ...shifted(model.verdict, shift), ...identity } };
    });
    const recorded = [];
    for (const run of past.slice(0, kept.length)) recorded.push(await keepRun(cronJob, run));
    const runs = past.map(({ verdict }) => verdict);
    await api.patch(paths.scheduledJobs(namespace, name, "status"), {
      status: {
        runs,
        lastSuccessTime: runs.find(({ verdict }) => verdict === "Succeeded").endTime,
        lastFailure: runs.find(({ verdict }) => verdict === "Failed"),
        ledger: { ...status.ledger, recorded },
      },
    });
  });
}
