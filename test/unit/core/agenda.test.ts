import { describe, expect, test } from "vitest";
import { withoutOccurrences } from "../../../core/decision/ledger/unwanted.js";
import { findCollisions } from "../../../core/collisions.js";
import { dayAhead } from "../../../core/day-ahead.js";
import { Agenda, timesOf } from "../../../core/policy/agenda/agenda.js";
import { parseCalendarSpec } from "../../../core/policy/agenda/dates.js";
import { warnOfEndings } from "../../../core/policy/agenda/endings.js";
import { parseSpec } from "../../../core/resource/parse.js";
import { DAY, formatTime } from "../../../core/time.js";

const NOW = Date.parse("2027-12-01T00:00:00Z");
const WEEKENDS = { during: "* * * * SAT,SUN" };
const everyOtherDay = (length: number) =>
  Array.from({ length }, (_, index) => ({
    date: formatTime(NOW + 2 * index * DAY).slice(0, 10),
    name: "x".repeat(200),
  }));
const CALENDARS = {
  holidays: { days: [{ date: "2027-12-24", to: "2028-01-06", name: "Closed" }] },
  bad: { days: [{ date: "2027-02-30" }] },
  large: { days: everyOtherDay(2000) },
};

function agendaOf(schedule: string, fields: object, timeZone = "UTC") {
  return Agenda.of({ schedule, timeZone }, fields, (name) => CALENDARS[name]);
}

function listed(agenda: Agenda, after: string, days: number, moves?) {
  const occurrences = [...agenda.occurrences(Date.parse(after), Date.parse(after) + days * DAY, moves)];
  return occurrences.map((occurrence) => ({ ...timesOf(occurrence), ...occurrence.outcome }));
}

describe("bad input", () => {
  test.for([
    [{ except: [{ date: "2027-02-30" }] }, "except.0.date: There is no day 2027-02-30."],
    [{ except: [WEEKENDS, { date: "2027-01-01", to: "1/2/2027" }] }, 'except.1.to: "1/2/2027" is not a date.'],
    [{ except: [{ date: "2027-01-02", to: "2027-01-01" }] }, "except.0: the range is reversed"],
    [{ except: [{ during: "* * * SAT" }] }, 'except.0.during: "* * * SAT" has 4 fields.'],
    [{ notBefore: "soon" }, "notBefore: Give a date or a time"],
    [{ notBefore: "2028-01-02", notAfter: "2028-01-01" }, "notAfter: 2028-01-01 is before notBefore"],
    [{ notBefore: "2028-01-02", notAfter: "2028-01-03" }, "notAfter: the schedule has no occurrence between"],
    [{ except: [WEEKENDS] }, "except: it leaves no occurrence"],
    [{ except: [{ during: "* 9 * * *" }], whenExcepted: "NextDay" }, "except: it leaves no occurrence"],
  ])("%j", ([fields, message]) => {
    expect(() => agendaOf("0 9 * * SAT", fields).check(NOW)).toThrow(message);
  });

  test.for([
    { notAfter: "2020-01-01" },
    { notAfter: "2027-12-05", except: [{ date: "2027-12-04" }] },
    { notBefore: "2027-12-04", notAfter: "2027-12-04" },
    { except: [WEEKENDS], whenExcepted: "NextDay" },
  ])("%j is no fault", (fields) => {
    expect(() => agendaOf("0 9 * * SAT", fields).check(NOW)).not.toThrow();
  });

  test("a Calendar that is missing or invalid makes each occurrence Missed", () => {
    expect(agendaOf("@daily", { except: [{ calendar: "gone" }] }).missing).toContain('no Calendar "gone"');
    const agenda = agendaOf("@daily", { except: [{ calendar: "bad" }] });
    expect(agenda.missing).toBe(
      'except.0.calendar: the Calendar "bad" is invalid: days.0.date: There is no day 2027-02-30.',
    );
    expect(listed(agenda, "2027-12-01", 1)).toMatchObject([{ verdict: "Missed", reason: "CalendarMissing" }]);
    expect(agenda.nextRun(NOW)).toBeUndefined();
  });

  test.for([
    [{ days: everyOtherDay(2001) }, "days: it has 2001 entries, and 2,000 is the most."],
    [{ days: [{ date: "2027-01-02", to: "2027-01-01" }] }, "days.0: the range is reversed"],
    [{ days: [{ date: "2027-01-01", until: "2027-01-02" }] }, "days.0.until: a Calendar has no such field"],
    [{}, "days: it is required"],
  ])("a Calendar that is read offline is refused (%#)", ([spec, message]) => {
    expect(() => parseCalendarSpec(spec)).toThrow(message);
  });
});

test("a verdict has the name of a during, also if it is judged by a note", () => {
  const present = agendaOf("@daily", { except: [{ ...WEEKENDS, name: "Weekend" }] });
  const noted = Agenda.noted({ schedule: "@daily", timeZone: "UTC" }, present.note(NOW)).namedBy(present);
  for (const agenda of [present, noted])
    expect(listed(agenda, "2027-12-04", 1)).toMatchObject([{ message: expect.stringContaining("(Weekend)") }]);
});

test("a day of minutes that moves is stored as one entry", () => {
  const agenda = agendaOf("* * 25 * *", { except: [{ calendar: "holidays" }], whenExcepted: "NextDay" });
  expect(agenda.movesAfter(NOW, NOW + 30 * DAY)).toEqual([
    { from: "2027-12-25T00:00:00Z", to: "2028-01-07T00:00:00Z", count: 1440, everyMinutes: 1 },
  ]);
});

