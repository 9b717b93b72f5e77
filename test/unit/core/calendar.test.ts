import { describe, expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { InputError } from "../../../core/errors.js";
import { formatTime } from "../../../core/time.js";
import { cronOracleRows, hasCronOracle } from "../../support/cron-oracle.js";

function nextTimes(schedule: string, timeZone: string, after: string, count: number) {
  const calendar = Calendar.of({ schedule, timeZone });
  let time = Date.parse(after);
  return Array.from({ length: count }, () => formatTime((time = calendar.next(time))));
}

test.for([
  ["everyMinute", "* * * * *"],
  ["everyFiveMinutes", "*/5 * * * *"],
  ["everyTenMinutes", "*/10 * * * *"],
  ["everyFifteenMinutes", "*/15 * * * *"],
  ["EVERYHALFHOUR", "*/30 * * * *"],
  ["everyHour", "0 * * * *"],
  ["@Midnight", "0 0 * * *"],
  ["0 0 * * 7", "0 0 * * 0"],
  ["0 22-1 * * FRI-MON", "0 0,1,22,23 * * 0,1,5,6"],
  ["0 0 L 1,3 *", "0 0 31 1,3 *"],
  ["0 8 * * *\r\n\r\n0 20 * * *", "0 8,20 * * *"],
  ["0 8 1 * *\n0 8 * * MON", "0 8 1 * 1"],
  ["0 8 * * *\n30 20 * * *", undefined],
  ["0 0 L * *", undefined],
  [" 0\t3  * * MON\r\n", "0 3 * * MON"],
])("%j is given to Kubernetes as %s", ([schedule, native]) => {
  expect(Calendar.of({ schedule, timeZone: "UTC" }).native?.schedule).toBe(native);
});

test.for([
  ["61 * * * *", /schedule: minute 61 does not exist. Use 0 to 59/],
  ["0 0 30 2 *", /never fires/],
  ["0 0 0 * * *", /Seconds are not supported/],
  ["CRON_TZ=UTC 0 0 * * *", /timeZone/],
  ["@reboot", /not a schedule/],
  ["*/0 * * * *", /step/],
  ["0 0 * * 1#6", /never comes/],
  ["0 0 31W 2 *", /never fires/],
  ["0 0 * * *\n".repeat(21), /21 expressions/],
  [`${"0,".repeat(600)}0 * * * *`, /1 KB/],
])("mistake %# is refused", ([schedule, message]) => {
  expect(() => Calendar.of({ schedule, timeZone: "UTC" })).toThrow(message);
});

test.for([
  ["0 0 L * *", ["01-31", "02-28", "03-31"]],
  ["0 0 * * 5L", ["01-29", "02-26", "03-26"]],
  ["0 0 * * mon#2", ["01-11", "02-08", "03-08"]],
  ["0 0 1W 5,8,9 *", ["05-03", "08-02", "09-01"]],
  ["0 0 15W 5,8,9 *", ["05-14", "08-16", "09-15"]],
  ["0 0 LW * *", ["01-29", "02-26", "03-31"]],
  ["0 0 1-15 8 +FRI,SUN", ["08-01", "08-06", "08-08"]],
  ["0 0 L * *\n0 0 31 * *", ["01-31", "02-28", "03-31"]],
])("%j falls on the right days of 2027", ([schedule, days]) => {
  expect(nextTimes(schedule, "UTC", "2027-01-01T00:00:00Z", 3).map((time) => time.slice(5, 10))).toEqual(days);
});

test("an abbreviation or a city gets suggestions", () => {
  expect(() => Calendar.of({ schedule: "@daily", timeZone: "PST" })).toThrow(/America\/Los_Angeles/);
  expect(() => Calendar.of({ schedule: "@daily", timeZone: "new york" })).toThrow(/America\/New_York/);
});

test("a fixed hour runs once on both daylight-saving days", () => {
  expect(nextTimes("30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", 2)).toEqual([
    "2027-03-28T01:30:00Z",
    "2027-03-29T00:30:00Z",
  ]);
  expect(nextTimes("30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", 2)).toEqual([
    "2027-10-31T00:30:00Z",
    "2027-11-01T01:30:00Z",
  ]);
});

test("an hourly job follows real time", () => {
  expect(nextTimes("30 * * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", 2)).toEqual([
    "2027-10-31T00:30:00Z",
    "2027-10-31T01:30:00Z",
  ]);
});

describe.skipIf(!hasCronOracle)("against Kubernetes' cron library", () => {
  test("the times agree away from changes of offset", () => {
    const plain = cronOracleRows().filter((row) => row.nearOffsetChange === false);
    expect(plain.length).toBeGreaterThan(700);
    for (const { schedule, timeZone, after, next } of plain) {
      expect(nextTimes(schedule, timeZone, after, 5), `${schedule} in ${timeZone}`).toEqual(next);
    }
  });

  test("wherever a native CronJob would differ, the job is pinned", () => {
    let differing = 0;
    for (const { schedule, timeZone, after, next } of cronOracleRows().filter((row) => row.nearOffsetChange)) {
      const calendar = Calendar.of({ schedule, timeZone });
      for (const [index, theirs] of next.map(Date.parse).entries()) {
        const ours = calendar.next(Date.parse(next[index - 1] ?? after));
        if (ours === theirs) continue;
        differing++;
        expect(calendar.needsPin(Math.min(ours, theirs)), `${schedule} in ${timeZone} at ${next[index]}`).toBe(true);
      }
    }
    expect(differing).toBeGreaterThan(20);
  });

  test("what it rejects is rejected", () => {
    const invalid = cronOracleRows().filter((row) => row.error);
    expect(invalid.length).toBeGreaterThan(50);
    for (const { schedule } of invalid) {
      expect(() => Calendar.of({ schedule, timeZone: "UTC" }), schedule).toThrow(InputError);
    }
  });
});
