import { expect } from "vitest";
import { signalProcess } from "../../harness/cluster.js";
import { at, comingTick, kubectl, sleepUntil } from "../../support/api.js";
import { test } from "../../support/fixture.js";
import { leader, leaderPid, scaleOperator } from "../../support/operator.js";
import { busybox, expectNoOverlap, mostAtOnce } from "../../support/tenant.js";

test("a lock lets one run go and a pool two, with triggers at the tick and the leader killed", async ({
  tenant,
  onTestFinished,
}) => {
  onTestFinished(() => scaleOperator(1));
  await scaleOperator(2);
  const members = ["p", "q", "r", "s", "t"];
  const member = { schedule: "manual", ...busybox("sleep 3"), pool: { name: "tenants", size: 2 } };
  await Promise.all(members.map((name) => tenant.create(name, member)));
  const [doomed, pid] = [await leader(), await leaderPid()];
  const [tick, names] = [comingTick(10), ["a", "b", "c"]];
  const spec = { schedule: at(tick), ...busybox("sleep 2"), lockName: "ledger", catchUp: "Latest" };
  await Promise.all(names.map((name) => tenant.create(name, spec)));

  // The leader dies while two members run and three wait.
  await sleepUntil(tick - 2500);
  await Promise.all(members.map((name) => tenant.trigger(name)));
  await sleepUntil(tick - 50);
  await Promise.all(names.map((name) => tenant.trigger(name)));
  await signalProcess(pid, "KILL");
  const killedAt = Date.now();
  await kubectl("-n", "cronward", "delete", "pod", doomed, "--force", "--grace-period=0");

  for (const name of names) expect(await tenant.runs(name, 2)).toMatchObject(Array(2).fill({ verdict: "Succeeded" }));
  const spans = (await Promise.all(names.map((name) => tenant.spans(name)))).flat();
  expect(spans).toHaveLength(6);
  expectNoOverlap(spans);

  for (const name of members) expect(await tenant.runs(name)).toMatchObject([{ verdict: "Succeeded" }]);
  const pooled = (await Promise.all(members.map((name) => tenant.spans(name)))).flat();
  expect(pooled).toHaveLength(5);
  expect(mostAtOnce(pooled)).toBe(2);
  expect(pooled.filter(({ start }) => start > killedAt).length).toBeGreaterThanOrEqual(3);
  expect(await leader()).not.toBe(doomed);
});
