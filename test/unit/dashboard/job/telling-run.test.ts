import { expect, test } from "vitest";
import { tellingRunOf } from "../../../../dashboard/page/job/telling-run.js";

const ran = (jobName: string, endTime: string) => ({ jobName, startTime: "00:00", endTime });
const [failure, success, rerun] = [ran("failure", "02:00"), ran("success", "03:00"), ran("rerun", "04:00")];
const failing = { active: [], runs: [failure], lastFailure: failure, consecutiveFailures: 1 };
const recovered = { ...failing, runs: [success, failure], consecutiveFailures: 0 };

test.for([
  ["the failure of a failing job", failing, undefined, "failure"],
  ["a run that goes on, also in a failing job", { ...failing, active: [{ jobName: "new" }] }, "failure", "new"],
  ["the same of two that go on", { ...failing, active: [{ jobName: "a" }, { jobName: "b" }] }, "b", "b"],
  [
    "the failure, while the next run waits its turn",
    { ...failing, active: [{ waiting: { reason: "Lock" } }] },
    undefined,
    "failure",
  ],
  ["the success of a job that has recovered", recovered, "failure", "success"],
  ["a watched rerun of an old occurrence", { ...failing, runs: [failure, rerun] }, "rerun", "rerun"],
])("a job's page opens %s", ([, job, shown, jobName]) => {
  expect(tellingRunOf(job, shown).jobName).toBe(jobName);
});
