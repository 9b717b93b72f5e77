import { afterEach, expect } from "vitest";
import { signalProcess } from "../harness/cluster.js";
import { api, comingTick, operatorWrites, paths, sleepUntil, until } from "../support/api.js";
import { leader, leaderPid, logOf, upgradeChart } from "../support/operator.js";
import { test } from "./support/workload.js";

afterEach(() => upgradeChart());

test("a leader that is frozen past its Lease does nothing when it thaws, and steps down", async ({ workload }) => {
  await upgradeChart({ replicas: 2 });
  await workload.start();
  const [frozen, pid, tick] = [await leader(), await leaderPid(), comingTick(3)];

  // In the middle of admitting runs, and with more that it will hear of when it thaws.
  await sleepUntil(tick + 150);
  await signalProcess(pid, "STOP");
  try {
    await workload.trigger("invoices", "refunds", "plain");
    await until("the standby to lead", async () => (await leader()) !== frozen, 40);
    await workload.trigger("refunds");
  } finally {
    await signalProcess(pid, "CONT");
  }
  const thawed = Date.now();

  const pod = () => api.get(paths.pods("cronward", frozen));
  await until("its restart", async () => (await pod()).status.containerStatuses[0].restartCount === 1, 40);
  expect((await logOf(frozen, "--previous")).at(-1)).toMatchObject({ level: "fatal", msg: "Lost the leader's Lease" });
  await workload.audit();
  const writers = new Set(operatorWrites(thawed).map(({ pod }) => pod));
  expect([...writers]).toEqual([await leader()]);
});

test("the operator is killed at the tick, and again as the runs end", async ({ workload }) => {
  await workload.start();
  const [pid, tick] = [await leaderPid(), comingTick(3)];
  await sleepUntil(tick + 100);
  await signalProcess(pid, "KILL");
  await workload.trigger("invoices", "refunds", "failing");
  await workload.tenant.runs("invoices");
  await signalProcess(await leaderPid(), "KILL");
  await workload.audit({ crashes: 2 });
});
