// From a tick to the running container, by the time of its first log line.
import { text } from "node:stream/consumers";
import { api, at, comingTick, paths } from "../support/api.js";
import { closeTenant, openTenant } from "../support/tenant.js";
import { report } from "./report.js";

const TICKS = 10;

// They take turns, so that neither waits for the other's pod.
const first = comingTick();
const ticks = Array.from({ length: TICKS }, (_, index) => first + index * 60_000);
const turns = (parity: number) => at(...ticks.filter((_, index) => index % 2 === parity));
const spec = { image: process.env.BUSYBOX_IMAGE, command: ["echo", "started"], lockName: "ledger" };

const tenant = await openTenant();
await tenant.create("gated", { ...spec, schedule: turns(0) });
await tenant.create("peer", { ...spec, schedule: "manual" });
await tenant.create("ungated", { ...spec, schedule: turns(1), lockName: "alone" });

const delays = { gated: [], ungated: [] };
for (const [index, tick] of ticks.entries()) {
  const name = index % 2 === 0 ? "gated" : "ungated";
  await tenant.runs(name, Math.floor(index / 2) + 1);
  const pod = (await tenant.pods(name)).find(({ metadata }) => metadata.name.includes(`-${tick / 60_000}-`));
  const log = await api.open("GET", paths.pods(tenant.namespace, pod.metadata.name, "log"), {
    query: { timestamps: true },
  });
  delays[name].push(Date.parse((await text(log)).split(" ")[0]) - tick);
}
await closeTenant(tenant);
report("From the tick to the running container, gated against ungated", {
  ours: delays.gated,
  baseline: delays.ungated,
  unit: "ms",
  target: 1.25,
});
