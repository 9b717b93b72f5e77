import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { pidOf, signalProcess } from "../harness/cluster.js";
import { api, comingTick, paths, sleepUntil, until } from "../support/api.js";
import { askLeader, leaderPod, metric } from "../support/operator.js";
import { Proxy } from "./support/proxy.js";
import { test } from "./support/workload.js";

const restarts = async () => (await leaderPod()).status.containerStatuses[0].restartCount;

test("the API server restarts as the runs begin", async ({ workload }) => {
  await workload.start();
  const [pid, tick] = [await pidOf("apiserver"), comingTick(5)];
  await sleepUntil(tick - 1000);
  await workload.trigger("invoices", "refunds");
  await sleepUntil(tick + 200);
  await signalProcess(pid, "KILL");

  await sleep(2000);
  await until("the API server", () => api.list(paths.scheduledJobs()).catch(() => undefined));
  expect(await pidOf("apiserver")).not.toBe(pid);
  // The leader gives up its Lease, and starts afresh.
  await workload.audit({ crashes: 1 });
});

test(
  "silent watches are replaced, and liveness fails only when the new ones are silent too",
  { timeout: 600_000 },
  async ({ workload, onTestFinished }) => {
    const proxy = new Proxy();
    onTestFinished(() => proxy.stop());
    await proxy.start();
    await workload.start();

    proxy.silenceWatches();
    await workload.trigger("invoices", "refunds", "failing");
    await workload.idle("failing");
    expect(await metric("cronward_watch_restarts_total")).toBeGreaterThan(0);
    expect(await askLeader("/healthz")).toBe("");
    expect(await restarts()).toBe(0);

    proxy.isSilent = true;
    proxy.silenceWatches();
    await until(
      "liveness to fail",
      () =>
        askLeader("/healthz").then(
          () => false,
          ({ code }) => code === 503,
        ),
      180,
    );
    proxy.isSilent = false;
    proxy.resetWatches();
    await workload.audit();
  },
);
