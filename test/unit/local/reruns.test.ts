import { expect, it } from "vitest";
import { formatTime, HOUR } from "../../../core/time.js";
import { readTime } from "../../../core/written-time.js";
import { addRequest, addRerun } from "../../../local/rules/requests.js";
import { at, jobOf, Machine } from "./machine.js";

const rerun = (machine: Machine, minute: number, time?: string) =>
  addRerun(machine.state, machine.jobs[0], at(minute), { at: time && readTime(time), by: "ann" });

function failedAtNoon(options = {}) {
  const machine = new Machine([jobOf({ schedule: "0 * * * *", ...options })]);
  machine.finish(at(0), machine.tick(at(0)), "Failed");
  return machine;
}

it("reruns the latest failure in a pause, with its own time and a verdict of its own", () => {
  const machine = failedAtNoon();
  machine.marks.pauses.set("sync", [{ since: at(1) }]);
  rerun(machine, 2);
  expect(machine.drain(at(2))).toEqual([0]);
  const { runs, streak } = machine.state.jobs.sync;
  expect(runs).toMatchObject([{ trigger: "Rerun", by: "ann", verdict: "Succeeded" }, { verdict: "Failed" }]);
  expect([runs[0].jobName === runs[1].jobName, streak.consecutiveFailures]).toEqual([false, 0]);
  expect(() => rerun(machine, 3)).toThrow("No run in the history of sync is Failed or Missed");
});

it("waits for the lock with no deadline, and leaves the streak to the newest occurrence", () => {
  const machine = failedAtNoon();
  const holder = machine.tick(at(60));
  rerun(machine, 61);
  expect(() => rerun(machine, 62)).toThrow("has not ended");
  expect(machine.tick(at(90))).toEqual([]);
  machine.finish(at(91), holder, "Failed");
  expect(machine.drain(at(91))).toEqual([0]);
  expect(machine.state.jobs.sync).toMatchObject({
    streak: { consecutiveFailures: 2 },
    runs: [{ verdict: "Failed" }, {}, {}],
  });
});

it.each([
  ["2027-01-04T12:30", "is no occurrence of sync"],
  ["2027-01-04T13:00", "has no verdict yet"],
  ["2027-01-04T11:00", "did not exist at 2027-01-04T11:00:00Z. Trigger a run instead."],
])("refuses %s", (time, message) => {
  expect(() => rerun(failedAtNoon(), 5, time)).toThrow(message);
});

it("reruns a manual run, unless that had a payload of its own", () => {
  const machine = failedAtNoon();
  for (const [minute, payload] of [[1, "{}"], [2]] as const) {
    addRequest(machine.state, machine.jobs[0], at(minute), { payload });
    machine.finish(at(minute), machine.tick(at(minute)), "Failed");
  }
  expect(() => rerun(machine, 3, formatTime(at(1)))).toThrow("had a payload of its own");
  expect(rerun(machine, 3).scheduledTime).toBe(at(2));
});

it("keeps as many verdicts as keep says, and reruns one that has left them", () => {
  const machine = failedAtNoon({ keep: { verdicts: 30 } });
  for (let hour = 1; hour <= 35; hour++) machine.drain(at(0) + hour * HOUR);
  expect(machine.state.jobs.sync.runs).toHaveLength(30);
  machine.jobs = [jobOf({ schedule: "0 * * * *", keep: { verdicts: 2, failures: 9 } })];
  machine.tick(at(35 * 60 + 1));
  expect([machine.state.jobs.sync.runs.length, machine.jobs[0].ignored]).toEqual([2, ["keep.failures"]]);
  expect(rerun(machine, 35 * 60 + 1, "2027-01-04T12:00").scheduledTime).toBe(at(0));
});

it("shows an older occurrence's rerun until the next claim, also where only one verdict is kept", () => {
  const machine = failedAtNoon({ keep: { verdicts: 1 } });
  machine.drain(at(60));
  rerun(machine, 61, "2027-01-04T12:00");
  machine.finish(at(61), machine.tick(at(61)), "Succeeded");
  expect(machine.state.jobs.sync.runs.map(({ trigger }) => trigger)).toEqual(["Schedule", "Rerun"]);
  machine.tick(at(62));
  expect(machine.state.jobs.sync.runs).toHaveLength(1);
});
