import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pastTime } from "../../../cli/flag-values.js";
import { dayRows, DayTally, inWholeDays, spreadOverDays } from "../../../core/archive/by-day.js";
import { forgottenBy, heldActions, heldVerdicts } from "../../../core/archive/held.js";
import { mergeGaps, mergeOfActions, mergeOfVerdicts } from "../../../core/archive/merge.js";
import { checkRange, rangeIn, rangeInAnyZone } from "../../../core/archive/range.js";
import { Zone } from "../../../core/calendar/zone.js";
import { formatDate } from "../../../core/policy/agenda/dates.js";
import { DAY, formatTime, HOUR, MINUTE } from "../../../core/time.js";
import { NOON, scheduledJob } from "../../support/objects.js";

const BERLIN = Zone.named("Europe/Berlin");
const ZONES = [
  "UTC",
  "Europe/Berlin",
  "America/Havana",
  "America/Santiago",
  "Australia/Lord_Howe",
  "Pacific/Kiritimati",
];
const JOB = { namespace: "shop", name: "report", timeZone: "UTC" };
const ALWAYS = { from: -Infinity, to: Infinity };

const written = (since?: string, until?: string) => ({
  since: since && pastTime(since),
  until: until && pastTime(until),
});
const shown = ({ from, to }) => [from, to].map(formatTime);
const at = (minute: number) => formatTime(NOON + minute * MINUTE);
const success = (minute: number) => ({
  scheduledTime: at(minute),
  trigger: "Schedule",
  verdict: "Succeeded",
  jobName: `report-${minute}`,
});
const skips = (first: number, last = first) => ({
  scheduledTime: at(last),
  trigger: "Schedule",
  verdict: "Skipped",
  reason: "Suspended",
  ...(last > first && { firstScheduledTime: at(first), count: last - first + 1 }),
});
const withStatus = (status: object, spec = {}) => ({ ...scheduledJob(spec), status });
const owing = (...owed: object[]) => withStatus({ archive: { since: at(0), owed } });

describe("a range", () => {
  test.for([
    ["2027-03-28", "2027-03-28", "2027-03-27T23:00:00Z", "2027-03-28T21:59:59Z"],
    ["2027-05-01T08:00", "2027-05-01T08:00Z", "2027-05-01T06:00:00Z", "2027-05-01T08:00:00Z"],
    ["90d", "1h30m", "2027-03-03T12:00:00Z", "2027-06-01T10:30:00Z"],
  ])("from %s until %s is read in the job's zone", ([since, until, ...meant]) => {
    expect(shown(rangeIn(BERLIN, written(since, until), NOON))).toEqual(meant);
  });

  test.for([
    ["yesterday", "Give a date, a time or a duration"],
    ["", "Give a date, a time or a duration"],
    ["20270131", "Give a date, a time or a duration"],
    ["90", "Give a unit, such as 90d"],
    ["3M", "M may mean months"],
    ["2027-02-30", "There is no day 2027-02-30"],
  ])("cannot begin at %j", ([text, complaint]) => {
    expect(() => pastTime(text)).toThrow(complaint);
  });

  test("is refused when reversed, or when it begins in the future", () => {
    expect(() => checkRange(BERLIN, written("1d", "7d"), NOON)).toThrow("The range is reversed");
    expect(() => checkRange(undefined, written("2027-05-02", "2027-05-01"), NOON)).toThrow("The range is reversed");
    expect(() => checkRange(BERLIN, written("2027-06-02"), NOON)).toThrow("is in the future");
    // In Kiritimati that day has begun.
    expect(() => checkRange(undefined, written("2027-06-02"), NOON)).not.toThrow();
  });

  test.for([...ZONES, "Etc/GMT+12"])("for any zone holds that of %s", (name) => {
    const day = written("2027-05-01", "2027-05-01");
    const [own, any] = [rangeIn(Zone.named(name), day, NOON), rangeInAnyZone(day, NOON)];
    expect(any.from).toBeLessThanOrEqual(own.from);
    expect(any.to).toBeGreaterThanOrEqual(own.to);
  });

  test("is widened to whole days, and stays open", () => {
    expect(shown(inWholeDays({ from: NOON, to: NOON }, BERLIN))).toEqual([
      "2027-05-31T22:00:00Z",
      "2027-06-01T21:59:59Z",
    ]);
    expect(inWholeDays(ALWAYS, BERLIN)).toEqual(ALWAYS);
  });
});

