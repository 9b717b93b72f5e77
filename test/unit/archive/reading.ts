import pg from "pg";
import { expect, test, vi } from "vitest";
import type { HistoryFilter } from "../../../archive/reader.js";
import { InputError } from "../../../core/errors.js";
import { DAY, formatTime } from "../../../core/time.js";
import { fillArchive, FILLED, filledJob } from "../../support/filled-archive.js";
import { at, JOB, missed, OF_JOB, openCluster, openSchema, overflow, paused, ran, stored } from "./fixture.js";

test("pages are newest first, and neither skip nor repeat among equal times or while rows arrive", async () => {
  const { writer, reader } = await openCluster();
  const entries = [1, 2, 2, 2, 2, 3].flatMap((minute, index) => [
    index % 2 ? ran(minute) : missed(0, minute),
    paused(minute),
    overflow(0, minute),
  ]);
  await writer.write(JOB, entries);
  for (const [kind, part] of Object.entries({ verdicts: "run", actions: "action", gaps: "gap" })) {
    const expected = entries
      .filter((entry) => entry[part])
      .map(({ time, id }) => time + id)
      .sort()
      .map((key) => key.slice(-32))
      .reverse();
    const pages = [await reader[kind]({ limit: 2, until: at(5) })];
    await writer.write(
      JOB,
      [ran(4), paused(4), overflow(0, 4)].filter((entry) => entry[part]),
    );
    while (pages.at(-1).next) pages.push(await reader[kind]({ limit: 2, until: at(5), after: pages.at(-1).next }));
    expect(pages.map(({ items }) => items.length)).toEqual([2, 2, 2]);
    expect(pages.flatMap(({ items }) => items.map(({ id }) => id))).toEqual(expected);
  }
});

test("a range includes its ends, and a folded verdict or a gap that overlaps it", async () => {
  const { writer, reader, history } = await openCluster();
  await writer.write(JOB, [ran(1), missed(2, 6), ran(7), overflow(2, 6), paused(2), paused(6)]);
  const range = (since: number, until: number) => ({ since: at(since), until: at(until) });
  expect(await history(range(1, 1))).toEqual(["Succeeded 1"]);
  expect(await history(range(1, 2))).toEqual(["Succeeded 1", "Missed 2-6 x5"]);
  expect(await history(range(3, 4))).toEqual(["Missed 2-6 x5"]);
  expect(await history(range(6, 6))).toEqual(["Missed 2-6 x5"]);
  expect(await history({ since: "2027-01-01T01:06:00.5+01:00" })).toEqual(["Succeeded 7"]);
  expect(await history({ ...range(1, 4), verdicts: ["Succeeded", "Failed", "Succeeded"] })).toEqual(["Succeeded 1"]);
  const { next } = await reader.verdicts({ ...range(1, 4), limit: 1 });
  expect(await history({ ...range(1, 4), after: next })).toEqual(["Succeeded 1"]);

  const ranges = [range(0, 1), range(1, 2), range(3, 4), range(2, 6), range(7, 8)];
  const counts = (kind: string) => Promise.all(ranges.map(async (filter) => (await reader[kind](filter)).items.length));
  expect(await counts("gaps")).toEqual([0, 1, 1, 1, 0]);
  expect(await counts("actions")).toEqual([0, 1, 0, 2, 0]);
});

test("a filter chooses by namespace, its UID, name and jobs, and only in the reader's own cluster", async () => {
  const [ours, theirs] = [await openCluster(), await openCluster()];
  const jobs = [JOB, { ...JOB, namespaceUid: "shop-0" }, { ...JOB, name: "mail" }, { ...JOB, namespace: "bank" }];
  for (const [minute, job] of jobs.entries()) {
    const entries = [ran(minute), paused(minute), overflow(minute, minute)];
    for (const { writer, clusterName } of [theirs, ours]) {
      await writer.write(job, entries);
      await writer.writeLog(job, entries[0], stored(clusterName + minute));
    }
  }
  const cases: [HistoryFilter, number][] = [
    [{}, 4],
    [{ namespace: "shop" }, 3],
    [OF_JOB, 2],
    [{ ...OF_JOB, namespaceUids: ["shop-1"] }, 1],
    [{ jobs: [jobs[2], jobs[3]] }, 2],
    [{ jobs: [] }, 0],
    [{ name: "' OR true --\0" }, 0],
  ];
  for (const [filter, count] of cases) {
    const pages = await Promise.all(["verdicts", "actions", "gaps"].map((kind) => ours.reader[kind](filter)));
    expect([filter, ...pages.map(({ items }) => items.length)]).toEqual([filter, count, count, count]);
  }
  const ofNamespace = { ...OF_JOB, namespaceUids: ["shop-1"] };
  expect(await ours.reader.log(OF_JOB)).toEqual({ content: Buffer.from(`${ours.clusterName}1`) });
  expect(await ours.reader.log(ofNamespace)).toEqual({ content: Buffer.from(`${ours.clusterName}0`) });
  expect(await ours.reader.log({ ...ofNamespace, run: "backup-1" })).toHaveProperty("missing");
});

