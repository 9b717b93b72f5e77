import { expect } from "vitest";
import { pause, resume, signalProcess } from "../../harness/cluster.js";
import { at, comingTick, kubectl, sleepUntil } from "../../support/api.js";
import { test } from "../../support/fixture.js";
import { awaitMails } from "../../support/mailpit.js";
import { leader, leaderPid, scaleOperator } from "../../support/operator.js";
import { busybox, expectNoOverlap, mostAtOnce } from "../../support/tenant.js";

const summary = (runs) =>
  runs.map(({ scheduledTime, verdict, reason, count = 1 }) => [Date.parse(scheduledTime), reason ?? verdict, count]);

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

test("with the controller manager paused past the deadline, ticks are missed or caught up", async ({
  tenant,
  onTestFinished,
}) => {
  const [first, address] = [comingTick(8), tenant.address("failures")];
  const second = first + 60_000;
  const spec = {
    schedule: at(first, second),
    ...busybox("true"),
    startingDeadlineSeconds: 30,
    emailOnFailure: [address],
  };
  await Promise.all(
    ["None", "Latest", "All"].map((catchUp) => tenant.create(catchUp.toLowerCase(), { ...spec, catchUp })),
  );
  await tenant.create("edited", spec);
  onTestFinished(() => resume("controller-manager"));
  await pause("controller-manager");

  await sleepUntil(first + 2000);
  await tenant.edit("edited", { schedule: "manual" });
  const mails = await awaitMails(address, 2);
  expect(mails.map(({ Subject }) => Subject.split(/\/| - /)[1])).toEqual(
    Array(2).fill("none: Missed (DeadlinePassed)"),
  );
  await resume("controller-manager");

  expect(summary(await tenant.runs("none"))).toEqual([[second, "DeadlinePassed", 2]]);
  expect(summary(await tenant.runs("latest", 2))).toEqual([
    [first, "Coalesced", 1],
    [second, "Succeeded", 1],
  ]);
  expect(summary(await tenant.runs("all", 2))).toEqual([
    [first, "Succeeded", 1],
    [second, "Succeeded", 1],
  ]);
  expect(summary(await tenant.runs("edited"))).toEqual([[first, "ScheduleChanged", 1]]);
  expect(await tenant.jobs("none")).toEqual([]);
});
