import { expect, test } from "vitest";
import { diagnosisOf } from "../../../dashboard/page/health.js";
import { diamond, step } from "../../support/chains.js";
import { incidentAt } from "../../support/incident.js";
import { summaryOf } from "../../../dashboard/summary.js";

const NOW = Date.parse("2027-03-01T08:00:00Z");
const ago = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const failedAt = (minutes: number) => ({ verdict: "Missed", reason: "DeadlinePassed", scheduledTime: ago(minutes) });
const jobWith = (status: object) => ({
  metadata: { name: "work", namespace: "shop" },
  spec: { schedule: "@daily", timeZone: "UTC" },
  status: { state: "Active", ...status },
});

test.for([
  ["recovered", { lastFailure: failedAt(23 * 60) }],
  ["active", { lastFailure: failedAt(25 * 60) }],
  ["failing", { lastFailure: failedAt(25 * 60), consecutiveFailures: 1, state: "Suspended" }],
  ["active", { nextRunTime: ago(1) }],
  ["blocked", { runs: [{ verdict: "Skipped", reason: "LockHeld" }], ledger: { blocked: { holder: "work-1" } } }],
  ["active", { runs: [{ verdict: "Skipped", reason: "LockHeld" }] }],
  ["overdue", { nextRunTime: ago(3) }],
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
  ...["Lock", "Queue", "Paused", "Starting"].map((reason) => [reason, "active"]),
  ...["GateOpen", "NoCronJob", "Refused", "Pending", "JobSuspended"].map((reason) => [reason, "blocked"]),
])("a run that waits with the reason %s says why, and its job is %s", ([reason, health]) => {
  const waiting = { reason, message: 'secret "db" not found' };
  const job = jobWith({ active: [{ jobName: "work-1", admitted: true, waiting }] });
  expect(diagnosisOf(summaryOf(job), NOW)).toEqual({
    health,
    cause: health === "blocked" ? waiting.message : undefined,
  });
  expect(summaryOf(job).isRunning).toBe(false);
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

test("a job says which pool it waits for", () => {
  const spec = { pool: { name: "tenants", size: 1 } };
  const waiter = step("b", [], { active: [{ jobName: "b-1", waiting: { reason: "Pool" } }] }, spec);
  expect(summaryOf(waiter).waitsForPool).toBe("tenants");
});
