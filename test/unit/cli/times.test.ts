import { expect, test } from "vitest";
import { duration, writtenTime } from "../../../cli/flag-values.js";
import { instantOf, rangeEndOf } from "../../../core/written-time.js";
import { Calendar } from "../../../core/calendar/calendar.js";
import { Zone } from "../../../core/calendar/zone.js";
import { Agenda } from "../../../core/policy/agenda/agenda.js";
import { backfillTimes } from "../../../core/requests.js";
import { formatTime } from "../../../core/time.js";

const NOW = Date.parse("2026-12-10T12:00:00Z");

function backfill(schedule: string, timeZone: string, from: string, to: string) {
  const calendar = Calendar.of({ schedule, timeZone });
  const { zone } = calendar;
  const range = { from: instantOf(writtenTime(from), zone), to: rangeEndOf(writtenTime(to), zone, NOW) };
  return backfillTimes(Agenda.bare(calendar), range, NOW).map((time) => zone.localTime(time));
}

test.for([
  ["2026-07-01", "2026-06-30T22:00:00Z"],
  ["2026-07-01 08:00", "2026-07-01T06:00:00Z"],
  ["2026-07-01t08:00:30z", "2026-07-01T08:00:30Z"],
  ["2026-07-01T08:00-05:00", "2026-07-01T13:00:00Z"],
  ["2026-03-29T02:30", "2026-03-29T01:30:00Z"],
  ["2026-10-25T02:30", "2026-10-25T00:30:00Z"],
  ["2026-10-25T03:00", "2026-10-25T02:00:00Z"],
])("in Berlin, %s is %s", ([text, instant]) => {
  expect(formatTime(instantOf(writtenTime(text), Zone.named("Europe/Berlin")))).toBe(instant);
});

test.for([
  ["2026-02-29", "There is no day 2026-02-29."],
  ["2026-13-01T08:00Z", "There is no day 2026-13-01."],
  ["2026-11-01T25:00", "There is no time 25:00."],
  ["2026-11-01T08:00+25:00", "There is no time 08:00+25:00."],
  ["yesterday", "Give a date or a time"],
  ["2026-11-01Z", "Give a date or a time"],
])("%s is refused", ([text, message]) => {
  expect(() => writtenTime(text)).toThrow(message);
});

test.for(["UTC", "America/New_York", "Pacific/Kiritimati"])("three dates in %s are three runs", (zone) => {
  for (const schedule of ["0 0 * * *", "0 3 * * *", "59 23 * * *"]) {
    const days = backfill(schedule, zone, "2026-11-01", "2026-11-03").map((time) => time.slice(0, 10));
    expect(days).toEqual(["2026-11-01", "2026-11-02", "2026-11-03"]);
  }
});

test.for([
  ["Europe/Berlin", "2026-03-29", 23],
  ["Europe/Berlin", "2026-10-25", 25],
  // These change their clocks at midnight.
  ["America/Santiago", "2026-04-04", 25],
  ["America/Santiago", "2026-04-05", 24],
  ["America/Santiago", "2026-09-05", 24],
  ["America/Santiago", "2026-09-06", 23],
  ["America/Havana", "2026-11-01", 25],
])("in %s, %s has %i hourly runs", ([zone, day, hours]) => {
  expect(backfill("0 * * * *", zone, day, day).map((time) => time.slice(0, 10))).toEqual(Array(hours).fill(day));
});

test("a time that the clocks skip finds the run that was moved from it", () => {
  const time = "2026-03-29T02:30";
  expect(backfill("30 2 * * *", "Europe/Berlin", time, time)).toEqual(["2026-03-29T03:30:00+02:00"]);
});

test("today as the end means up to now, and today is the job's", () => {
  expect(backfill("0 3,15 * * *", "UTC", "2026-12-10", "2026-12-10")).toEqual(["2026-12-10T03:00:00+00:00"]);
  expect(backfill("0 * * * *", "Pacific/Auckland", "2026-12-11", "2026-12-11")).toHaveLength(2);
  expect(() => backfill("0 3 * * *", "UTC", "2026-12-09", "2026-12-11")).toThrow("future");
  expect(() => backfill("0 3 * * *", "UTC", "2026-12-09", "2026-12-10T13:00")).toThrow("future");
});

test.for([
  ["90s", 90],
  ["2H", 7200],
  ["1h30m", 5400],
  ["1.5d", 129_600],
])("%s lasts %i s", ([text, seconds]) => {
  expect(duration(text)).toBe(seconds * 1000);
});

test.for([
  ["2", "Give a unit, such as 2m or 2h."],
  ...["0s", "-1h", "1h30", "5ms", "2 months", ""].map((text) => [text, "Give a duration"]),
])("the duration %j is refused", ([text, message]) => {
  expect(() => duration(text)).toThrow(message);
});
