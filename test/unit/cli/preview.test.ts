import { describe, expect, test } from "vitest";
import { outlookOf } from "../../../cli/preview/outlook.js";
import { Agenda } from "../../../core/policy/agenda/agenda.js";
import { cronward, folderWith, jobSource } from "../../support/cli.js";

const job = (name: string, ...fields: string[]) =>
  `---\napiVersion: cronward.dev/v1\nkind: ScheduledJob\nmetadata: { name: ${name} }\nspec:\n  ${["image: tools", ...fields].join("\n  ")}\n`;
const WEEKEND = { during: "* * * * SAT,SUN" };
const PAYROLL = job(
  "payroll",
  'schedule: "0 9 25 * *"',
  "timeZone: Europe/London",
  'notAfter: "2100-01-31"',
  "whenExcepted: PreviousDay",
  "except:",
  "  - calendar: bank-holidays",
  `  - ${JSON.stringify(WEEKEND)}`,
);
const HOLIDAYS =
  "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Closed\nDTSTART;VALUE=DATE:20981224\nDURATION:P2D\nRRULE:FREQ=YEARLY\nEND:VEVENT\nEND:VCALENDAR\n";

describe.concurrent("next -f", () => {
  test("shows the moves that an imported Calendar makes, the end, and a step's head", async () => {
    const cwd = await folderWith({
      "Bank Holidays.ics": HOLIDAYS,
      "jobs.yaml": job("slips", "after: [payroll]") + PAYROLL,
    });
    const imported = await cronward(["import", "--calendar", "Bank Holidays.ics", "--until=2100-12-31"], { cwd });
    const { stdout } = await cronward(["next", "-f", "jobs.yaml", "-f", "-", "--after=2099-12-01"], {
      cwd,
      input: imported.stdout,
    });
    expect(stdout).toContain("slips: After payroll, if it has succeeded. It has the occurrences of payroll.");
    expect(stdout).toMatch(
      /Wed +2099-12-23T09:00.*moved from 2099-12-25T09:00.*\(Closed\).*bank-holidays.*\nMon +2100-01-25.*Runs\n/,
    );
    expect(stdout).toContain("It ends at 2100-01-31T23:59:59+00:00, and has no further run");
  });

  test("reads a jobs file, and prints data", async () => {
    const cwd = await folderWith({ "jobs.mjs": `export default [${jobSource("tidy", 'cron("0 3 * * *")')}];` });
    const { stdout } = await cronward(["next", "-f", "jobs.mjs", "--after=2099-01-01", "--count=1", "-ojson"], { cwd });
    expect(JSON.parse(stdout)).toEqual([
      { name: "tidy", namespace: "default", timeZone: "UTC", occurrences: [{ time: "2099-01-01T03:00:00Z" }] },
    ]);
  });

  test.for([
    [PAYROLL, 'stdin:12: except.0.calendar: there is no Calendar "bank-holidays"'],
    [job("slips", "after: [payrol]"), 'stdin:7: after: there is no job "payrol"'],
  ])("names the field that refers to nothing %#", async ([input, message]) => {
    expect(await cronward(["next", "-f", "-"], { input })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });
});

describe("an outlook", () => {
  const outlook = (schedule: string, except: object[], after: string) =>
    outlookOf(
      Agenda.of({ schedule, timeZone: "UTC" }, { except }, () => undefined),
      Date.parse(after),
      2,
    );
  const weekend = { time: Date.parse("2027-01-02"), last: Date.parse("2027-01-03T23:59Z"), count: 2880 };

  test("has one entry for a weekend of minutes", () => {
    expect(outlook("* * * * *", [WEEKEND], "2027-01-01T23:58Z").entries).toMatchObject([
      { count: 1 },
      { ...weekend, outcome: { reason: "Excepted" } },
      { time: Date.parse("2027-01-04"), count: 1 },
    ]);
  });

  test("looks past the runs that it lists for the next exception", () => {
    expect(outlook("* * * * *", [WEEKEND], "2026-12-29").later).toMatchObject(weekend);
  });

  test("says so when it gives up", () => {
    expect(outlook("@yearly", [{ date: "2028-01-01", to: "9000-01-01" }], "2026-12-29")).toMatchObject({
      entries: [{ count: 1 }, { count: 10 }],
      isCutShort: true,
    });
  });

  test("joins the days of a range, and stays short when each day has another cause", () => {
    const days = Array.from({ length: 9 }, (_, index) => ({ date: `2027-02-0${index + 1}`, name: `Day ${index}` }));
    const { entries } = outlook("@daily", [{ date: "2027-01-01", to: "2027-01-31" }, ...days], "2026-12-31");
    expect(entries.map(({ count }) => count)).toEqual([31, 1, 1, 1, 6, 1, 1]);
    expect(entries.map(({ isMixed }) => isMixed).indexOf(true)).toBe(4);
  });
});
