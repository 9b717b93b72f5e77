// The calendar against matchers that share no code with it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { timingOf } from "../../../core/calendar/spread.js";
import { DAY, HOUR, MINUTE } from "../../../core/time.js";

const QUARTER = 15 * MINUTE;
const range = (from: number, to: number, step = 1) =>
  Array.from({ length: Math.ceil((to - from) / step) }, (_, index) => from + index * step);

function wallClock(timeZone: string) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  return (time: number) => Date.parse(`${format.format(time)}Z`);
}

/** Watches a zone's clock, a quarter of an hour at a time. */
function byWatching(clock: Map<number, number>, matches: (wall: Date) => boolean, followsRealTime: boolean) {
  const runs = new Set<number>();
  let latest = [...clock.values()][0];
  for (const [time, wall] of clock) {
    if (matches(new Date(wall)) && (followsRealTime || wall > latest)) runs.add(time);
    const skipped = followsRealTime ? [] : range(latest + QUARTER, wall, QUARTER);
    for (const [index, lost] of skipped.entries())
      if (matches(new Date(lost))) runs.add(time + ((index * QUARTER) % HOUR));
    latest = Math.max(latest, wall);
  }
  return [...runs].sort((a, b) => a - b);
}

test("every zone's changes from 2026 to 2030 run each time exactly once", { timeout: 180_000 }, () => {
  const schedules = [
    ["15,30 * * * *", (wall) => [15, 30].includes(wall.getUTCMinutes()), true],
    ["*/15 0-22 * * *", (wall) => wall.getUTCHours() < 23],
    ["0 0 * * SUN", (wall) => wall.getUTCDay() === 0 && wall % DAY === 0],
    ...[0, 1, 2, 3, 23].map((hour) => [`15 ${hour} * * *`, (wall) => wall % DAY === hour * HOUR + QUARTER]),
  ];
  let changes = 0;
  for (const timeZone of Intl.supportedValuesOf("timeZone")) {
    const wall = wallClock(timeZone);
    const differs = (time: number, span: number) => wall(time + span) - wall(time) !== span;
    const weeks = range(Date.UTC(2026, 0), Date.UTC(2031, 0), 7 * DAY).filter((week) => differs(week, 7 * DAY));
    for (const day of weeks.flatMap((week) => range(week, week + 7 * DAY, DAY)).filter((day) => differs(day, DAY))) {
      changes++;
      const [from, to] = [day - 6 * HOUR, day + 30 * HOUR];
      const clock = new Map(range(from, to + 1, QUARTER).map((time) => [time, wall(time)]));
      for (const [schedule, matches, followsRealTime] of schedules) {
        const expected = byWatching(clock, matches, followsRealTime).filter((time) => time > from);
        const actual = [...Calendar.of({ schedule, timeZone }).occurrences(from, to)];
        if (actual.join() !== expected.join()) expect(actual, `${schedule} in ${timeZone}`).toEqual(expected);
      }
    }
  }
  expect(changes).toBeGreaterThan(1000);
});

test("only a job that a change affects is pinned", () => {
  const isPinned = (schedule: string, time: string) =>
    Calendar.of({ schedule, timeZone: "Europe/Berlin" }).needsPin(Date.parse(time));
  expect(
    ["30 2 * * *", "0 5 * * *", "*/5 * * * *", "30 2 * * MON"].map((schedule) =>
      isPinned(schedule, "2027-10-31T01:30:00Z"),
    ),
  ).toEqual([true, false, false, false]);
  expect(["2027-10-29T12:00:00Z", "2027-10-31T02:30:00Z"].map((time) => isPinned("30 2 * * *", time))).toEqual([
    false,
    false,
  ]);
});

const field = (values: number[]) => fc.oneof(fc.constant("*"), fc.subarray(values, { minLength: 1 }).map(String));
const line = fc.tuple(
  fc.constantFrom("0", "30", "0,30"),
  fc.constantFrom("3", "3,9"),
  field([1, 15, 29]),
  field([2, 3]),
  field([0, 5, 7]),
);

