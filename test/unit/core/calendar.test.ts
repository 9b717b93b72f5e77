import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { InputError } from "../../../core/errors.js";
import { formatTime } from "../../../core/time.js";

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
  [" 0\t3  * * MON\r\n", "0 3 * * MON"],
])("%j is given to Kubernetes as %s", ([schedule, native]) => {
  expect(Calendar.of({ schedule, timeZone: "UTC" }).native.schedule).toBe(native);
});

test.for([
  ["61 * * * *", /schedule: minute 61 does not exist. Use 0 to 59/],
  ["0 0 30 2 *", /never fires/],
  ["0 0 0 * * *", /Seconds are not supported/],
  ["CRON_TZ=UTC 0 0 * * *", /timeZone/],
  ["@reboot", /not a schedule/],
  ["*/0 * * * *", /step/],
])("%s is refused", ([schedule, message]) => {
  expect(() => Calendar.of({ schedule, timeZone: "UTC" })).toThrow(message);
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

const ORACLE = new URL("../../../../shared/cron/kubernetes-oracle.jsonl", import.meta.url);

describe.skipIf(!existsSync(ORACLE))("against Kubernetes' cron library", () => {
  const rows = () =>
    readFileSync(ORACLE, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  test("the times agree away from changes of offset", () => {
    const plain = rows().filter((row) => row.nearOffsetChange === false);
    expect(plain.length).toBeGreaterThan(700);
    for (const { schedule, timeZone, after, next } of plain) {
      expect(nextTimes(schedule, timeZone, after, 5), `${schedule} in ${timeZone}`).toEqual(next);
    }
  });

  test("what it rejects is rejected", () => {
    const invalid = rows().filter((row) => row.error);
    expect(invalid.length).toBeGreaterThan(50);
    for (const { schedule } of invalid) {
      expect(() => Calendar.of({ schedule, timeZone: "UTC" }), schedule).toThrow(InputError);
    }
  });
});
