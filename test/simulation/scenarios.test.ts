import { expect, test } from "vitest";
import { play, Scenario } from "./scenario.js";
import { READERS } from "./world/user.js";

function afterPause(minutes: number, spec: object) {
  return play(
    ["create", "a", { catchUp: "All", ...spec }],
    ["wait", 1],
    ["disable"],
    ["wait", minutes * 60],
    ["enable"],
  );
}

test("an ordinary job runs, and each run is recorded and mailed", async () => {
  const simulation = await play(["create", "a"], ["wait", 60], ["pods", "a", "fail"], ["wait", 60]);
  expect(simulation.status("a").runs).toMatchObject([{ verdict: "Failed", exitCode: 1 }, { verdict: "Succeeded" }]);
  expect(simulation.mailTo(READERS.all)).toHaveLength(2);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ run: { scheduledTime: "2027-06-01T12:02:00Z" } }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a backlog that is worked off is no overrun", async () => {
  const simulation = await afterPause(10, { alerts: { overrunAfterSeconds: 60 } });
  await simulation.play(["pods", "a", "succeed", 10], ["wait", 300]);
  expect(simulation.runs("a", "Succeeded")).toHaveLength(15);
  expect(simulation.events("Overrun")).toEqual([]);
});

test.for(["None", "Latest", "All"])("with catchUp: %s, a peer that overruns is warned of once", async (catchUp) => {
  const simulation = await play(
    ["create", "slow", { schedule: "manual", lockName: "ledger" }],
    ["create", "a", { catchUp, lockName: "ledger", alerts: { overrunAfterSeconds: 300 } }],
    ["pods", "slow", "succeed", 1200],
    ["trigger", "slow"],
    ["wait", 900],
  );
  expect(simulation.events("Overrun")).toHaveLength(1);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ notice: "Overrun" }]);
});

test("a brief refusal to make Jobs costs a backlog nothing", async () => {
  const simulation = await afterPause(5, {});
  await simulation.play(["refuse", "create jobs", "policy"], ["wait", 15]);
  expect(simulation.starts).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
  expect(simulation.runs("a", "Succeeded").length).toBeGreaterThanOrEqual(5);
  expect(simulation.runs("a", "Succeeded")).toEqual(simulation.status("a").runs);
});

test("a run whose start is refused fails after pendingTimeoutSeconds", async () => {
  const simulation = await play(
    ["create", "a", { catchUp: "Latest", pendingTimeoutSeconds: 20 }],
    ["refuse", "update jobs", "policy"],
    ["wait", 70],
  );
  expect(simulation.status("a").runs).toMatchObject([
    { verdict: "Failed", reason: "NeverStarted", message: expect.stringContaining("against the house rules") },
  ]);
  expect(simulation.list("leases")).toEqual([]);
});

test("without a lock, a backlog still runs one at a time", async () => {
  const simulation = await play(
    ["create", "a", { catchUp: "All", lock: false }],
    ["pods", "a", "hang"],
    ["wait", 1],
    ["crash", 230],
    ["wait", 250],
  );
  expect(simulation.list("jobs")).toHaveLength(4);
  expect(simulation.starts).toEqual(["2027-06-01T12:01:00Z"]);
});

test.for([1, 2, 3, 4, 5])("a gated run does not start late after a crash at request %i", async (requests) => {
  const simulation = await play(
    ["create", "a", { schedule: "1 * * * *", lockName: "ledger" }],
    ["create", "b", { schedule: "manual", lockName: "ledger" }],
    ["until", "create jobs"],
    ["requests", requests],
    ["crash", 3000],
    ["wait", 1],
  );
  const hadStarted = simulation.starts.length > 0;
  await simulation.play(["wait", 3030]);
  expect(simulation.status("a").runs).toMatchObject([{ verdict: hadStarted ? "Succeeded" : "Missed" }]);
  expect(await simulation.finish()).toEqual([]);
});

test.for([
  ["skip", "2027-03-26T12:00:00Z", ["03-27T01:30", "03-28T01:30", "03-29T00:30"]],
  ["repeat", "2027-10-29T12:00:00Z", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]],
] as const)(
  "02:30 runs once on the day when the clocks %s it, and is pinned only around then",
  async ([, start, expected]) => {
    const simulation = await new Scenario({ start }).play(
      ["create", "a", { schedule: "30 2 * * *", timeZone: "Europe/Berlin", startingDeadlineSeconds: 7200 }],
      ["wait", 10],
    );
    let pinnedHours = 0;
    for (let hours = 0; hours < 72; hours += 0.5) {
      if (simulation.status("a").pinned) pinnedHours += 0.5;
      await simulation.play(["wait", 1800]);
    }
    expect(simulation.starts.map((time) => time.slice(5, 16))).toEqual(expected);
    expect(simulation.status("a").runs).toMatchObject(Array(3).fill({ verdict: "Succeeded" }));
    expect(pinnedHours).toBeCloseTo(25.5, 0);
  },
);

test("a pin that is over a year away keeps its CronJob suspended", async () => {
  const simulation = await play(["create", "a", { schedule: "0 0 * 2 1#5" }], ["wait", 10]);
  expect(simulation.list("cronjobs")).toMatchObject([{ spec: { schedule: "0 0 29 2 *", suspend: true } }]);
  expect(simulation.status("a")).toMatchObject({ pinned: true, nextRunTime: "2044-02-29T00:00:00Z" });
});
