import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { pidOf, signalProcess } from "../harness/cluster.js";
import { api, comingTick, kubectl, paths, sleepUntil, until } from "../support/api.js";
import { askLeader, leaderPod, metric } from "../support/operator.js";
import { startReceiver } from "../support/receiver.js";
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

test("the operator's heartbeat stops while a watch is forbidden, and liveness holds", async ({ onTestFinished }) => {
  const [monitor, proxy] = [await startReceiver({ host: process.env.TEST_HOST }), new Proxy()];
  await kubectl("-n", "cronward", "create", "secret", "generic", "own-heartbeat", `--from-literal=url=${monitor.url}`);
  onTestFinished(async () => {
    await proxy.stop();
    await kubectl("-n", "cronward", "delete", "secret", "own-heartbeat");
    monitor.close();
  });
  await proxy.start({ heartbeat: { existingSecret: "own-heartbeat", intervalSeconds: 1 } });
  await until("heartbeats", async () => monitor.posts.length >= 3);

  proxy.fault = ({ url }) => (url.startsWith("/apis/batch/v1/jobs") ? 403 : undefined);
  proxy.resetWatches();
  await until("a few refusals", async () => proxy.faults >= 3);
  const heard = monitor.posts.length;
  await sleep(5000);
  expect(monitor.posts).toHaveLength(heard);
  expect(await askLeader("/healthz")).toBe("");

  proxy.fault = () => undefined;
  await until("the heartbeat to return", async () => monitor.posts.length > heard);
});
