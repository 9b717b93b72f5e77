import { expect, test } from "vitest";
import { decide } from "../../../core/decision/decide.js";
import { History } from "./history.js";

function begin(...specs: object[]) {
  const history = new History(
    specs.map((spec) => ({ schedule: "* * * * *", ...spec })),
    decide,
  );
  history.pass(10);
  return history;
}

function afterPause(minutes: number, spec: object) {
  const history = begin({ catchUp: "All", ...spec });
  history.steps.toggle(true);
  history.pass(minutes * 60);
  history.steps.toggle(false);
  return history;
}

test("a backlog that is worked off is no overrun", () => {
  const history = afterPause(10, { alerts: { overrunAfterSeconds: 60 } });
  history.pass(300);
  expect(history.announced("Succeeded").length).toBeGreaterThan(10);
  expect(history.announced("Overrun")).toEqual([]);
});

test.for(["None", "Latest", "All"])("with catchUp: %s, a peer that overruns is warned of once", (catchUp) => {
  const history = begin(
    { schedule: "manual", lockName: "ledger" },
    { catchUp, lockName: "ledger", alerts: { overrunAfterSeconds: 300 } },
  );
  history.steps.trigger(0);
  history.pass(900, 1200);
  expect(history.announced("Overrun")).toHaveLength(1);
});

test("a brief refusal to make Jobs costs a backlog nothing", () => {
  const history = afterPause(5, {});
  history.steps.refuse(["createJob"]);
  history.pass(30);
  expect(history.finish()).toEqual([]);
  expect(history.announced("Succeeded")).toHaveLength(5);
});

test("a run whose start is refused fails after pendingTimeoutSeconds", () => {
  const history = begin({ catchUp: "Latest", pendingTimeoutSeconds: 20 });
  history.steps.refuse(["patchJob"]);
  history.pass(80);
  expect(history.announced("Failed")).toMatchObject([
    { message: expect.stringMatching(/NeverStarted.*denied by policy/) },
  ]);
  expect(history.world.all("leases")).toEqual([]);
});

test("without a lock, a backlog still runs one at a time", () => {
  const history = begin({ catchUp: "All", lock: false });
  for (let tick = 0; tick < 4; tick++) {
    history.steps.toTheMinute();
    history.steps.cronJobController();
  }
  history.pass(30, 600);
  expect(history.controllers.starts).toMatchObject([{ run: "job0 2027-06-01T12:01:00Z" }]);
});

test.for([1, 2, 3, 4])("a gated run does not start late after a crash at write %i", (writes) => {
  const history = begin({ schedule: "1 * * * *", lockName: "ledger" }, { schedule: "manual", lockName: "ledger" });
  history.steps.toTheMinute();
  history.steps.cronJobController();
  history.operator.watch();
  history.steps.reconcile(0, writes);
  const hadStarted = !history.world.all("jobs")[0].spec.suspend;
  history.steps.wait(3000);
  history.steps.crash();
  history.pass(30);
  expect(history.announced(hadStarted ? "Succeeded" : "Missed")).toHaveLength(1);
});

test.for([
  ["skip", "2027-03-26T12:00:00Z", ["03-27T01:30", "03-28T01:30", "03-29T00:30"]],
  ["repeat", "2027-10-29T12:00:00Z", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]],
])("02:30 runs once on the day when the clocks %s it, and is pinned only around then", ([, start, expected]) => {
  const history = new History(
    [{ schedule: "30 2 * * *", timeZone: "Europe/Berlin", startingDeadlineSeconds: 7200 }],
    decide,
    start,
  );
  const pinned = [];
  for (let step = 0; step < 72 * 2; step++) {
    for (const seconds of [0, 5, 5, 1790]) history.steps.calm(seconds);
    pinned.push(history.world.get("scheduledJobs", "job0").status.pinned);
  }
  expect(history.controllers.starts.map(({ run }) => run.slice(10, 21))).toEqual(expected);
  expect(history.operator.announced.filter(({ message }) => message.startsWith("Run"))).toMatchObject(
    Array(3).fill({ reason: "Succeeded" }),
  );
  expect(pinned.filter(Boolean).length / 2).toBeCloseTo(25.5, 0);
});

test("a pin that is over a year away keeps its CronJob suspended", () => {
  const history = begin({ schedule: "0 0 * 2 1#5" });
  expect(history.world.get("cronJobs", "job0").spec).toMatchObject({ schedule: "0 0 29 2 *", suspend: true });
  expect(history.world.get("scheduledJobs", "job0").status).toMatchObject({
    pinned: true,
    nextRunTime: "2044-02-29T00:00:00Z",
  });
});
