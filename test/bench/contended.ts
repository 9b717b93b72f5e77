// What a run costs in writes, alone and in a queue for one lock, and how long that lock stands idle between runs.
import { api, at, comingTick, operatorWrites, paths, sleepUntil } from "../support/api.js";
import { scaleOperator } from "../support/operator.js";
import { condition, openTenant, shell } from "../support/tenant.js";
import { createFleet, leaveFleets, namesOf, operatorAtRest, sixteenAtATime } from "./fleet.js";
import { addHistory, runModels } from "./history.js";
import { percentile, report } from "./report.js";
import { completions, idleTimes, work } from "./spans.js";

const WAITERS = (process.env.WAITERS ?? "3,30,300").split(",").map(Number);
const HANDOVERS = Number(process.env.HANDOVERS ?? 20);
const ORDINARY = 5;

const image = process.env.BUSYBOX_IMAGE;
const shared = { lockName: "shared", catchUp: "Latest", startingDeadlineSeconds: 600 };

const writesIn = ({ namespace }, since: number) => operatorWrites(since).filter((w) => w.namespace === namespace);
const dueAt = (fleet, size: number, tick: number) =>
  sixteenAtATime(namesOf(size), (name) =>
    api.patch(paths.scheduledJobs(fleet.namespace, name), { spec: { schedule: at(tick) } }),
  );

/** Each part is some writes, and the number of runs that they were for. */
function reportWrites(what: string, target: number, ...parts: [writes: object[], runs: number][]) {
  const kinds = new Map<string, number>();
  for (const [writes, runs] of parts) {
    for (const { verb, resource } of writes) {
      kinds.set(`${verb} ${resource}`, (kinds.get(`${verb} ${resource}`) ?? 0) + 1 / runs);
    }
  }
  const total = Number([...kinds.values()].reduce((sum, count) => sum + count, 0).toFixed(1));
  const each = [...kinds].map(([kind, count]) => `${count.toFixed(1)} ${kind}`).join(", ");
  console.log(`Writes for ${what}: ${total} (target ${target}, ${total <= target ? "holds" : "MISSED"}): ${each}`);
}

/** A script that resumes the next Job when the last has finished. */
async function handOverBare(template: object) {
  const tenant = await openTenant();
  const names = namesOf(HANDOVERS + 1);
  for (const name of names) {
    await api.create(paths.jobs(tenant.namespace), { metadata: { name }, spec: { suspend: true, template } });
  }
  const resume = async (index: number) =>
    names[index] && api.patch(paths.jobs(tenant.namespace, names[index]), { spec: { suspend: false } });
  const idle = await idleTimes(tenant, await completions(tenant, names.length, () => resume(0), resume));
  return { tenant, idle };
}

/** Ends the run that all have waited for, and follows the first of them. */
async function handOver({ fleet, size, arrivals }) {
  const [since, count] = [Date.now(), Math.min(size - 1, HANDOVERS)];
  const [holder] = await fleet.jobs("holder");
  const ran = await completions(fleet, count + 1, () => fleet.remove("jobs", holder.metadata.name));
  // From one admission to a later one is a whole number of runs.
  const writes = writesIn(fleet, since);
  const admissionOf = (job: string) => writes.findIndex(({ resource, name }) => resource === "jobs" && name === job);
  const handovers = writes.slice(admissionOf(ran[0]), admissionOf(ran.at(-1)));
  reportWrites(`a run with ${size} waiters`, 10, [arrivals, size], [handovers, count]);
  const idle = await idleTimes(fleet, ran);
  await fleet.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": "benchmark" } });
  await operatorAtRest();
  return idle;
}

const models = await runModels({ image });
const ordinary = { size: ORDINARY, fleet: await createFleet(ORDINARY, work) };
const queues = [];
for (const size of WAITERS) queues.push({ size, fleet: await createFleet(size, { ...work, ...shared }) });
for (const { fleet, size } of [ordinary, ...queues]) await fleet.when(namesOf(size).at(-1), condition);
await operatorAtRest();

// With all the successes that are kept, each run also costs the deletion of an old Job.
await scaleOperator(0);
for (const { fleet, size } of [ordinary, ...queues]) {
  await addHistory(fleet, namesOf(size), models, ["success", "success", "success"]);
}
await scaleOperator(1);
for (const { fleet } of queues) {
  const podTemplate = { spec: { terminationGracePeriodSeconds: 1 } };
  await fleet.create("holder", { schedule: "manual", image, ...shell("sleep 3600"), ...shared, podTemplate });
  await fleet.trigger("holder");
}

// The ordinary jobs have a minute to themselves, since a crowd delays the CronJob controller.
const tick = comingTick(10);
await dueAt(ordinary.fleet, ORDINARY, tick);
await sleepUntil(tick + 10_000);
for (const { fleet, size } of queues) await dueAt(fleet, size, tick + 60_000);
await sleepUntil(tick + 60_000);
reportWrites("an ordinary run", 5, [writesIn(ordinary.fleet, tick), ORDINARY]);

for (const { fleet, size } of queues) {
  for (const name of namesOf(size)) await fleet.when(name, ({ status }) => status.active?.length > 0);
}
await operatorAtRest();
for (const queue of queues) queue.arrivals = writesIn(queue.fleet, tick + 60_000);

const { spec } = (await ordinary.fleet.cronJob("job-0")).spec.jobTemplate.spec.template;
const bare = await handOverBare({ spec });
for (const queue of queues) {
  const idle = await handOver(queue);
  if (idle.length < HANDOVERS) continue;
  const what = `The lock stands idle with ${queue.size} waiters`;
  report(`${what}, median`, { ours: idle, baseline: bare.idle, unit: "ms", target: 1.25 });
  const [ours, baseline] = [percentile(idle, 95), percentile(bare.idle, 95)];
  report(`${what}, 95th percentile`, { ours, baseline, unit: "ms", target: 1.25 });
}
await leaveFleets([bare.tenant, ordinary.fleet, ...queues.map(({ fleet }) => fleet)]);
