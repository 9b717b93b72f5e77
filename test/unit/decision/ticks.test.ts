import { expect, test } from "vitest";
import { skipRevivedTicks } from "../../../core/decision/cronjob/ticks.js";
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
