// How long a pool takes, against a script that keeps as many Jobs going, and what a run costs in writes.
import assert from "node:assert/strict";
import { api, operatorWrites, paths } from "../support/api.js";
import { condition, mostAtOnce, openTenant, shell } from "../support/tenant.js";
import { createFleet, leaveFleets, namesOf, operatorAtRest, sixteenAtATime } from "./fleet.js";
import { report, timed } from "./report.js";
import { completions, spansOf, work } from "./spans.js";

const [SIZE, MEMBERS] = [3, 50];
const WAITERS = (process.env.WAITERS ?? "5,500").split(",").map(Number);
const HANDOVERS = 20;

async function createPool(members: number, size: number) {
  const fleet = await createFleet(members, { ...work, schedule: "manual", pool: { name: "tenants", size } });
  for (const name of namesOf(members)) await fleet.when(name, condition);
  await operatorAtRest();
  return fleet;
}

const triggerAll = (fleet, members: number) => sixteenAtATime(namesOf(members), (name) => fleet.trigger(name));

async function timePool() {
  const [pool, bare] = [await createPool(MEMBERS, SIZE), await openTenant()];
  let ran;
  const ours = await timed(async () => (ran = await completions(pool, MEMBERS, () => triggerAll(pool, MEMBERS))));
  assert.equal(mostAtOnce(await spansOf(pool, ran)) <= SIZE, true, "The pool went over its size");
  await operatorAtRest();

  const { spec } = (await pool.cronJob("job-0")).spec.jobTemplate.spec.template;
  const left = namesOf(MEMBERS);
  const createNext = async () =>
    left.length > 0 &&
    api.create(paths.jobs(bare.namespace), { metadata: { name: left.shift() }, spec: { template: { spec } } });
  const begin = () => Promise.all(Array.from({ length: SIZE }, createNext));
  const baseline = await timed(() => completions(bare, MEMBERS, begin, createNext));
  report(`A pool of ${SIZE} with ${MEMBERS} members`, {
    ours: ours / 1000,
    baseline: baseline / 1000,
    unit: "s",
    target: 1.25,
  });
  return [pool, bare];
}

/** All wait behind one holder. A run's writes are its share of their arrival, and those from one admission to the next. */
async function countWrites(waiters: number) {
  const fleet = await createPool(waiters, 1);
  const writesSince = (time: number) => operatorWrites(time).filter(({ namespace }) => namespace === fleet.namespace);
  const podTemplate = { spec: { terminationGracePeriodSeconds: 1 } };
  const holder = { ...work, ...shell("sleep 3600"), podTemplate, pool: { name: "tenants", size: 1 } };
  await fleet.create("holder", { schedule: "manual", ...holder });
  await fleet.trigger("holder");
  await fleet.when("holder", ({ status }) => status.active?.[0].admitted);
  await operatorAtRest();

  const arrival = Date.now();
  await triggerAll(fleet, waiters);
  for (const name of namesOf(waiters))
    await fleet.when(name, ({ status }) => status.active?.[0].waiting?.reason === "Pool");
  await operatorAtRest();
  const arrivals = writesSince(arrival).length;

  const [since, count] = [Date.now(), Math.min(waiters - 1, HANDOVERS)];
  const ran = await completions(fleet, count + 1, () => fleet.annotate("holder", { "cronward.dev/stop": "now" }));
  const writes = writesSince(since);
  const admissionOf = (job: string) => writes.findIndex(({ resource, name }) => resource === "jobs" && name === job);
  await api.call("DELETE", paths.scheduledJobs(fleet.namespace), { silenceMs: 0 });
  return { fleet, perRun: arrivals / waiters + (admissionOf(ran.at(-1)) - admissionOf(ran[0])) / count };
}

const fleets = await timePool();
const counts = [];
for (const waiters of WAITERS) counts.push(await countWrites(waiters));
report(`Writes for a run with ${WAITERS.at(-1)} waiters, against ${WAITERS[0]}`, {
  ours: counts.at(-1).perRun,
  baseline: counts[0].perRun,
  unit: "writes",
  target: 1,
});
await leaveFleets([...fleets, ...counts.map(({ fleet }) => fleet)]);