test("several expressions run at the union of their times, and so does the native one that stands for them", () => {
  const [from, to] = [Date.UTC(2028, 0, 20), Date.UTC(2028, 3, 5)];
  const has = (text: string, ...values: number[]) =>
    text === "*" || values.some((value) => text.split(",").includes(String(value)));
  const matches = ([minute, hour, day, month, weekday], date: Date) => {
    const days = [has(day, date.getUTCDate()), has(weekday, date.getUTCDay(), date.getUTCDay() + 7)];
    const isDay = day === "*" || weekday === "*" ? days.every(Boolean) : days.some(Boolean);
    return (
      isDay && has(minute, date.getUTCMinutes()) && has(hour, date.getUTCHours()) && has(month, date.getUTCMonth() + 1)
    );
  };
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
    const calendar = Calendar.of({ schedule: lines.map((fields) => fields.join(" ")).join("\n"), timeZone: "UTC" });
    const timesOf = (lines) =>
      range(from, to, 30 * MINUTE).filter((time) => lines.some((fields) => matches(fields, new Date(time))));
    expect([...calendar.occurrences(from, to)]).toEqual(timesOf(lines));
    if (calendar.native) expect(timesOf([calendar.native.schedule.split(" ")])).toEqual(timesOf(lines));
    else expect(lines.length).toBeGreaterThan(1);
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});

test("a series has the occurrences that going through them one by one gives", () => {
  const dense = fc.constantFrom("* * * * *", "*/7 0-3,23 * * *", "30 2 * * *", "0 0 L * *", "15 1 * * SUN#1", "manual");
  const schedule = fc.oneof(
    dense,
    fc.array(line, { minLength: 1, maxLength: 3 }).map((lines) => lines.map((fields) => fields.join(" ")).join("\n")),
  );
  // Changes of half an hour, of two hours, at midnight, and of a whole day.
  const zones = ["UTC", "Europe/Berlin", "Australia/Lord_Howe", "Antarctica/Troll", "America/Santiago", "Pacific/Apia"];
  const span = fc.oneof(fc.integer({ min: 0, max: 3 * HOUR }), fc.integer({ min: 0, max: 3 * DAY }));
  const property = fc.property(schedule, fc.constantFrom(...zones), fc.nat(), span, span, (...given) => {
    const [schedule, timeZone, pick, before, after] = given;
    const calendar = Calendar.of({ schedule, timeZone });
    const changes = calendar.zone.changesIn(Date.UTC(2011, 8), Date.UTC(2012, 11));
    const middle = changes[pick % changes.length]?.at ?? Date.UTC(2028, 2);
    const scale = schedule === "* * * * *" ? 1 : 1 + (pick % 3) * 30;
    const from = middle - (pick % 5 === 0 ? -1 : scale) * before;
    const to = Math.max(from, middle) + scale * after;
    const [series, expected] = [calendar.series(from, to), [...calendar.occurrences(from, to)]];
    expect([series.length, series.slice(0).join()]).toEqual([expected.length, expected.join()]);
    const index = pick % (expected.length + 1);
    expect(series.slice(index, index + 30)).toEqual(expected.slice(index, index + 30));
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

const spread = (schedule: string, name: string) =>
  timingOf({ metadata: { namespace: "shop", name }, spec: { schedule, timeZone: "UTC" } }).schedule;

test("H keeps the values that users' schedules rest on", () => {
  expect(["H * * * *", "H/15 * * * *", "h H(1-5) H * THU"].map((schedule) => spread(schedule, "backup")))
    .toMatchInlineSnapshot(`
    [
      "18 * * * *",
      "3-48/15 * * * *",
      "18 3 24 * THU",
    ]
  `);
});

test("H stays within its range, and runs as often as its step says", () => {
  const property = fc.property(fc.string(), (name) => {
    const [{ minutes, hours, days }] = Calendar.of({
      schedule: spread("H/15 H(1-5) H * *", name),
      timeZone: "UTC",
    }).expressions;
    expect(minutes.values.map((minute) => minute - minutes.values[0])).toEqual([0, 15, 30, 45]);
    expect([1, 2, 3, 4, 5]).toContain(hours.values[0]);
    expect(days.values[0]).toBeLessThanOrEqual(28);
  });
  fc.assert(property, { seed: 5 });
});
