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

test("the day counts each start once, leaves paused jobs out, and each job in one pile", async () => {
  const day = await dayAhead(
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
  const busiest = { time: Date.parse("2027-03-02T03:00:00Z"), starts: 3 };
  expect(day.piles).toMatchObject([
    { busiest, times: { length: 48 }, jobs: [{ name: "minutely", withH: undefined }] },
    { busiest, times: { length: 24 }, jobs: [{ name: "hourly", withH: "H * * * *" }] },
    { busiest, times: [busiest.time], jobs: [{ name: "berlin", timeZone: "Europe/Berlin" }] },
  ]);
  expect(Math.max(...day.spreadable)).toBe(2);
  expect(day.peakWithH).toBe(1);
});

test("the day has an observed CronJob's own ticks, at most one a minute, and offers it no H", async () => {
  const anchor = "2027-03-01T11:00:20Z";
  const day = await dayAhead(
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
  expect(day.piles).toMatchObject(
    ["0 * * * *", "@every 90m", "@every 20s"].map((schedule) => ({
      busiest: { time: Date.parse("2027-03-01T14:00:00Z"), starts: 3 },
      jobs: [{ schedule, isObserved: true, withH: undefined }],
    })),
  );
});

const times = (length: number, make: (index: number) => object) => Array.from({ length }, (_, index) => make(index));
const at = (clock: string) => Date.parse(`2027-03-02T${clock}:00Z`);

test("hourly jobs are one pile whatever joins them, and do not hide the backups", async () => {
  const { piles } = await dayAhead(
    [
      ...times(10, (index) => job(`hourly-${index}`, index % 2 ? "@hourly" : "0 */1 * * *")),
      ...times(10, (index) => job(`report-${index}`, `0 ${index} * * *`)),
      ...times(10, (index) => job(`backup-${index}`, "30 3 * * *")),
      job("alone", "17 3 * * *"),
    ],
    NOW,
  );
  expect(piles).toMatchObject([
    { jobs: { length: 10 }, times: { length: 24 }, busiest: { starts: 11 } },
    { jobs: times(10, (index) => ({ name: `backup-${index}` })), times: [at("03:30")], busiest: { starts: 10 } },
    ...times(10, (index) => ({ jobs: [{ name: `report-${index}` }], times: [at(`0${index}:00`)] })),
  ]);
});

test("a pile has only the times that all its jobs share", async () => {
  const { piles } = await dayAhead([job("a", "0 1,2,3 * * *"), job("b", "0 2,3,4 * * *")], NOW);
  expect(piles).toMatchObject([{ jobs: { length: 2 }, times: [at("02:00"), at("03:00")] }]);
});

test("an observed job has no lock to collide on", () => {
  const managed = scheduledJob({ schedule: "0 * * * *", lockName: "work" });
  expect(findCollisions([managed, observedJob("work")], NOW)).toEqual([]);
  expect(findCollisions([managed, scheduledJob({ schedule: "0 * * * *" }, "work")], NOW)).toHaveLength(2);
});

test("gives way before each agenda, and not for each job that shares one", async () => {
  const jobs = [job("a", "0-9 1 * * *"), job("b", "0-9 1 * * *"), job("c", "0-9 2 * * *")];
  let turns = 0;
  await dayAhead(jobs, NOW, () => turns++);
  // Once as they are, and once with H.
  expect(turns).toBe(4);
});
