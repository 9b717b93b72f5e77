import { expect, test } from "vitest";
import { summaryOf } from "../../../cli/dashboard/job-views.js";
import { findingOf } from "../../../cli/dashboard/page/health.js";

const NOW = Date.parse("2027-03-01T08:00:00Z");
const ago = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const failedAt = (minutes: number) => ({ verdict: "Missed", reason: "DeadlinePassed", scheduledTime: ago(minutes) });

test.for([
  ["recovered", { lastFailure: failedAt(23 * 60) }],
  ["active", { lastFailure: failedAt(25 * 60) }],
  ["failing", { lastFailure: failedAt(25 * 60), consecutiveFailures: 1, state: "Suspended" }],
  ["active", { nextRunTime: ago(1) }],
  ["blocked", { runs: [{ verdict: "Skipped", reason: "LockHeld" }], ledger: { blocked: { holder: "work-1" } } }],
  ["active", { runs: [{ verdict: "Skipped", reason: "LockHeld" }] }],
  ["overdue", { nextRunTime: ago(3) }],
  ["undelivered", { conditions: [{ type: "Notified", status: "False", message: "Refused" }] }],
  ["unseen", { state: undefined }],
  ["paused", { state: "Suspended" }],
])("the dashboard calls a job %s with the status %j", ([health, status]) => {
  const job = {
    metadata: { name: "work" },
    spec: { schedule: "@daily", timeZone: "UTC" },
    status: { state: "Active", ...status },
  };
  expect(findingOf(summaryOf(job), NOW).health).toBe(health);
});
