import { describe, expect, test } from "vitest";
import { importDays } from "../../../core/migration/icalendar/days.js";

/** From its lines, with a blank between them. */
const event = (lines: string) => ["BEGIN:VEVENT", ...lines.split(/ (?=[A-Z-]{3,}[:;])/), "END:VEVENT"];
const calendar = (...parts: string[][]) =>
  ["BEGIN:VCALENDAR", "VERSION:2.0", ...parts.flat(), "END:VCALENDAR", ""].join("\r\n");
const zone = (name: string, ...offsets: string[]) => [
  "BEGIN:VTIMEZONE",
  `TZID:${name}`,
  ...offsets.flatMap((offset) => ["BEGIN:STANDARD", "DTSTART:16010101T030000", `TZOFFSETTO:${offset}`, "END:STANDARD"]),
  "END:VTIMEZONE",
];
const read = (file: string | Buffer, options = {}) =>
  importDays(Buffer.from(file), {
    file: "a.ics",
    now: Date.parse("2027-06-01"),
    until: Date.parse("2029-12-31"),
    ...options,
  });
const datesIn = (file: string, options?) =>
  read(file, options)
    .days.map(({ date, to }) => (to ? `${date}..${to}` : date))
    .join(" ");

const ON = "DTSTART;VALUE=DATE:";
const BERLIN = 'TZID="W. Europe Standard Time"';
const ALL_DAY = "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE";

