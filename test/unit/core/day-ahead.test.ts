import { expect, test } from "vitest";
import { withH } from "../../../core/calendar/spread.js";
import { findCollisions } from "../../../core/collisions.js";
import { dayAhead } from "../../../core/day-ahead.js";
import { scheduledJob } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";

const NOW = Date.parse("2027-03-01T11:59:30Z");
const job = (name: string, schedule: string, spec = {}, status = {}) => ({
  metadata: { namespace: "shop", name },
  spec: { schedule, timeZone: "UTC", ...spec },
  status,
});

test.for([
  ["0 3 * * MON", "H 3 * * MON"],
  ["@daily", "H 0 * * *"],
  ["everyFifteenMinutes", "H/15 * * * *"],
  ["5,35 * * * *", "H/30 * * * *"],
  ...["0,10 * * * *", "*/7 * * * *", "* * * * *", "H 3 * * *", "0 3 * * *\n30 3 * * *", "manual", "soon"].map(
    (kept) => [kept, undefined],
  ),
])("with H, %j becomes %j", ([schedule, spread]) => expect(withH(schedule)).toBe(spread));

test("the day counts each start once, leaves paused jobs out, and lists like minutes as one pile", () => {
  const day = dayAhead(
    [
      job("minutely", "0,1 * * * *"),
      job(
        "hourly",
        "mistyped",
        {},
        { state: "NotReady", nextRunTime: "soon", ledger: { eras: [{ schedule: "@hourly", timeZone: "UTC" }] } },
      ),
      job("refused", "@hourly", {}, { state: "NotReady" }),
      job("berlin", "0 4 * * *", { timeZone: "Europe/Berlin" }),
      job("suspended", "@hourly", { suspend: true }),
      job("disabled", "@hourly", {}, { disabled: {} }),
      job("invalid", "soon"),
    ],
    NOW,
  );
  expect(day.starts.reduce((sum, starts) => sum + starts)).toBe(48 + 24 + 1);
  expect(day.piles).toMatchObject([
    {
      size: 3,
      spreadable: 2,
      times: [Date.parse("2027-03-02T03:00:00Z")],
      jobs: [{ name: "hourly" }, { name: "berlin" }, { name: "minutely" }],
    },
    { size: 2, spreadable: 1, times: { length: 23 } },
  ]);
  expect(day.peakWithH).toBe(1);
});

test("the day has an observed CronJob's own ticks, at most one a minute, and offers it no H", () => {
  const anchor = "2027-03-01T11:00:20Z";
  const day = dayAhead(
    [
      observedJob("hourly"),
      observedJob("interval", { schedule: "@every 90m", anchor }),
      observedJob("hasty", { schedule: "@every 20s", anchor }),
      observedJob("suspended", {}, { state: "Suspended" }),
      observedJob("gone", {}, { state: "NotReady", observed: undefined, nextRunTime: undefined }),
    ],
    NOW,
  );
  expect(day.starts.reduce((sum, starts) => sum + starts)).toBe(24 + 16 + 1440);
  expect(day.peakWithH).toBe(3);
  expect(day.piles[0]).toMatchObject({
    spreadable: 0,
    times: { 0: Date.parse("2027-03-01T14:00:00Z"), length: 8 },
    jobs: ["0 * * * *", "@every 90m", "@every 20s"].map((schedule) => ({ schedule, isObserved: true })),
  });
});

test("an observed job has no lock to collide on", () => {
  const managed = scheduledJob({ schedule: "0 * * * *", lockName: "work" });
  expect(findCollisions([managed, observedJob("work")], NOW)).toEqual([]);
  expect(findCollisions([managed, scheduledJob({ schedule: "0 * * * *" }, "work")], NOW)).toHaveLength(2);
});
