import { expect, test } from "vitest";
import { diagnosisOf, HEALTHS, healthsIn } from "../../../dashboard/page/health.js";
import { showTime } from "../../../dashboard/page/times.js";
import { diamond } from "../../support/chains.js";
import { incidentAt } from "../../support/incident.js";
import { summaryOf } from "../../../dashboard/summary.js";

const NOW = Date.parse("2027-03-01T08:00:00Z");
const ago = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const failedAt = (minutes: number) => ({ verdict: "Missed", reason: "DeadlinePassed", scheduledTime: ago(minutes) });
const jobWith = (status: object, spec = {}) => ({
  metadata: { name: "work", namespace: "shop" },
  spec: { schedule: "@daily", timeZone: "UTC", ...spec },
  status: { state: "Active", ...status },
});

test.for([
  ["recovered", { lastFailure: failedAt(23 * 60) }],
  ["active", { lastFailure: failedAt(25 * 60) }],
  ["failing", { lastFailure: failedAt(25 * 60), consecutiveFailures: 1, state: "Suspended" }],
  ["active", { nextRunTime: ago(1) }],
  ["blocked", { runs: [{ verdict: "Skipped", reason: "LockHeld" }], ledger: { blocked: { holder: "work-1" } } }],
  ["active", { runs: [{ verdict: "Skipped", reason: "LockHeld" }] }],
  ["overdue", { nextRunTime: ago(2) }],
  ["overdue", { nextRunTime: ago(-60), overdue: { scheduledTime: ago(1), message: "No Job" } }],
  ["undelivered", { conditions: [{ type: "Notified", status: "False", message: "Refused" }] }],
  ["slow", { active: [{ admitted: true, isSlow: true }] }],
  ["bad-annotation", { conditions: [{ type: "AnnotationsValid", status: "False", message: "No time" }] }],
  ["active", { runs: [{ verdict: "Failed", reason: "Stopped" }] }],
  ["ended", { state: "Ended" }],
  [
    "active",
    { active: ["Pool", "Upstream", "Replacing"].map((reason) => ({ waiting: { reason, message: "Waits" } })) },
  ],
  ["unseen", { state: undefined }],
  ["paused", { state: "Suspended" }],
])("the dashboard calls a job %s with the status %j", ([health, status]) => {
  expect(diagnosisOf(summaryOf(jobWith(status)), NOW).health).toBe(health);
});

test.for([
  ...["Lock", "Pool", "Upstream", "Queue", "Paused", "Starting"].map((reason) => [reason, "active"]),
  ...["GateOpen", "NoCronJob", "Refused", "Pending", "JobSuspended"].map((reason) => [reason, "blocked"]),
])("a run that waits with the reason %s says why, and its job is %s", ([reason, health]) => {
  const waiting = { reason, message: 'secret "db" not found' };
  const job = jobWith({ active: [{ jobName: "work-1", admitted: true, waiting }] });
  expect(diagnosisOf(summaryOf(job), NOW)).toEqual({
    health,
    cause: health === "blocked" ? waiting.message : undefined,
    further: [],
  });
  expect(summaryOf(job)).toMatchObject({
    isRunning: undefined,
    waits: health === "active" && reason !== "Starting" ? [waiting.message] : undefined,
  });
});

test("an ordinary wait does not hide another run's obstacle", () => {
  const waits = [{ reason: "Lock", message: "held" }, undefined, { reason: "Refused", message: "exceeded quota" }];
  expect(summaryOf(jobWith({ active: waits.map((waiting) => ({ waiting })) })).blocked).toBe("exceeded quota");
});

test("the page is told of stops and of each pause", () => {
  const { stopped } = incidentAt(NOW);
  expect(summaryOf(stopped)).toMatchObject({ verdicts: ["Stopped"], pauses: [{ by: "dave" }, { by: "alice" }] });
});

test("a step is shown with its parents and its head's zone, and is not overdue while they run", () => {
  const job = summaryOf(diamond([], { nextRunTime: ago(30) })[1]);
  expect(job).toMatchObject({ inWords: "After extract", timeZone: "Europe/Berlin" });
  expect(diagnosisOf(job, NOW).health).toBe("active");
});

const complaint = (type: string, message: string) => ({ type, status: "False", message });

test("no state hides another", () => {
  const status = {
    state: "NotReady",
    consecutiveFailures: 1,
    lastFailure: failedAt(5),
    nextRunTime: ago(3),
    conditions: ["Ready", "Notified", "AnnotationsValid"].map((type) => complaint(type, `Not ${type}`)),
    active: [{ isSlow: true }, { waiting: { reason: "Refused", message: "exceeded quota" } }],
    disabled: { level: "namespace", reason: "migration", others: [{ level: "job", reason: "true" }] },
  };
  const diagnosis = diagnosisOf(summaryOf(jobWith(status, { suspend: true })), NOW);
  const impossible = ["recovered", "unseen", "ended", "active"];
  expect(healthsIn(diagnosis)).toEqual(Object.keys(HEALTHS).filter((health) => !impossible.includes(health)));
  expect(diagnosis.further.filter(({ health }) => health === "paused").map(({ cause }) => cause)).toEqual([
    "Scheduling is disabled for the namespace: migration",
    "Scheduling is disabled for this job: no reason given",
    "spec.suspend is true.",
  ]);
});

test("a job that has ended is also recovered and paused", () => {
  const job = summaryOf(jobWith({ state: "Ended", lastFailure: failedAt(5) }, { suspend: true }));
  expect(healthsIn(diagnosisOf(job, NOW))).toEqual(["recovered", "ended", "paused"]);
});

test("one obstacle behind two states is told once", () => {
  const status = { conditions: [complaint("Ready", "quota")], overdue: { scheduledTime: ago(1), message: "quota" } };
  expect(diagnosisOf(summaryOf(jobWith(status)), NOW)).toEqual({
    health: "not-ready",
    cause: "quota",
    further: [{ health: "overdue", time: ago(1) }],
  });
});

test("a time in cronward's own words is shown like any other, and one in the user's stays", () => {
  const time = "2027-03-01T07:00:00Z";
  const causeOf = (status: object) => diagnosisOf(summaryOf(jobWith(status)), NOW).cause;
  const failure = (verdict: string) => ({
    consecutiveFailures: 1,
    lastFailure: { verdict, reason: "Any", message: time, scheduledTime: time },
  });
  expect(causeOf({ ledger: { blocked: { holder: "work-1", since: time, warned: true } } })).toContain(showTime(time));
  expect(causeOf({ conditions: [complaint("Notified", time)] })).toBe(showTime(time));
  expect(causeOf(failure("Missed"))).toBe(`Missed (Any). ${showTime(time)}`);
  expect(causeOf(failure("Failed"))).toBe(`Failed (Any). ${time}`);
  expect(causeOf({ conditions: [complaint("Ready", time)] })).toBe(time);
  expect(causeOf({ disabled: { level: "job", until: time, reason: time } })).toBe(
    `Scheduling is disabled for this job until ${showTime(time)}: ${time}`,
  );
});
