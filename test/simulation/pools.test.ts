// The traps that other schedulers' pools fall into, and replacing. A history begins at 12:00:40.
import { expect, test } from "vitest";
import { play, type Scenario } from "./scenario.js";
import type { Step } from "./steps.js";

/** Jobs that are triggered 2 s apart, in this order, and whose runs take so long. */
const line = (jobs: string[], size: number, seconds: number): Step[] =>
  jobs.flatMap((job): Step[] => [
    ["create", job, { schedule: "manual", pool: { name: "p", size } }],
    ["pods", job, "succeed", seconds],
    ["trigger", job],
    ["wait", 2],
  ]);

const started = ({ journal }: Scenario) =>
  journal.all("containerStart").map(({ environment }) => environment.CRONWARD_NAME);

test.for(["deleteJob", "deletePod", "deleteScheduledJob"] as const)("%s frees the holder's slot", async (deletion) => {
  const simulation = await play(...line(["a", "b"], 1, 600), [deletion, "a"], ["wait", 10]);
  expect(started(simulation)).toEqual(["a", "b"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a deleted holder keeps its slot until its pod has stopped", async () => {
  const simulation = await play(...line(["a"], 1, 5).with(1, ["pods", "a", "hang"]), ...line(["b"], 1, 5));
  await simulation.play(["deleteScheduledJob", "a"], ["wait", 29]);
  expect(started(simulation)).toEqual(["a"]);
  await simulation.play(["wait", 5]);
  expect(started(simulation)).toEqual(["a", "b"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a restart in the middle of the admissions admits none too many", async () => {
  const jobs = ["a", "b", "c", "d"].flatMap((job): Step[] => [
    ["create", job, { schedule: "1 * * * *", pool: { name: "p", size: 2 } }],
    ["pods", job, "succeed", 600],
  ]);
  for (let requests = 1; requests <= 19; requests += 6) {
    const simulation = await play(...jobs, ["toMinute"], ["requests", requests], ["crash", 2], ["wait", 40]);
    expect(started(simulation)).toHaveLength(2);
    expect(await simulation.finish()).toEqual([]);
  }
});

test.for<[string, Step[]]>([
  ["is paused", [["edit", "b", { suspend: true }]]],
  ["is disabled", [["disable", "job", "b"]]],
  [
    "is locked out",
    [
      ["create", "x", { schedule: "manual", lockName: "b" }],
      ["pods", "x", "hang"],
      ["trigger", "x"],
    ],
  ],
  [
    "has its start refused past its pending timeout",
    [
      ["edit", "b", { pendingTimeoutSeconds: 5 }],
      ["refuseFor", "b", "update jobs"],
    ],
  ],
  ["has its Leases refused", [["refuseFor", "b", "create leases"]]],
  ["cannot have its status written", [["refuseFor", "b", "update scheduledjobs/status"]]],
])("a waiter that %s does not hold up those behind it", async ([, mishap]) => {
  const simulation = await play(
    ...line(["a"], 1, 40),
    ["create", "b", { schedule: "1 * * * *", catchUp: "Latest", pool: { name: "p", size: 1 } }],
    ["toMinute", 2],
    ...line(["c"], 1, 5),
  );
  expect(simulation.status("b").active).toMatchObject([{ waiting: { reason: "Pool" } }]);
  await simulation.play(...mishap, ["toMinute", -25]);
  expect(started(simulation).filter((job) => job !== "x")).toEqual(["a", "c"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a manual run that goes before its job's occurrence uses up that occurrence's place", async () => {
  const simulation = await play(
    ...line(["x"], 1, 30),
    ["create", "a", { schedule: "1 * * * *", catchUp: "Latest", pool: { name: "p", size: 1 } }],
    ["toMinute", 2],
    ...line(["b"], 1, 5),
    ["trigger", "a"],
    ["wait", 100],
  );
  expect(started(simulation)).toEqual(["x", "a", "b", "a"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a job that leaves the pool as its run is admitted passes the slot on when that run ends", async () => {
  const simulation = await play(["refuseFor", "a", "update jobs", 15], ...line(["a", "b"], 1, 20), ["wait", 10]);
  await simulation.play(["edit", "a", { pool: null }], ["wait", 50]);
  expect(started(simulation)).toEqual(["a", "b"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a run costs no more writes with 50 waiters than with 5", async () => {
  const writesForEachRun = async (count: number) => {
    const jobs = Array.from({ length: count + 3 }, (_, index) => `job-${index}`);
    const spec = { schedule: "1 * * * *", pool: { name: "p", size: 3 }, email: [] };
    const simulation = await play(...jobs.map((job): Step => ["create", job, spec]), ["wait", 10]);
    const attempts = () => simulation.journal.all("request").filter(({ method }) => method !== "GET").length;
    const before = attempts();
    await simulation.play(["wait", 150]);
    expect(jobs.flatMap((job) => simulation.runs(job, "Succeeded"))).toHaveLength(jobs.length);
    return (attempts() - before) / jobs.length;
  };
  const [few, many] = [await writesForEachRun(5), await writesForEachRun(50)];
  expect(many).toBeLessThanOrEqual(few);
  expect(few).toBeLessThanOrEqual(11);
});

test("an occurrence replaces a run that hangs, once its pod has been killed", async () => {
  const simulation = await play(["create", "a", { whenLocked: "Replace" }], ["pods", "a", "hang"], ["wait", 105]);
  expect(simulation.status("a").active.at(-1)).toMatchObject({ waiting: { reason: "Replacing" } });
  await simulation.play(["wait", 10]);
  expect(simulation.status("a").runs).toMatchObject([{ verdict: "Failed", reason: "Replaced" }]);
  expect(simulation.list("pods").map(({ status }) => status.phase)).toEqual(["Failed", "Running"]);
  expect(await simulation.finish()).toEqual([]);
});

test.for([
  ["Skip", 5],
  ["Replace", 100],
] as const)(
  "under %s, a tick that meets a short pause is skipped for that, and not for the lock",
  async ([whenLocked, seconds]) => {
    const simulation = await play(["create", "a", { whenLocked }], ["pods", "a", "succeed", seconds], ["wait", 80.1]);
    await simulation.play(["disable"], ["wait", 1], ["enable"], ["wait", 10]);
    expect(simulation.runs("a", "Skipped")).toMatchObject([{ reason: "SchedulingDisabled" }]);
    expect(await simulation.finish()).toEqual([]);
  },
);
