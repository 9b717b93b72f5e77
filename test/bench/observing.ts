// Memory with observed CronJobs: against as many managed ones, and beside Jobs and pods that nobody observes.
import { DAY, floorTo, MINUTE } from "../../core/time.js";
import { api, paths } from "../support/api.js";
import { scaleOperator, upgradeChart } from "../support/operator.js";
import { createCronJob, plainCronJob } from "../support/plain-cronjobs.js";
import { condition, openTenant, type Tenant } from "../support/tenant.js";
import { createFleet, leaveFleets, namesOf, operatorAtRest, removeFleets, sixteenAtATime } from "./fleet.js";
import { addHistory, createInertJob, keepRun, runModels } from "./history.js";
import { memoryAfterRestart, memoryAtRest } from "./memory.js";
import { report } from "./report.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const NAMESPACES = Number(process.env.NAMESPACES ?? 10);
const PER_NAMESPACE = 100;
/** What Kubernetes keeps by default. */
const KEPT = ["success", "success", "success", "failure"] as const;
/** In each namespace, 500 Jobs of CronJobs that nobody observes and 500 of no CronJob, each with its pod. */
const [UNOBSERVED_CRONJOBS, LONE_JOBS] = [125, 500];

const names = namesOf(PER_NAMESPACE);
const env = Array.from({ length: 8 }, (_, index) => ({
  name: `SERVICE_${index}_ENDPOINT`,
  value: `https://service-${index}.internal.example.com/api/v1`,
}));
const container = { name: "job", image: process.env.BUSYBOX_IMAGE, command: ["true"], env };
const managedSpec = { image: container.image, podTemplate: { spec: { containers: [{ name: "job", env }] } } };

/** Daily, and not in the next hours. */
function plainOptions() {
  const [minute, hours] = [60, 12].map((limit) => Math.floor(Math.random() * limit));
  return {
    schedule: `${minute} ${(new Date().getUTCHours() + 6 + hours) % 24} * * *`,
    pod: { containers: [container] },
  };
}

async function createObservedFleet() {
  const tenant = await openTenant();
  await sixteenAtATime(names, async (name) => {
    await createCronJob(tenant, name, plainOptions());
    await tenant.post(name, { observe: true });
  });
  return tenant;
}

async function fleetsWithHistory(create: () => Promise<Tenant>) {
  const fleets = [];
  while (fleets.length < NAMESPACES) fleets.push(await create());
  for (const fleet of fleets) await fleet.when(names.at(-1), condition);
  await operatorAtRest();
  await scaleOperator(0);
  for (const fleet of fleets) await addHistory(fleet, names, models, [...KEPT]);
  return fleets;
}

/** The lone Jobs stay unfinished, since Kubernetes removes finished pods beyond 12,500. */
async function addStrangers(tenant: Tenant) {
  const now = floorTo(MINUTE, Date.now());
  await sixteenAtATime(namesOf(UNOBSERVED_CRONJOBS), async (name) => {
    const cronJob = await createCronJob(tenant, `unobserved-${name}`, plainOptions());
    for (const [age, kind] of KEPT.entries())
      await keepRun(cronJob, { model: models[kind], tick: now - (age + 1) * DAY, shift: -(age + 1) * DAY });
  });
  const { spec } = plainCronJob("lone", plainOptions()).spec.jobTemplate;
  await sixteenAtATime(namesOf(LONE_JOBS), (name) => createInertJob(tenant.namespace, { name: `lone-${name}` }, spec));
}

/** A job that is not Ready, or has lost its pods, would flatter the figures. */
async function check([{ namespace }]: Tenant[], expectedPods: number) {
  const [jobs, pods] = [await api.list(paths.scheduledJobs(namespace)), await api.list(paths.pods(namespace))];
  const spoilt = jobs.find((job) => condition(job).status !== "True" || job.status.runs.length < KEPT.length);
  if (spoilt) throw new Error(`A job is not as it was made: ${JSON.stringify(spoilt.status)}`);
  if (pods.length !== expectedPods) throw new Error(`${namespace} has ${pods.length} pods, not ${expectedPods}`);
}

async function afterRestarts(what: string) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await memoryAfterRestart(what));
  return { now: rounds.map(({ now }) => now), peak: rounds.map(({ peak }) => peak) };
}

await upgradeChart({ observe: true });
const models = await runModels(managedSpec);
const jobs = (NAMESPACES * PER_NAMESPACE).toLocaleString("en");
const keptPods = PER_NAMESPACE * KEPT.length;
const strangePods = UNOBSERVED_CRONJOBS * KEPT.length + LONE_JOBS;
const strangers = `${(NAMESPACES * strangePods * 2).toLocaleString("en")} other Jobs and pods`;

const managedFleets = await fleetsWithHistory(() => createFleet(PER_NAMESPACE, managedSpec));
const managed = await afterRestarts(`${jobs} managed`);
await check(managedFleets, keptPods);
await removeFleets(managedFleets);

const fleets = await fleetsWithHistory(createObservedFleet);
const observed = await afterRestarts(`${jobs} observed`);
await check(fleets, keptPods);
report(`${jobs} observed, against managed`, { ours: observed.now, baseline: managed.now, unit: "MB", target: 1 });
report("The same at the peak of a restart", { ours: observed.peak, baseline: managed.peak, unit: "MB", target: 1 });

for (const fleet of fleets) await addStrangers(fleet);
const arrived = await memoryAtRest(`The same, once ${strangers} have come`);
const crowded = await afterRestarts("The same after a restart");
await check(fleets, keptPods + strangePods);
const target = { unit: "MB", target: 1.1 };
report(`With ${strangers}, in the process that saw them come`, {
  ours: arrived.now,
  baseline: observed.now.at(-1),
  ...target,
});
report("The same after a restart", { ours: crowded.now, baseline: observed.now, ...target });
report("The same at the peak of a restart", { ours: crowded.peak, baseline: observed.peak, ...target });

await leaveFleets(fleets);
await upgradeChart();
