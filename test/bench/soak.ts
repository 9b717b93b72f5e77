// Half an hour of runs, mails, jobs that come and go, and cut watches. The operator's memory must stay flat.
import { setTimeout as sleep } from "node:timers/promises";
import { Proxy } from "../faults/support/proxy.js";
import { residentMemory } from "../harness/cluster.js";
import { leaderPid, metric } from "../support/operator.js";
import { busybox } from "../support/tenant.js";
import { createFleet, namesOf, removeFleet, sixteenAtATime } from "./fleet.js";
import { report } from "./report.js";

const MINUTES = 30;

const proxy = new Proxy();
await proxy.start();
const pid = await leaderPid();
const fleet = await createFleet(500);
await sixteenAtATime(namesOf(12), (name) =>
  fleet.edit(name, {
    schedule: "* * * * *",
    ...busybox(`seq 1000; exit ${name.length % 2}`),
    lockName: `lock-${name.at(-1)}`,
    email: [fleet.address("all")],
  }),
);

const samples = [];
for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; await sleep(10_000)) {
  const names = namesOf(10).map((name) => `${name}-of-${samples.length}`);
  await sixteenAtATime(names, (name) => fleet.create(name, { schedule: "manual", command: ["true"] }));
  await sixteenAtATime(names, (name) => fleet.remove("scheduledJobs", name));
  if (samples.length % 6 === 2) proxy.resetWatches();
  if (samples.length % 6 === 5) proxy.expireWatches();
  const heap = (await metric("nodejs_heap_size_used_bytes")) / 2 ** 20;
  samples.push({ heap, resident: (await residentMemory(pid)).now });
}

console.log(
  `${await metric("cronward_runs_total")} verdicts, ${samples.length * 10} jobs made and deleted, ${await metric("cronward_watch_restarts_total")} watch restarts`,
);
const sixth = Math.floor(samples.length / 6);
for (const kind of ["resident", "heap"]) {
  const values = samples.map((sample) => sample[kind]);
  report(`Memory (${kind}) in the last five minutes, against minutes 5 to 10`, {
    ours: values.slice(-sixth),
    baseline: values.slice(sixth, 2 * sixth),
    unit: "MB",
    target: 1.1,
  });
}
await removeFleet(fleet);
await proxy.stop();
