import { expect, it } from "vitest";
import { DAY, formatTime, SECOND } from "../../../core/time.js";
import { localJobOf } from "../../../local/rules/job.js";
import { problemOf } from "../../../local/rules/link.js";
import { addRequest } from "../../../local/rules/requests.js";
import { formatState } from "../../../local/rules/state.js";
import { fileOf, Machine, NOON } from "./machine.js";

/** Noon of this day of January 2027. The 4th is a Monday. */
const jan = (day: number) => NOON + (day - 4) * DAY;
const closed = (...days: number[]) => ({
  closed: days.map((day) => ({ date: formatTime(jan(day)).slice(0, 10), name: "Stocktaking" })),
});
const payroll = (options, calendars) =>
  fileOf(
    { sync: { schedule: "0 12 * * *", except: [{ calendar: "closed" }], ...options }, step: { after: ["sync"] } },
    calendars,
  );
const daysRun = (machine: Machine, from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => from + index).filter(
    (day) => machine.runThrough(jan(day)).length > 0,
  );

it("skips an excepted day by its name, all down the chain, but not a manual run on it", () => {
  const machine = new Machine(payroll({ catchUp: "All" }, closed(5)));
  expect(daysRun(machine, 4, 5)).toEqual([4]);
  expect(machine.state.jobs.sync.runs[0]).toMatchObject({
    reason: "Excepted",
    message: expect.stringContaining("Stocktaking"),
  });
  expect(machine.fatesOf("step")).toEqual(["Succeeded", "Skipped Upstream"]);
  addRequest(machine.state, machine.jobs[0], jan(5) + SECOND);
  expect(machine.runThrough(jan(5) + SECOND)).toEqual(["sync", "step"]);
});

it.each([
  ["NextDay", 8],
  ["PreviousDay", 5],
])("moves an occurrence with %s, and never runs the original, whatever is edited", (whenExcepted, day) => {
  const options = { schedule: "0 12 6 * *", whenExcepted };
  const machine = new Machine(payroll(options, closed(6, 7)));
  const before = daysRun(machine, 4, Math.min(day, 6));
  machine.jobs = payroll(options, closed());
  expect([...before, ...daysRun(machine, Math.min(day, 6), 9)]).toEqual([day]);
  const run = { scheduledTime: formatTime(jan(day)), movedFrom: formatTime(jan(6)) };
  expect([machine.state.jobs.sync.runs, machine.state.jobs.step.runs]).toMatchObject([[run], [run]]);
});

it("tells the steps of a move that an edit undoes", () => {
  const options = { schedule: "0 12 5 * *", whenExcepted: "NextDay" };
  const machine = new Machine(payroll(options, closed(5, 6)));
  daysRun(machine, 4, 6);
  machine.jobs = payroll({ ...options, notAfter: "2027-01-06" }, closed(5, 6));
  expect(daysRun(machine, 6, 8)).toEqual([]);
  expect([machine.fatesOf("sync"), machine.fatesOf("step")]).toEqual([["Missed Excepted"], ["Skipped Upstream"]]);
});

it("judges an outage by the Calendar that it last saw", () => {
  const machine = new Machine(payroll({ catchUp: "All" }, closed(5)));
  machine.drain(jan(4));
  machine.jobs = payroll({ catchUp: "All" }, closed()).slice(0, 1);
  expect(machine.drain(jan(7))).toEqual([2 * 1440, 3 * 1440]);
});

it.each([
  [{}, 'spec.except.0.calendar: there is no Calendar "closed"'],
  [{ closed: [{ date: "2027-02-30" }] }, 'the Calendar "closed" is invalid: days.0.date'],
  [{ closed: [{ day: "2027-02-03" }] }, "days.0.day: a Calendar has no such field"],
])("misses occurrences for want of a Calendar, for good, and lets other jobs run: %j", (calendars, message) => {
  const jobs = (days) =>
    fileOf({ sync: { schedule: "0 12 * * *", catchUp: "All", except: [{ calendar: "closed" }] }, other: {} }, days);
  const machine = new Machine(jobs(calendars));
  expect(problemOf(machine.jobs[0], jan(4))).toMatchObject({
    reason: "CalendarMissing",
    message: expect.stringContaining(message),
  });
  expect(machine.runThrough(jan(4))).toEqual(["other"]);
  machine.jobs = jobs(closed());
  expect(machine.runThrough(jan(6))).toEqual(["sync", "other"]);
  expect(machine.fatesOf("sync")).toEqual(["2 Missed CalendarMissing", "Succeeded"]);
});

it("calls no occurrence missed for want of a Calendar in a pause, and still catches none up", () => {
  const machine = new Machine(payroll({ catchUp: "All" }, {}));
  machine.marks.pauses.set("sync", [{ since: 0 }]);
  machine.tick(jan(4));
  expect([machine.fatesOf("sync"), machine.state.jobs.sync.waiting]).toEqual([["Skipped SchedulingDisabled"], []]);
});

it("drops an occurrence that is still to start when its day becomes excepted", () => {
  const machine = new Machine(payroll({ catchUp: "All" }, closed()));
  machine.tick(jan(4), 0);
  machine.jobs = payroll({ catchUp: "All" }, closed(4, 5));
  expect(machine.runThrough(jan(6))).toEqual(["sync", "step"]);
  expect(machine.state.jobs.sync.runs.filter(({ startTime }) => startTime)).toMatchObject([
    { scheduledTime: formatTime(jan(6)) },
  ]);
});

it("warns once, 30 days before a Calendar's last day", () => {
  const machine = new Machine(payroll({ emailOnFailure: ["ops@example.com"] }, closed(36)));
  machine.runThrough(jan(5));
  expect([machine.owed, formatTime(machine.wakeTime)]).toEqual([[], "2027-01-06T00:00:00Z"]);
  daysRun(machine, 6, 8);
  expect(machine.owed).toEqual(["ops@example.com: CalendarEnding at 00"]);
});

it("has no occurrence outside its bounds, and no alert for that", () => {
  const alerts = { emailOnFailure: ["ops@example.com"], alerts: { noSuccessForSeconds: 30 * 3600 } };
  const machine = new Machine(payroll({ notBefore: "2027-01-06", notAfter: "2027-01-07", ...alerts }, closed()));
  expect([daysRun(machine, 4, 10), machine.passed, machine.owed]).toEqual([[6, 7], [], []]);
});

it("names the field of a bad exception or bound", () => {
  expect(() => payroll({ notBefore: "2027-02-01", notAfter: "2027-01-01" }, {})).toThrow("notAfter: ");
  expect(() => payroll({ except: [{ date: "2027-02-30" }] }, {})).toThrow("except.0.date");
  const [never] = payroll({ except: [{ during: "* 12 * * *" }] }, {});
  expect(problemOf(never, NOON).message).toContain("spec.except: it leaves no occurrence");
});

it("refuses a job in code that runs after itself, as it does one in YAML", () => {
  expect(() => localJobOf({ name: "a_b", options: { after: ["a-b"] } })).toThrow("cannot run after itself");
});

it("stores no reason that the first release would take for damage", () => {
  const machine = new Machine(payroll({}, closed(4)));
  machine.tick(jan(4));
  const { sync, step } = JSON.parse(formatState(machine.state)).jobs;
  expect([...sync.runs, ...step.runs].map(({ reason }) => reason)).toEqual([undefined, undefined]);
  expect(machine.fatesOf("sync")).toEqual(["Skipped Excepted"]);
});
