// When Kubernetes fires a plain CronJob, and which schedules it takes.
import { describe, expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { readCronJobSchedule, refusalOfSchedule } from "../../../core/calendar/ticks.js";
import { InputError } from "../../../core/errors.js";
import { formatTime } from "../../../core/time.js";
import { cronOracleRows, hasCronOracle } from "../../support/cron-oracle.js";

function ticks(schedule: string, after: string, count: number, { timeZone = "UTC", anchor = undefined } = {}) {
  const calendar = Calendar.of({ schedule, timeZone, observed: { anchor } });
  let time = Date.parse(after);
  return Array.from({ length: count }, () => formatTime((time = calendar.next(time))));
}

describe("when the clocks change", () => {
  const inBerlin = { timeZone: "Europe/Berlin" };

  test("a time that is skipped has no tick", () => {
    expect(ticks("30 2 * * *", "2027-03-27T00:00:00Z", 2, inBerlin)).toEqual([
      "2027-03-27T01:30:00Z",
      "2027-03-29T00:30:00Z",
    ]);
  });

  test("a time that is repeated has two", () => {
    expect(ticks("30 2 * * *", "2027-10-30T12:00:00Z", 3, inBerlin)).toEqual([
      "2027-10-31T00:30:00Z",
      "2027-10-31T01:30:00Z",
      "2027-11-01T01:30:00Z",
    ]);
  });

  // The next two are the answers of robfig/cron 3.0.1.
  test("a day with no midnight is passed over, east of Greenwich, so a managed job is pinned on it", () => {
    const timing = { schedule: "0 9 * * 5", timeZone: "Africa/Cairo" };
    expect(ticks(timing.schedule, "2027-04-23T07:00:00Z", 1, timing)).toEqual(["2027-05-07T06:00:00Z"]);
    expect(Calendar.of(timing).needsPin(Date.parse("2027-04-30T06:00:00Z"))).toBe(true);
  });

  test("a change of half an hour can cost a tick a week later", () => {
    expect(ticks("0 0 * * 0", "2027-04-03T13:00:00Z", 1, { timeZone: "Australia/Lord_Howe" })).toEqual([
      "2027-04-17T13:30:00Z",
    ]);
  });

  test("ticks go forward even where the library answers with a time that has passed", () => {
    expect(ticks("15,45 3 * * *", "2027-04-03T14:00:00Z", 2, { timeZone: "Pacific/Chatham" })).toEqual([
      "2027-04-03T14:30:00Z",
      "2027-04-03T15:00:00Z",
    ]);
  });

  test("ticks go on after a day that a zone leaves out", () => {
    expect(ticks("0 9 * * 1", "2011-12-27T00:00:00Z", 1, { timeZone: "Pacific/Apia" })).toEqual([
      "2012-01-01T19:00:00Z",
    ]);
  });

  test("a yearly time that is skipped waits for the year after", () => {
    expect(ticks("30 2 28 3 *", "2026-06-01T00:00:00Z", 1, inBerlin)).toEqual(["2028-03-28T00:30:00Z"]);
  });
});

describe("@every", () => {
  test("counts from its anchor, wherever the question starts", () => {
    expect(ticks("@every 1h30m", "2027-01-01T04:00:00Z", 2, { anchor: "2027-01-01T00:00:07Z" })).toEqual([
      "2027-01-01T04:30:07Z",
      "2027-01-01T06:00:07Z",
    ]);
  });

  test("gives each CronJob its own ticks", () => {
    const first = (anchor: string) => ticks("@every 1h", "2027-01-01T01:00:00Z", 1, { anchor })[0];
    expect(first("2027-01-01T00:10:00Z")).toBe("2027-01-01T01:10:00Z");
    expect(first("2027-01-01T00:20:00Z")).toBe("2027-01-01T01:20:00Z");
  });

  test.for([
    ["90s", 90],
    ["2.3h", 8280],
    ["1m1.9s", 61],
    [".5m", 30],
    ["+5m", 300],
    ["10ms", 1],
    ["0", 1],
    ["-5m", 1],
  ])("%s is %i s", ([duration, seconds]) => {
    expect(readCronJobSchedule(`@every ${duration}`).interval).toBe(seconds * 1000);
  });

  test.for(["1d", "5", "5 m", "5M", "m"])("%s is no duration", (duration) => {
    expect(() => readCronJobSchedule(`@every ${duration}`)).toThrow("is not a duration");
  });
});

test.for(["TZ", "CRON_TZ"])("%s= in the schedule outranks timeZone", (word) => {
  expect(ticks(`${word}=Asia/Tokyo 0 9 * * *`, "2027-01-01T01:00:00Z", 1, { timeZone: "Europe/Berlin" })).toEqual([
    "2027-01-02T00:00:00Z",
  ]);
});

test.for(["0 0 31 2 *", "0 0 30,31 feb ?", "0 0 31 4,6 *"])("%s is taken, and never fires", (schedule) => {
  expect(Calendar.of({ schedule, timeZone: "UTC", observed: {} }).next(0)).toBe(Infinity);
  expect(refusalOfSchedule(schedule)).toBeUndefined();
});

test("a date that never comes hides no other mistake", () => {
  expect(() => readCronJobSchedule("0 25 31 2 *")).toThrow("hour 25 does not exist");
});

test.for([
  [",0,,30, 3 * * *", "0,30 3 * * *"],
  ["+5 3 * * +1", "5 3 * * 1"],
  ["0 *-5 * * *", "0 * * * *"],
  ["*/100000 3 * * *", "0 3 * * *"],
])("%s is taken, and means %s", ([odd, plain]) => {
  expect(ticks(odd, "2027-01-01T00:00:00Z", 9)).toEqual(ticks(plain, "2027-01-01T00:00:00Z", 9));
  expect(refusalOfSchedule(odd)).toBeUndefined();
});

test.for([
  ["0 0 * * 7", "Sunday is only 0"],
  ["0 22-2 * * *", '"22-2"'],
  ["0 0 * * SAT-SUN", '"SAT-SUN"'],
  ["0 0 L 1 *", "no L"],
  ["0 0 15W * *", "no L"],
  ["0 0 * * 1#2", "no L"],
  ["0 0 1 * +MON", "no L"],
  ["0 0 * * * ,", "6 fields"],
  ["@Daily", "does not know the name"],
  ["everyHour", "does not know the name"],
  ["@daily\n", "white space"],
])("Kubernetes refuses %j, which a ScheduledJob might take", ([schedule, reason]) => {
  expect(refusalOfSchedule(schedule)).toContain(reason);
});

describe.skipIf(!hasCronOracle)("against Kubernetes' cron library", () => {
  test("every schedule that it takes is taken, with the same times, near a change of offset too", () => {
    const taken = cronOracleRows().filter(({ error }) => !error);
    expect(taken.filter(({ nearOffsetChange }) => nearOffsetChange).length).toBeGreaterThan(100);
    for (const { schedule, timeZone, after, next } of taken) {
      expect(ticks(schedule, after, 5, { timeZone }), `${schedule} in ${timeZone}`).toEqual(next);
      expect(refusalOfSchedule(schedule), schedule).toBeUndefined();
    }
  });

  test("every schedule that it refuses is refused", () => {
    const refused = cronOracleRows().filter(({ error }) => error);
    expect(refused.length).toBeGreaterThan(50);
    for (const { schedule } of refused) expect(() => readCronJobSchedule(schedule), schedule).toThrow(InputError);
  });
});