describe("an iCalendar file", () => {
  test.each([
    ["no end", `${ON}20270101`, "2027-01-01"],
    ["an exclusive end", `${ON}20271224 DTEND;VALUE=DATE:20280101`, "2027-12-24..2027-12-31"],
    ["an end on its own day", `${ON}20270101 DTEND;VALUE=DATE:20270101`, "2027-01-01"],
    ["a duration", `${ON}20270222 DURATION:P1W`, "2027-02-22..2027-02-28"],
    ["dates that are not marked as such", "DTSTART:20270101 DTEND:20270103", "2027-01-01..2027-01-02"],
    ["Outlook's midnights", `DTSTART;${BERLIN}:20270328T000000 DTEND;${BERLIN}:20270329T000000`, "2027-03-28"],
    ["an end at 23:59", "DTSTART:20270101T000000 DTEND:20270102T235900", "2027-01-01..2027-01-02"],
    ["midnights east of UTC", `DTSTART:20270327T230000Z DTEND:20270328T220000Z ${ALL_DAY}`, "2027-03-28"],
    ["midnights west of UTC", `DTSTART:20270704T040000Z DTEND:20270705T040000Z ${ALL_DAY}`, "2027-07-04"],
    ["a start long ago", `${ON}19700501 RRULE:FREQ=YEARLY;INTERVAL=2;`, "2026-05-01 2028-05-01"],
    ["a leap day", `${ON}20200229 RRULE:FREQ=YEARLY`, "2028-02-29"],
    ["the 31st", `${ON}20270131 RRULE:FREQ=MONTHLY;COUNT=3`, "2027-01-31 2027-03-31 2027-05-31"],
    ["the last day", `${ON}20280131 RRULE:FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=2`, "2028-01-31 2028-02-29"],
    ["the year's 20th Monday", `${ON}20280515 RRULE:FREQ=YEARLY;BYDAY=20MO`, "2028-05-15 2029-05-14"],
    ["the fourth Thursday", `${ON}20281123 RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=+4TH`, "2028-11-23 2029-11-22"],
    ["the 256th day", `${ON}20280912 RRULE:FREQ=YEARLY;BYYEARDAY=256`, "2028-09-12 2029-09-13"],
    [
      "Outlook's last Monday in May, since 1601",
      `${ON}16010101 RRULE:FREQ=YEARLY;BYDAY=MO;BYMONTH=5;BYSETPOS=-1`,
      "2026-05-25 2027-05-31 2028-05-29 2029-05-28",
    ],
    [
      "weeks that start on Sunday",
      `${ON}20270105 RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3;BYDAY=TU,SU;WKST=SU`,
      "2027-01-05 2027-01-17 2027-01-19",
    ],
    [
      "weeks that start on Monday",
      `${ON}20270105 RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3;BYDAY=TU,SU`,
      "2027-01-05 2027-01-10 2027-01-19",
    ],
    [
      "a range that repeats",
      `${ON}20281230 DURATION:P4D RRULE:FREQ=YEARLY`,
      "2028-12-30..2029-01-02 2029-12-30..2030-01-02",
    ],
    ["UNTIL as a date", `${ON}20270101 RRULE:FREQ=DAILY;UNTIL=20270102`, "2027-01-01 2027-01-02"],
    ["UNTIL as Berlin's midnight", `${ON}20270101 RRULE:FREQ=DAILY;UNTIL=20270101T230000Z`, "2027-01-01 2027-01-02"],
    [
      "UNTIL as New York's last second",
      `${ON}20270101 RRULE:FREQ=DAILY;UNTIL=20270103T045959Z`,
      "2027-01-01 2027-01-02",
    ],
    [
      "UNTIL in the evening of its zone",
      "DTSTART;TZID=Europe/Berlin:20270101T000000 DURATION:P1D RRULE:FREQ=DAILY;UNTIL=20270102T180000Z",
      "2027-01-01 2027-01-02",
    ],
    [
      "EXDATE in each form, which COUNT counts",
      `${ON}20270101 RRULE:FREQ=DAILY;COUNT=6 EXDATE;VALUE=DATE:20270101,20270102 EXDATE;${BERLIN}:20270103T000000 EXDATE:20270104T230000Z`,
      "2027-01-04 2027-01-06",
    ],
    [
      "RDATE",
      `${ON}20270326 RDATE;VALUE=DATE:20290330,20280414 RDATE;VALUE=PERIOD:20270601T000000/P2D`,
      "2027-03-26 2027-06-01..2027-06-02 2028-04-14 2029-03-30",
    ],
  ])("reads an event with %s", (_, lines, dates) => {
    expect(datesIn(calendar(event(lines)))).toBe(dates);
  });

  test("tells the sides of the date line apart by the file's zones", () => {
    const lines = event(`DTSTART:20270205T110000Z DTEND:20270206T110000Z ${ALL_DAY}`);
    expect(datesIn(calendar(zone("New Zealand Standard Time", "+1200", "+1300"), lines))).toBe("2027-02-06");
    expect(datesIn(calendar(["X-WR-TIMEZONE:Pacific/Pago_Pago"], lines))).toBe("2027-02-05");
    expect(() => read(calendar(lines))).toThrow("date line");
  });

  test("moves and cancels single repeats, of their own series only", () => {
    const file = calendar(
      event(`UID:a RECURRENCE-ID;${BERLIN}:20271225T000000 ${ON}20271227 SUMMARY:Observed`),
      event(`UID:a ${ON}20261225 RRULE:FREQ=YEARLY SUMMARY:Closed`),
      event(`UID:a RECURRENCE-ID;VALUE=DATE:20281225 ${ON}20281225 STATUS:CANCELLED`),
      event("UID:a RECURRENCE-ID;VALUE=DATE:20291225 DTSTART:20291225T120000 DURATION:PT2H"),
      event(`UID:b ${ON}20281225`),
      event(`UID:c ${ON}20270101 RRULE:FREQ=YEARLY STATUS:CANCELLED`),
      event(`UID:c RECURRENCE-ID;VALUE=DATE:20280101 ${ON}20280103`),
    );
    expect(read(file).days).toEqual([
      { date: "2026-12-25", name: "Closed" },
      { date: "2027-12-27", name: "Observed" },
      { date: "2028-12-25" },
    ]);
  });

  test.each([
    ["DTSTART:20270101T090000Z DTEND:20270101T100000Z RRULE:FREQ=WEEKLY", "time of day"],
    ["DTSTART:20270101T000000 DURATION:PT1H", "time of day"],
    ["DTSTART:20270101T000000", "time of day"],
    [`${ON}20270101T090000`, "time of day"],
    ["DTSTART:20270101T090000Z DTEND:20270102T090000Z", "time of day"],
    [`DTSTART:20270101T090000Z DTEND:20270101T100000Z ${ALL_DAY}`, "time of day"],
    [`${ON}20270101 STATUS:cancelled`, "cancelled"],
    [`${ON}20270101 X-APPLE-SPECIAL-DAY:ALTERNATE-WORKDAY`, "working day"],
    [`${ON}20310101`, "no day in the time"],
  ])("says why it leaves out %s", (lines, cause) => {
    expect(read(calendar(event(`SUMMARY:Lunch ${lines}`)))).toMatchObject({
      days: [],
      remarks: [{ text: expect.stringContaining(cause), events: ["a.ics:3: Lunch"] }],
    });
  });

  test.each([
    [`${ON}20270101 RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30`, "not a day of the RRULE"],
    [`${ON}20270101 DESCRIPTION:Observance\\nmore`, "observance"],
  ])("keeps %s, with a warning", (lines, cause) => {
    expect(read(calendar(event(lines)))).toMatchObject({
      days: [{ date: "2027-01-01" }],
      remarks: [{ level: "Warning", text: expect.stringContaining(cause) }],
    });
  });

  test("keeps a range that reaches into the time asked for, and needs no end for a rule that has one", () => {
    const file = calendar(event(`${ON}19991230 DURATION:P4D RRULE:FREQ=YEARLY`));
    expect(datesIn(file, { from: Date.parse("2001-01-02"), until: Date.parse("2001-12-29") })).toBe(
      "2000-12-30..2001-01-02",
    );
    expect(() => read(file, { until: undefined })).toThrow(/a.ics:3: it repeats for ever.*--until 2032-12-31/);
    expect(datesIn(file.replace("YEARLY", "YEARLY;COUNT=1"), { until: undefined })).toBe("1999-12-30..2000-01-02");
  });

  test("gives the same days however it was saved", () => {
    const clean = calendar(event(`${ON}20270101 RRULE:COUNT=1;FREQ=DAILY SUMMARY;LANGUAGE=fr:Fête\\, été\\;\\nfin`));
    const bytes = Buffer.from(clean);
    const withinLetter = bytes.indexOf("ê") + 1;
    for (const saved of [
      `\uFEFF${clean}\uFEFF${clean}`,
      clean.replaceAll("\r\n", "\n"),
      clean.replaceAll("\r\n", "\r"),
      clean.replace("SUMMARY", 'X-APPLE-STRUCTURED-LOCATION;X-TITLE="1 Quay\nLeith\nEH6 6QH":geo:55.9,-3.1\r\nSUMMARY'),
      `\n${clean.replaceAll("\r\n", " \r\n\r\n")}`,
      clean.replace(/^[A-Z]+(:V[A-Z]+)?/gm, (name) => name.toLowerCase()),
      Buffer.concat([bytes.subarray(0, withinLetter), Buffer.from("\r\n\t"), bytes.subarray(withinLetter)]),
    ])
      expect(read(saved)).toEqual({ days: [{ date: "2027-01-01", name: "Fête, été; fin" }], remarks: [] });
  });

  test("takes an event's latest version from several calendars", () => {
    const version = (number: number) => calendar(event(`UID:a SEQUENCE:${number} ${ON}2027010${number}`));
    expect(read(version(2) + version(1))).toMatchObject({
      days: [{ date: "2027-01-02" }],
      remarks: [{ events: ["a.ics:11"] }],
    });
  });

  test("holds 2,000 entries, and no more", () => {
    const daily = (count: number) => calendar(event(`${ON}20000101 RRULE:FREQ=DAILY;COUNT=${count}`));
    expect(read(daily(2000)).days).toHaveLength(2000);
    expect(() => read(daily(2001))).toThrow("over 2,000 entries");
  });

  test.each([
    [`${ON}20270230`, "DTSTART: There is no day 2027-02-30"],
    [`${ON}2027-01-01`, "DTSTART: it is neither a date"],
    ["SUMMARY:", "DTSTART: an event needs"],
    [`${ON}20270102 DTEND;VALUE=DATE:20270101`, "DTEND: the event ends before it starts"],
    [`${ON}20270101 DURATION:P1M`, "DURATION: "],
    [`${ON}20270101 RDATE:20270105T090000`, "RDATE: it has a time of day"],
    ["DTSTART:20270101T090000Z RRULE:FREQ=SECONDLY", "RRULE: FREQ=SECONDLY"],
    [`${ON}20270101 RRULE:FREQ=YEARLY;BYWEEKNO=1`, "RRULE: its BYWEEKNO"],
    [`${ON}20270101 RRULE:RSCALE=CHINESE;FREQ=YEARLY`, "RRULE: its RSCALE"],
    [`${ON}20270101 RRULE:FREQ=YEARLY;COUNT=0`, "RRULE: its COUNT"],
    [`${ON}20270101 RRULE:FREQ=YEARLY;BYMONTHDAY=1`, "RRULE: programs differ"],
    [`${ON}20270101 RRULE:FREQ=YEARLY;UNTIL=20271301`, "RRULE: UNTIL: There is no day"],
    [`${ON}20270101 EXRULE:FREQ=YEARLY`, "EXRULE: "],
    [`${ON}20270101 RECURRENCE-ID;RANGE=THISANDFUTURE:20270101`, "RECURRENCE-ID: RANGE"],
  ])("refuses %s", (lines, message) => {
    expect(() => read(calendar(event(lines)))).toThrow(`a.ics:3: ${message}`);
  });

  const valid = calendar(event(`${ON}20270101 SUMMARY:Fête`));
  test.each([
    ["\r\n", "it is empty"],
    ["<!doctype html>", "does not start with BEGIN:VCALENDAR"],
    [valid.slice(0, -20), "cut short"],
    [valid.replace("END:VEVENT\r\n", ""), "did not end"],
    [valid.replace("BEGIN:VEVENT\r\n", ""), "do not pair up"],
    [valid.replace("SUMMARY:", ""), "Fête"],
    [valid.replace("2.0", "1.0"), "vCalendar 1.0"],
    [Buffer.from(valid, "latin1"), "not UTF-8"],
  ])("refuses broken file %#", (file, message) => {
    expect(() => read(file)).toThrow(message);
  });
});
