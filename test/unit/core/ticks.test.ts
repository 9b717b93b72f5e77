import { expect, test } from "vitest";
import { relistActiveJobs, skipRevivedTicks } from "../../../core/decision/ticks.js";
import { MINUTE } from "../../../core/time.js";
import { NOON, stored } from "../../support/objects.js";

const hourly = { schedule: "10 * * * *", timeZone: "UTC", startingDeadlineSeconds: 300 };

test.for([
  ["resuming after a tick", { suspend: true }, {}, 12, "2027-06-01T12:12:01Z"],
  ["resuming before any tick", { suspend: true }, {}, 9, undefined],
  ["resuming after the tick's deadline", { suspend: true }, {}, 20, undefined],
  ["a schedule with a tick just past", {}, { schedule: "5 * * * *" }, 6, "2027-06-01T12:06:01Z"],
  ["a zone with a tick just past", {}, { timeZone: "Asia/Kolkata" }, 41, "2027-06-01T12:41:01Z"],
  ["a longer deadline that reaches an old tick", {}, { startingDeadlineSeconds: 3600 }, 30, "2027-06-01T12:25:01Z"],
  ["another edit, with a tick about to fire", {}, { concurrencyPolicy: "Allow" }, 11, undefined],
])("%s", ([, before, after, minutes, skippedTo]) => {
  const cronJob = { metadata: stored("report"), spec: { ...hourly, ...before } };
  const write = skipRevivedTicks(cronJob, { ...hourly, ...after }, NOON + minutes * MINUTE);
  expect(write?.status.lastScheduleTime).toBe(skippedTo);
});

test("a Job that a skip raced out of status.active is put back", () => {
  const annotations = { "batch.kubernetes.io/cronjob-scheduled-timestamp": "2027-06-01T12:10:00Z" };
  const job = { metadata: stored("report-1", NOON, { annotations }) };
  const cronJob = (status) => ({ metadata: stored("report"), spec: hourly, status });

  expect(relistActiveJobs(cronJob({}), [job])).toBeUndefined();
  const raced = { lastScheduleTime: "2027-06-01T12:10:01Z" };
  const { status } = relistActiveJobs(cronJob(raced), [job]);
  expect(status.active).toMatchObject([{ uid: job.metadata.uid }]);
  expect(relistActiveJobs(cronJob({ ...raced, ...status }), [job])).toBeUndefined();
});
