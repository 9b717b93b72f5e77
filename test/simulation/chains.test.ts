// The traps that other schedulers' chains fall into. A history begins at 12:00:40, and a run takes 5 s.
import { expect, test } from "vitest";
import { play, type Scenario } from "./scenario.js";
import type { Step } from "./steps.js";
import { ONLY_FOR_A_HEAD, READERS } from "./world/user.js";

const DIAMOND: Step[] = [
  ["create", "a"],
  ["create", "b", { after: ["a"] }],
  ["create", "c", { after: ["a"] }],
  ["create", "d", { after: ["b", "c"] }],
];

/** Oldest first, as in "12:01 Skipped Upstream". */
const verdicts = (simulation: Scenario, job: string) =>
  (simulation.status(job).runs ?? [])
    .map(({ scheduledTime, verdict, reason = "" }) => `${scheduledTime.slice(11, 16)} ${verdict} ${reason}`.trim())
    .reverse();

test("a parent's success of the occurrence before does not start a step", async () => {
  const simulation = await play(...DIAMOND, ["wait", 60], ["pods", "c", "fail", 30], ["wait", 45]);
  expect(verdicts(simulation, "b")).toEqual(["12:01 Succeeded", "12:02 Succeeded"]);
  expect(simulation.status("d").active).toMatchObject([{ waiting: { reason: "Upstream" } }]);
  await simulation.play(["wait", 20]);
  expect(verdicts(simulation, "d")).toEqual(["12:01 Succeeded", "12:02 Skipped Upstream"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a step whose parents end together starts once, though the operator crashes just then", async () => {
  for (let requests = 1; requests <= 13; requests += 4) {
    const simulation = await play(...DIAMOND, ["toMinute", 10.6], ["requests", requests], ["crash", 2], ["wait", 30]);
    expect(simulation.startsOf("d")).toHaveLength(1);
    expect(await simulation.finish()).toEqual([]);
  }
});

test("a step does not start despite one failed parent, though the other ends later and succeeds", async () => {
  const simulation = await play(...DIAMOND, ["pods", "b", "fail", 1], ["pods", "c", "succeed", 20], ["wait", 60]);
  expect(simulation.startsOf("d")).toEqual([]);
  expect(simulation.status("d").runs).toMatchObject([
    { reason: "Upstream", message: expect.stringContaining("b is Failed") },
  ]);
  expect(await simulation.finish()).toEqual([]);
});

test("a failed parent leaves a verdict at each step below it, and only the parent alerts", async () => {
  const simulation = await play(...DIAMOND, ["pods", "a", "fail"], ["wait", 40]);
  for (const job of ["b", "c", "d"]) expect(verdicts(simulation, job)).toEqual(["12:01 Skipped Upstream"]);
  expect(simulation.mailTo(READERS.failures)).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a rerun resumes a diamond at its failed step", async () => {
  const simulation = await play(...DIAMOND, ["pods", "c", "fail"], ["wait", 40]);
  await simulation.play(["pods", "c", "succeed"], ["rerun", "c"], ["wait", 20]);
  expect(["a", "b", "c", "d"].map((job) => simulation.startsOf(job).length)).toEqual([1, 1, 2, 1]);
  expect(await simulation.finish()).toEqual([]);
});

test("a step runs each occurrence that its head ran during an outage", async () => {
  const simulation = await play(...DIAMOND.slice(0, 2), ["wait", 5], ["crash", 150], ["wait", 180]);
  expect(verdicts(simulation, "b")).toEqual(["12:01 Succeeded", "12:02 Succeeded", "12:03 Succeeded"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a head that is given parents as its tick comes still passes that tick down", async () => {
  const simulation = await play(...DIAMOND.slice(0, 2), ["create", "x", { schedule: "manual" }], ["toMinute", 0.1]);
  await simulation.play(["edit", "a", { schedule: null, after: ["x"] }], ["wait", 30]);
  expect(verdicts(simulation, "b")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a job that is given parents runs once for each occurrence, while its CronJob cannot be changed", async () => {
  const simulation = await play(
    ["create", "a"],
    ["create", "b"],
    ["wait", 5],
    ["refuse", "update cronjobs", "policy", 60],
  );
  await simulation.play(["edit", "b", { schedule: null, after: ["a"] }], ["wait", 100]);
  expect(verdicts(simulation, "b")).toEqual(["12:01 Succeeded", "12:02 Succeeded"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a job that is given parents runs once at the time to which it had moved an occurrence", async () => {
  const moving = { schedule: "1 12 * * 2", except: [{ date: "2027-06-01" }], whenExcepted: "NextDay" };
  const simulation = await play(["create", "a", { schedule: "1 12 * * 3" }], ["create", "b", moving], ["wait", 60]);
  await simulation.play(["edit", "b", { schedule: null, ...ONLY_FOR_A_HEAD, after: ["a"] }], ["toNext", "12:01:30"]);
  expect(simulation.startsOf("b")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a trigger does not come back to its job when a link is turned round", async () => {
  const simulation = await play(["create", "a", { schedule: "manual" }], DIAMOND[1], ["trigger", "a"], ["wait", 7]);
  await simulation.play(
    ["edit", "b", { schedule: "manual", after: null }],
    ["edit", "a", { schedule: null, after: ["b"] }],
    ["wait", 20],
  );
  expect(simulation.startsOf("a")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});