test.for([
  ["0 9 * * SAT,SUN", "08:00", ["Coalesced"]],
  ["0 9 * * SAT,SUN", "10:00", ["Excepted", "Excepted"]],
  ["0 9 * * *", "08:00", ["Coalesced", "Coalesced"]],
  ["0 9 * * *", "10:00", ["Excepted", "Excepted"]],
] as const)("a weekend is coalesced only with a run that Friday had: %s, begun at %s", ([schedule, clock, reasons]) => {
  const agenda = agendaOf(schedule, { except: [WEEKENDS], whenExcepted: "PreviousDay" });
  const friday = `2027-12-03T${clock}:00Z`;
  expect(listed(agenda, friday, 3).flatMap(({ reason }) => reason ?? [])).toEqual(reasons);

  const saturdayNight = "2027-12-04T23:00:00Z";
  const moves = agenda.movesAfter(Date.parse(friday), Date.parse(saturdayNight));
  expect(listed(agenda, saturdayNight, 1, moves)).toMatchObject([{ reason: reasons.at(-1) }]);
  expect(agenda.movesAfter(Date.parse(saturdayNight), Date.parse("2027-12-06"), moves)).toBeUndefined();
});

test("a time that the clocks skip is moved as it was written", () => {
  const agenda = agendaOf("30 1 * * *", { except: [WEEKENDS], whenExcepted: "NextDay" }, "Europe/London");
  expect(listed(agenda, "2027-03-28", 2).map(({ reason }) => reason)).toEqual(["Coalesced", undefined]);
});

test("a move that an edit undoes has its verdict at the original time", () => {
  const moves = [{ from: "2027-12-04T09:00:00Z", to: "2027-12-06T09:00:00Z" }];
  expect(listed(agendaOf("0 9 * * *", {}), "2027-12-06", 1, moves)).toMatchObject([
    { scheduledTime: "2027-12-04T09:00:00Z", reason: "Coalesced" },
    { scheduledTime: "2027-12-06T09:00:00Z" },
  ]);
});

test("the note of the largest Calendar is small, and knows where it ends", () => {
  const note = agendaOf("@daily", { except: [{ calendar: "large" }] }).note(NOW + 200 * DAY);
  expect(JSON.stringify(note).length).toBeLessThan(4000);
  const noted = Agenda.noted({ schedule: "@daily", timeZone: "UTC" }, note);
  expect(
    listed(noted, "2029-06-01", 2)
      .map(({ reason }) => reason)
      .sort(),
  ).toEqual(["Excepted", undefined]);
  expect(listed(noted, "2031-01-01", 1)).toMatchObject([{ reason: "CalendarMissing" }]);
});

test("a job that ends before its Calendar does is not warned", () => {
  const warningsOf = (notAfter: string) =>
    warnOfEndings(agendaOf("@daily", { except: [{ calendar: "holidays" }], notAfter }), undefined, NOW + 10 * DAY)
      .tidings;
  expect(warningsOf("2028-01-06")).toEqual([]);
  expect(warningsOf("2028-01-07")).toMatchObject([{ notice: "CalendarEnding" }]);
});

describe("readers of a stored job", () => {
  function stored(name: string, schedule: string, fields: object) {
    const era = { since: formatTime(NOW), schedule, timeZone: "UTC", agenda: agendaOf(schedule, fields).note(NOW) };
    return {
      metadata: { namespace: "shop", name },
      spec: parseSpec({ schedule, image: "x", lockName: "ledger", ...fields }),
      status: { ledger: { watermark: era.since, eras: [era] } },
    };
  }

  test("the day ahead leaves out excepted runs, and has moved ones", async () => {
    const jobs = [
      stored("skips", "0 8 * * *", { except: [{ date: "2027-12-06" }] }),
      stored("moves", "0 9 * * SAT", { except: [WEEKENDS], whenExcepted: "NextDay" }),
    ];
    const { from, starts } = await dayAhead(jobs, Date.parse("2027-12-06T00:00:00Z"));
    expect(starts.flatMap((count, minute) => (count ? formatTime(from + minute * 60_000) : []))).toEqual([
      "2027-12-06T09:00:00Z",
    ]);
  });

  test("jobs collide by their runs, not by their schedules", () => {
    const weekdays = stored("weekdays", "0 9 * * *", { except: [WEEKENDS] });
    expect(findCollisions([weekdays, stored("saturdays", "0 9 * * SAT", {})], NOW)).toEqual([]);
    const moved = stored("moved", "0 9 * * SAT", { except: [WEEKENDS], whenExcepted: "NextDay" });
    expect(findCollisions([weekdays, moved], NOW)).toEqual([{ job: moved, rival: weekdays }]);
  });

  test("steps with the same parents collide, unless only one runs after a failure", () => {
    const step = (name: string, spec = {}) =>
      stored(name, "manual", { schedule: undefined, after: ["extract"], ...spec });
    expect(findCollisions([step("invoice"), step("audit", { runIf: "Finished" })], NOW)).toHaveLength(2);
    expect(findCollisions([step("invoice"), step("alarm", { runIf: "Failed" })], NOW)).toEqual([]);
    expect(findCollisions([step("invoice"), step("report", { after: ["invoice"] })], NOW)).toEqual([]);
  });
});

test("a tick that ran against the agenda does not make the ledger forget a move that still counts", () => {
  const [friday, saturday, tuesday] = [4, 5, 8].map((day) => `2027-06-0${day}T13:00:00Z`);
  // Sunday is Coalesced only if the ledger knows that Saturday has run on Friday.
  const ledger = { uid: "a", watermark: saturday, moves: [{ from: saturday, to: friday }] };
  expect(withoutOccurrences(ledger, [Date.parse(tuesday)]).moves).toEqual([
    { from: saturday, to: friday },
    { from: tuesday, to: tuesday },
  ]);
});
