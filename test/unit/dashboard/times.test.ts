import { afterAll, expect, test, vi } from "vitest";
import { DAY, formatTime, HOUR, MINUTE, SECOND } from "../../../core/time.js";
import { describeTimes } from "../../../dashboard/page/day.js";
import { distanceTo, showTime } from "../../../dashboard/page/times.js";

// The page reads its zone and its token as it loads.
vi.hoisted(() => vi.stubEnv("TZ", "America/New_York").stubGlobal("location", new URL("http://127.0.0.1/")));

const NOW = Date.parse("2027-03-01T17:00:00Z");
vi.setSystemTime(NOW);
afterAll(() => void vi.useRealTimers());

test("a time names its zone, and its year unless that is this one", () => {
  expect(showTime("2027-03-01T17:00:00Z")).toMatch(/12:00 (EST|GMT-5)$/);
  expect(showTime("2027-07-01T17:00:00Z")).toMatch(/13:00 (EDT|GMT-4)$/);
  expect(showTime("2028-02-29T17:00:00Z")).toContain("2028");
  expect(showTime("2027-01-01T03:00:00Z")).toContain("2026");
  expect(showTime("2028-01-01T03:00:00Z")).not.toMatch(/202\d/);
});

test.for([
  [47 * HOUR, "in 1d 23h"],
  [2 * DAY - MINUTE, "in 2d"],
  [119 * MINUTE, "in 1h 59m"],
  [HOUR - SECOND, "in 1h"],
  [-400 * DAY - HOUR, "400d ago"],
  [-30 * SECOND, "<1m ago"],
  [2 * SECOND, "now"],
])("%i ms off is %s", ([offset, words]) => expect(distanceTo(formatTime(NOW + offset), NOW)).toBe(words));

test.for([
  [[0, 30], "at 12:00, 12:30"],
  [[0, 60, 120, 180], "every 1h from 12:00, 4 times"],
  [[0, 1, 60, 61, 120], "at 12:00, 12:01, 13:00 and 2 more times"],
])("a pile at the minutes %j starts %s", ([minutes, words]) => {
  expect(describeTimes(minutes.map((minute) => NOW + minute * MINUTE))).toBe(words);
});
