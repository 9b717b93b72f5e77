// The page's count of a year, over the server's pieces.
import { expect, test } from "vitest";
import { DAY, formatTime, HOUR, MINUTE } from "../../../../core/time.js";
import { daysOf } from "../../../../dashboard/job/days.js";
import { Counter } from "../../../../dashboard/page/job/counter.js";
import { describeDay, firstShown, kindOf, monthsBetween, weeksOf } from "../../../../dashboard/page/job/days.js";
import { failed, succeeded } from "../../../support/chains.js";
import { NOON, stored } from "../../../support/objects.js";
import { jobIn } from "../serving/fixture.js";
import { archiveWith, archiving } from "./fixture.js";

function yearOf(archive, { created = NOON - 400 * DAY, owed = [], timeZone = "UTC" } = {}) {
  const job = archiving({ ...jobIn("shop", "report", { timeZone }), metadata: stored("report", created) }, owed);
  const year = { spans: [], archive };
  const ask = ({ since, until }) => {
    year.spans.push({ since, until });
    const range = { from: since ? Date.parse(since) : -Infinity, to: until ? Date.parse(until) : Infinity };
    return daysOf({ namespace: "shop", name: "report", job, archive: year.archive }, range, NOON);
  };
  return Object.assign(year, { counter: new Counter(ask, (count) => Object.assign(year, count)) });
}

const daysAgo = (days: number) => formatTime(NOON - days * DAY);
const every = (step: number, count: number) =>
  Array.from({ length: count }, (_, index) => succeeded(formatTime(NOON - index * step)));

test("a busy job is counted in whole days, a few pieces unasked and the rest on request", async () => {
  const year = yearOf(archiveWith(every(MINUTE, 25 * 1440)), { timeZone: "Asia/Tokyo" });
  await year.counter.notice([], NOON);
  const counts = () => [...year.tally.days.values()].map((day) => day.succeeded);
  expect(year).toMatchObject({ rest: "left", spans: { length: 5 }, tally: { first: "2027-05-18" } });
  // It is 21:00 in Tokyo.
  expect(counts()).toEqual([1261, ...Array(14).fill(1440)]);
  expect(year.archive.queries).toHaveLength(25);
  await year.counter.countTheRest();
  expect(year).toMatchObject({ rest: "none", tally: { first: "2026-06-01" } });
  expect(counts().reduce((a, b) => a + b)).toBe(25 * 1440);
}, 60_000);

test("no day looks good unless all that is known of it is", async () => {
  const took = (seconds: number) => ({ startTime: daysAgo(0), endTime: formatTime(NOON + seconds * 1000) });
  const runs = [
    ...[1, 2, 60].map((seconds) => succeeded(daysAgo(1), took(seconds))),
    ...[succeeded(daysAgo(2)), failed(daysAgo(2)), succeeded(daysAgo(3))],
    failed(daysAgo(5), { verdict: "Missed", firstScheduledTime: daysAgo(6), count: 2 }),
    failed(daysAgo(7), { verdict: "Skipped" }),
  ];
  const gaps = [{ cause: "Overflow", from: daysAgo(3), to: daysAgo(3), verdicts: 4 }];
  const owed = [{ id: "new", run: failed(daysAgo(0)) }];
  const year = yearOf(archiveWith(runs, { gaps }), { owed, created: NOON - 5 * DAY });
  await year.counter.notice([], NOON);
  const { tally } = year;
  const days = [0, 1, 2, 3, 4, 5, 6, 7, 8].map((ago) => daysAgo(ago).slice(0, 10));
  expect(days.map((day) => `${kindOf(tally.days.get(day))}: ${describeDay(day, tally)}`)).toEqual([
    "failed: 1 failed",
    "succeeded: 3 succeeded, longest 1m",
    "mixed: 1 failed, 1 succeeded",
    "unsure: 1 succeeded, a gap in the record",
    "empty: no verdict on record",
    "failed: 1 missed",
    "failed: 1 missed",
    "skipped: 1 skipped",
    "empty: before the job was created",
  ]);
  expect(tally.days.get(days[1]).medianMs).toBe(2000);
  expect(tally.gaps).toEqual([expect.stringContaining("it lost 4 verdicts")]);
  expect(firstShown(tally)).toBe(days[7]);
});

test("a live update counts again only the days of a new verdict", async () => {
  const [recent, rerun] = [[failed(daysAgo(30))], succeeded(daysAgo(30), { trigger: "Rerun" })];
  const year = yearOf(archiveWith(recent));
  await year.counter.notice(recent, NOON);
  await year.counter.notice(structuredClone(recent), NOON + MINUTE);
  year.archive = archiveWith([rerun, ...recent]);
  await year.counter.notice([rerun, ...recent], NOON + MINUTE);
  expect(year.spans).toEqual([{}, { since: daysAgo(30), until: daysAgo(30) }]);
  expect(year.tally.first).toBe("2026-06-01");
  expect([...year.tally.days.values()]).toMatchObject([{ succeeded: 1, failed: 1 }]);
  await year.counter.notice([rerun, ...recent], NOON + HOUR);
  expect(year.spans.slice(2)).toEqual([{ since: daysAgo(0) }]);
});

test("an archive that is down is told of, and the count goes on when it is back", async () => {
  const year = yearOf({ gaps: () => Promise.reject(new Error("It is down.")) });
  await year.counter.notice([], NOON);
  expect(year.error).toBe("It is down.");
  year.archive = archiveWith(every(DAY, 3));
  await year.counter.work();
  expect(year).toMatchObject({ error: undefined, rest: "none", tally: { days: { size: 3 } } });
});

test("months come newest first, and weeks begin on Monday", () => {
  expect(monthsBetween("2026-11-30", "2027-01-01")).toEqual(["2027-01-01", "2026-12-01", "2026-11-01"]);
  const weeks = weeksOf("2027-05-01");
  expect([weeks.length, weeks[0].indexOf("2027-05-01"), weeks[5][0]]).toEqual([6, 5, "2027-05-31"]);
});