describe("a folded entry", () => {
  const spread = (zone: Zone, from: number, to: number, count: number) =>
    [...spreadOverDays({ firstScheduledTime: formatTime(from), scheduledTime: formatTime(to), count }, zone)].map(
      ([day, share]) => [formatDate(day), share],
    );
  const zones = fc.constantFrom(...ZONES).map((name) => Zone.named(name));
  const starts = fc.integer({ min: 0, max: 365 * 24 * 60 }).map((minute) => NOON + minute * MINUTE);

  test("keeps its total over any days, and has its ends on their own", () => {
    const lengths = fc.integer({ min: 1, max: 250 * 24 * 60 });
    const property = fc.property(
      zones,
      starts,
      lengths,
      fc.integer({ min: 2, max: 500_000 }),
      (zone, from, minutes, count) => {
        const to = from + minutes * MINUTE;
        const days = spread(zone, from, to, count);
        expect(days.reduce((sum, [, share]) => sum + share, 0)).toBe(count);
        expect(days.every(([, share]) => Number.isInteger(share) && share > 0)).toBe(true);
        expect([days[0][0], days.at(-1)[0]]).toEqual([from, to].map((time) => zone.localTime(time).slice(0, 10)));
      },
    );
    fc.assert(property, { seed: 5, numRuns: 200 });
  });

  test("of an interval is counted as its occurrences would be one by one", () => {
    const steps = fc.constantFrom(5 * MINUTE, 45 * MINUTE, HOUR);
    const property = fc.property(zones, starts, steps, fc.integer({ min: 3, max: 400 }), (zone, from, step, count) => {
      const days = {};
      for (let index = 0; index < count; index++) {
        const day = zone.localTime(from + index * step).slice(0, 10);
        days[day] = (days[day] ?? 0) + 1;
      }
      expect(spread(zone, from, from + (count - 1) * step, count)).toEqual(Object.entries(days));
    });
    const beforeChange = Date.parse("2027-10-29T00:00:00Z");
    fc.assert(property, { seed: 5, numRuns: 60, examples: [[BERLIN, beforeChange, HOUR, 100]] });
  });

  test("of a job at midnight has one on each day when the clocks change", () => {
    const [from, to] = ["2027-03-26T00:00+01:00", "2027-03-30T00:00+02:00"].map(Date.parse);
    expect(spread(BERLIN, from, to, 5)).toEqual([26, 27, 28, 29, 30].map((day) => [`2027-03-${day}`, 1]));
  });
});

describe("by day", () => {
  const daysAgo = (days: number, verdict = "Succeeded") => ({ scheduledTime: formatTime(NOON - days * DAY), verdict });
  const tallyOf = (runs: object[], job = JOB, range = { from: NOON - 3 * DAY, to: NOON + 9 * DAY }) => {
    const tally = new DayTally(job, range, NOON);
    tally.addPresence(NOON);
    for (const run of runs) tally.add(run);
    return tally;
  };
  const lines = (...tallies) =>
    [...dayRows(tallies)].map(({ day, name, hasSuccess }) => `${day} ${name} ${hasSuccess}`);

  test("has the empty days from the first known verdict up to today", () => {
    expect(lines(tallyOf([daysAgo(2)]))).toEqual([
      "2027-06-01 report false",
      "2027-05-31 report false",
      "2027-05-30 report true",
    ]);
  });

  test("has the whole range of a job with an older verdict, and does not count that", () => {
    const tally = tallyOf([daysAgo(30)]);
    expect([...dayRows([tally])].map(({ succeeded }) => succeeded)).toEqual([0, 0, 0, 0]);
    expect(tally.beginsLate).toBe(false);
  });

  test("keeps each job to its own days", () => {
    const east = { ...JOB, name: "east", timeZone: "Pacific/Kiritimati" };
    expect(lines(tallyOf([daysAgo(1, "Failed")], east), tallyOf([daysAgo(0)]))).toEqual([
      "2027-06-02 east false",
      "2027-06-01 east false",
      "2027-06-01 report true",
    ]);
  });

  test("marks the days of a gap, unless only actions were lost", () => {
    const tally = tallyOf([daysAgo(3)]);
    tally.addGap({ from: daysAgo(2).scheduledTime, to: daysAgo(1).scheduledTime, verdicts: 4 });
    tally.addGap({ from: at(0), to: at(0), actions: 2 });
    expect([...dayRows([tally])].map(({ hasGap }) => hasGap)).toEqual([false, true, true, false]);
  });
});

