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
