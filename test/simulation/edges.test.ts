// Where chains and pools meet catch-up, stops, quotas and a lagging watch. A history begins at 12:00:40.
import { expect, test } from "vitest";
import { play } from "./scenario.js";
import type { Step } from "./steps.js";

test("a job with catchUp: Latest keeps its place in a crowded pool", async () => {
  const pool = { name: "p", size: 1 };
  const crowd = ["b", "c", "d"].flatMap((job): Step[] => [
    ["create", job, { pool }],
    ["pods", job, "succeed", 70],
  ]);
  const simulation = await play(...crowd, ["create", "z", { pool, catchUp: "Latest" }], ["wait", 300]);
  expect(simulation.runs("z", "Succeeded")).not.toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});

test("a new step gets an occurrence that ended before the operator had heard of the step", async () => {
  const simulation = await play(
    ["create", "a"],
    ["wait", 5],
    ["lag", "scheduledjobs", 50],
    ["create", "b", { after: ["a"] }],
    ["wait", 65],
  );
  expect(simulation.runs("b", "Succeeded")).toMatchObject([{ scheduledTime: "2027-06-01T12:01:00Z" }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a clean-up step waits for the head, though the step between them is stopped", async () => {
  const simulation = await play(
    ["create", "a"],
    ["create", "b", { after: ["a"] }],
    ["create", "c", { after: ["b"], runIf: "Finished" }],
    ["pods", "a", "succeed", 30],
    ["toMinute", 5],
    ["stop", "b"],
    ["wait", 15],
  );
  expect(simulation.startsOf("c")).toEqual([]);
  await simulation.play(["wait", 20]);
  expect(simulation.startsOf("c")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a step that cannot get a Job does not replace the older run", async () => {
  const simulation = await play(
    ["create", "a"],
    ["create", "b", { after: ["a"], whenLocked: "Replace" }],
    ["pods", "b", "succeed", 80],
    ["toMinute", 20],
    ["refuseFor", "b", "create jobs", 100],
    ["wait", 80],
  );
  expect(simulation.status("b").runs).toMatchObject([{ verdict: "Succeeded" }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a deleted job's CronJob is not made again and again while the watch is behind", async () => {
  const simulation = await play(
    ["create", "a", { pool: { name: "p", size: 1 } }],
    ["wait", 2],
    ["lag", "scheduledjobs", 15],
    ["deleteScheduledJob", "a"],
    ["wait", 20],
  );
  expect(simulation.writes("create cronjobs")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a step with a missing parent does not run, though a cycle further up is a fault too", async () => {
  const simulation = await play(
    ["create", "a"],
    ["pods", "a", "succeed", 15],
    ["create", "b", { after: ["a"] }],
    ["create", "d", { after: ["a", "e"] }],
    ["wait", 1],
    ["trigger", "a"],
    ["wait", 1],
    ["edit", "a", { schedule: null, after: ["b"] }],
    ["wait", 17],
  );
  expect(simulation.status("d").runs).toMatchObject([{ trigger: "Manual", reason: "ChainBroken" }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a run that is replaced as it is admitted says why it stays, while its Job cannot be deleted", async () => {
  const pool = { name: "p", size: 1 };
  const simulation = await play(
    ["create", "a", { whenLocked: "Replace", pool }],
    ["create", "b", { schedule: "manual", pool }],
    ["pods", "b", "succeed", 30],
    ["wait", 1],
    ["trigger", "b"],
    ["wait", 1],
    ["trigger", "a"],
    ["refuse", "delete jobs", "quota", 120],
    ["wait", 100],
  );
  expect(simulation.status("a").active[0].waiting?.message).toContain("its Job is being deleted");
  expect(await simulation.finish()).toEqual([]);
});

test("a rerun that is asked for in an outage carries on to steps that have yet to hear of the failure", async () => {
  const simulation = await play(
    ["create", "a"],
    ["create", "b", { after: ["a"] }],
    ["create", "c", { after: ["b"] }],
    ["pods", "a", "fail", 1],
    ["wait", 5],
    ["crash", 30],
    ["rerun", "a", "plain"],
    ["wait", 25],
    ["pods", "a", "succeed", 1],
    ["wait", 30],
  );
  expect(simulation.status("c").runs).toMatchObject([
    { trigger: "Rerun", verdict: "Succeeded" },
    { trigger: "Schedule", reason: "Upstream" },
  ]);
  expect(await simulation.finish()).toEqual([]);
});

test("a tick that waited behind a refused run is missed, not skipped, when another job takes the lock", async () => {
  const simulation = await play(
    ["create", "a", { lockName: "shared" }],
    ["create", "b", { schedule: "manual", lockName: "shared" }],
    ["refuseFor", "a", "create leases", 130],
    ["wait", 10],
    ["trigger", "a"],
    ["toMinute", 1],
    ["trigger", "b"],
    ["wait", 20],
  );
  const tick = simulation.status("a").runs.find(({ trigger }) => trigger === "Schedule");
  expect(tick).toMatchObject({ verdict: "Missed", message: expect.stringContaining("against the house rules") });
  expect(await simulation.finish()).toEqual([]);
});

test("a stop that cannot reach the pod of a deleted Job does not hide that the pod runs on", async () => {
  const simulation = await play(
    ["stall", "garbage-collector", 70],
    ["create", "a", { schedule: "manual" }],
    ["pods", "a", "succeed", 20],
    ["trigger", "a"],
    ["wait", 3],
    ["deleteJob", "a"],
    ["stop", "a", 0],
    ["wait", 70],
  );
  const message = expect.stringContaining("was left running");
  expect(simulation.status("a").runs).toMatchObject([{ verdict: "Failed", reason: "Deleted", message }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a tick that waited behind a refused run is skipped, once that run has the lock", async () => {
  const simulation = await play(
    ["create", "a", { lockName: "shared" }],
    ["create", "b", { schedule: "manual", lockName: "shared" }],
    ["pods", "a", "succeed", 50],
    ["wait", 5],
    ["refuseFor", "a", "create leases", 18],
    ["trigger", "a"],
    ["wait", 70],
  );
  const tick = simulation.status("a").runs.find(({ trigger }) => trigger === "Schedule");
  expect(tick).toMatchObject({ verdict: "Skipped", reason: "LockHeld" });
  expect(await simulation.finish()).toEqual([]);
});

test("a run is stopped, if its pod was told so before its Job was deleted", async () => {
  const simulation = await play(
    ["stall", "garbage-collector", 70],
    ["create", "a", { schedule: "manual" }],
    ["pods", "a", "hang", 200],
    ["trigger", "a"],
    ["wait", 5],
    ["stop", "a", 0],
    ["wait", 1],
    ["deleteJob", "a"],
    ["wait", 70],
  );
  expect(simulation.status("a").runs).toMatchObject([{ verdict: "Failed", reason: "Stopped" }]);
  expect(await simulation.finish()).toEqual([]);
});