describe("what is owed", () => {
  const row = (id: string, run: object) => ({ id, ...JOB, ...run, log: "Stored" });
  const merged = (merge, ...pages) => [...pages.flatMap((page) => merge.add(page)), ...merge.end()];
  const idsOf = (job, ...pages) => merged(mergeOfVerdicts([job]), ...pages).map(({ id }) => id);

  test("goes among the archive's rows by its time", () => {
    const job = owing(...[0, 3, 9].map((minute) => ({ id: `owed-${minute}`, run: success(minute) })));
    expect(idsOf(job, [row("a", success(5))], [row("b", success(2))])).toEqual([
      "owed-9",
      "a",
      "owed-3",
      "b",
      "owed-0",
    ]);
  });

  test("gives way to its own row, also behind others of that time on the next page", () => {
    const job = owing({ id: "x", run: success(1), log: "Owed" });
    const other = { ...row("a", success(1)), name: "other" };
    expect(merged(mergeOfVerdicts([job]), [other], [row("x", success(1))])).toEqual([other, row("x", success(1))]);
  });

  test("is told from a second verdict of the same time by its id", () => {
    expect(idsOf(owing({ id: "x", run: skips(1) }), [row("a", skips(1))])).toEqual(["a", "x"]);
  });

  test.for([
    ["under another id", success(1), [success(1)], ["0"]],
    ["as several rows", skips(1, 3), [skips(3), skips(1, 2), skips(0)], ["x", "2"]],
    ["within a longer entry", skips(2), [skips(1, 3)], ["0"]],
  ])("is not doubled if the archive had it earlier %s", ([, run, archived, ids]) => {
    const rows = archived.map((one, index) => row(`${index}`, one));
    expect(idsOf(owing({ id: "x", run, isEarlier: true }), rows)).toEqual(ids);
  });

  test("is listed beside a longer entry that names another parent", () => {
    const after = (parent: string) => ({ reason: "Upstream", message: `Its parent ${parent} is Failed.` });
    const job = owing({ id: "x", run: { ...skips(2), ...after("a") }, isEarlier: true });
    expect(idsOf(job, [row("0", { ...skips(1, 3), count: 2, ...after("b") })])).toEqual(["0", "x"]);
  });

  test("takes back a verdict before the archive does, and says so among the actions", () => {
    const job = owing({
      id: "x",
      time: at(2),
      retraction: { scheduledTime: at(1), trigger: "Schedule", jobName: "report-1" },
    });
    expect(idsOf(job, [row("a", skips(1)), row("b", skips(0))])).toEqual(["b"]);
    expect(merged(mergeOfActions([job]))).toMatchObject([{ action: "Retraction", time: at(2) }]);
  });

  test("has the newer size of a gap", () => {
    const gap = { cause: "Overflow", from: at(0), to: at(9), verdicts: 10 };
    expect(mergeGaps([{ id: "x", ...JOB, ...gap, verdicts: 2 }], [owing({ id: "x", gap })])).toMatchObject([gap]);
  });
});

describe("a status holds", () => {
  const failure = { ...success(1), verdict: "Failed", reason: "ExitCode" };

  test("each verdict once", () => {
    const owed = [
      { id: "a", run: skips(2) },
      { id: "b", run: skips(3) },
      { id: "c", run: { ...success(4), image: "tools" } },
    ];
    const job = withStatus({ runs: [success(4), skips(2, 3), failure], lastFailure: failure, archive: { owed } });
    expect(heldVerdicts(job)).toMatchObject([{ id: "c", image: "tools" }, skips(2, 3), failure]);
    expect(heldVerdicts(withStatus({ runs: [success(4)], lastFailure: failure }))).toMatchObject([success(4), failure]);
  });

  test("everything until it is full, and then no more than its oldest scheduled run", () => {
    const runs = [success(9), skips(5, 8), { ...success(1), trigger: "Backfill" }];
    expect(forgottenBy(withStatus({ runs }))).toEqual([]);
    expect(forgottenBy(withStatus({ runs }, { keep: { verdicts: 3 } }))).toMatchObject([{ from: at(0), to: at(5) }]);
  });

  test("the pauses in force and the authors of runs, but not twice", () => {
    const job = withStatus({
      disabled: { level: "namespace", reason: "move", by: "ann" },
      silenced: { until: at(99), by: "bob" },
      runs: [
        { ...success(7), trigger: "Manual", by: "cat" },
        { ...failure, reason: "Stopped", by: "dan", endTime: at(3) },
        { ...success(0), trigger: "Manual", by: "eve", origin: "head-1" },
      ],
      archive: { owed: [{ id: "x", time: at(7), action: { action: "Trigger", by: "cat", message: "" } }] },
    });
    expect(heldActions(job).map(({ action, by, time }) => [action, by, time])).toEqual([
      ["Trigger", "cat", at(7)],
      ["Pause", "ann", undefined],
      ["Silence", "bob", undefined],
      ["Stop", "dan", at(3)],
    ]);
  });
});
