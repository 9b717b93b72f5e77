// How the dashboard shows a job that only observes its CronJob.
import { expect, test } from "vitest";
import { diagnosisOf } from "../../../dashboard/page/health.js";
import { NOON } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";
import { summaryOf } from "../../../dashboard/summary.js";

test("neither @every nor a missing CronJob is taken for a manual job", () => {
  const [every, missing] = [
    observedJob("a", { schedule: "@every 90m" }),
    observedJob("b", {}, { observed: undefined }),
  ];
  expect(summaryOf(every).schedule).toBe("@every 90m");
  expect(summaryOf(every).inWords ?? "").not.toContain("triggered");
  expect(summaryOf(missing)).toMatchObject({ schedule: "", inWords: undefined });
});

test("a suspension is the CronJob's", () => {
  const job = summaryOf(observedJob("work", {}, { state: "Suspended" }));
  expect(diagnosisOf(job, NOON)).toEqual({ health: "paused", cause: "Its CronJob is suspended.", further: [] });
});