test("a missing log says why", async () => {
  const { writer, reader } = await openCluster();
  const verdicts = [ran(0), ran(1), ran(2), ran(3)];
  await writer.write(JOB, verdicts);
  await writer.writeLog(JOB, verdicts[1], { state: "Lost", cause: "The pod is gone." });
  await writer.writeLog(JOB, verdicts[2], { state: "None" });
  await writer.writeLog(JOB, verdicts[3], { state: "Withheld" });
  const runs = [undefined, "backup-0", "backup-1", "backup-2", "backup-3", "backup-4"];
  expect(await Promise.all(runs.map((run) => reader.log({ ...OF_JOB, run })))).toEqual(
    [
      "no log of backup",
      "not reached",
      "lost: The pod is gone.",
      "containers",
      "keep.archiveLog",
      "no run backup-4",
    ].map((words) => ({ missing: expect.stringContaining(words) })),
  );
});

const cursor = (key: string) => Buffer.from(key).toString("base64url");
const UUID = "00000000-0000-0000-0000-000000000000";

test.for<[HistoryFilter, string]>([
  [{ after: "" }, "after:"],
  [{ after: "nonsense" }, "after:"],
  [{ after: cursor(`2027-02-31T00:00:00.000Z ${UUID}`) }, "after:"],
  [{ after: cursor(`0000-01-01T00:00:00.000Z ${UUID}`) }, "after:"],
  [{ after: cursor("2027-01-01T00:00:00.000Z 1") }, "after:"],
  [{ limit: 0 }, "limit:"],
  [{ limit: 1001 }, "limit:"],
  [{ since: "yesterday" }, "since must be a time"],
  [{ until: "2027-01-01T00:00" }, "until must be a time"],
  [{ since: at(2), until: at(1) }, "The range is reversed"],
])("%j is bad input", async ([filter, words]) => {
  const { reader } = await openCluster();
  for (const kind of ["verdicts", "actions", "gaps"]) {
    await expect(reader[kind](filter)).rejects.toSatisfy(
      (error) => error instanceof InputError && error.message.includes(words),
    );
  }
});

/** How many rows a plan has taken from tables, wanted or not. */
function rowsRead(plan): number {
  const isScan = plan["Relation Name"] && plan["Node Type"].endsWith("Scan");
  const own = isScan ? (plan["Actual Rows"] + (plan["Rows Removed by Filter"] ?? 0)) * plan["Actual Loops"] : 0;
  return (plan.Plans ?? []).reduce((sum, child) => sum + rowsRead(child), own);
}

test("a page or a batch reads little more than its own rows, among 20,000", async () => {
  const { writer, reader, url, sql } = await openSchema({ days: 200 });
  await writer.check();
  await fillArchive(url, { daily: 50, hourly: 0 });
  const spy = vi.spyOn(pg.Client.prototype, "query");
  const readBy = async (call: () => Promise<unknown>) => {
    spy.mockClear();
    await call();
    const [text, values] = (spy.mock.calls as unknown[][]).findLast(([text]) =>
      /FROM cronward_verdicts/.test(`${text}`),
    );
    const [explained] = await sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values as unknown[]);
    return rowsRead(explained["QUERY PLAN"][0].Plan);
  };
  const [since, until] = [300, 210].map((days) => formatTime(FILLED.end - days * DAY));
  const job = filledJob("daily", 1);
  const { next: after } = await reader.verdicts({});
  const filters: HistoryFilter[] = [
    { ...job, since, until },
    { namespace: job.namespace, since, until },
    { verdicts: ["Failed"] },
    { verdicts: ["Failed", "Missed", "Unknown"], until },
    { until },
    { after },
  ];
  try {
    for (const filter of filters) {
      const rows = await readBy(() => reader.verdicts({ ...filter, limit: 20 }));
      expect(rows, JSON.stringify(filter)).toSatisfy((rows: number) => rows >= 20 && rows < 130);
    }
    expect(await readBy(() => reader.log({ ...job, run: "daily-1-25" }))).toBe(1);
    expect(await readBy(() => writer.expire(FILLED.end))).toBe(2000);
  } finally {
    spy.mockRestore();
  }
});
