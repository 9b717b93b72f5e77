import { expect, test } from "vitest";
import { at, earlier, entry, JOB, missed, newId, OF_JOB, openCluster, ran, retraction, stored } from "./fixture.js";

const RESTORED = { ...JOB, uid: "backup-2", namespaceUid: "shop-2" };
const beforeArchive = (to: number) => entry(50, { gap: { cause: "BeforeArchive", from: at(0), to: at(to) } });

test("one that the archive has under another id is not doubled, and its log changes only one that was owed", async () => {
  const { writer, reader, history } = await openCluster();
  const verdicts = [ran(1), ran(2), ran(3), ran(2, { trigger: "Rerun", jobName: "backup-r1" })];
  await writer.write(JOB, verdicts.slice(0, 2));
  await writer.writeLog(JOB, verdicts[0], stored("first"));
  const again = verdicts.map(earlier);
  await writer.write(RESTORED, again);
  for (const verdict of again) await writer.writeLog(RESTORED, verdict, stored("later"));

  expect(await history()).toEqual(["Succeeded 1", "Succeeded 2", "Succeeded 2", "Succeeded 3"]);
  const logs = await Promise.all(verdicts.map(({ run }) => reader.log({ ...OF_JOB, run: run.jobName })));
  expect(logs).toEqual(["first", "later", "later", "later"].map((text) => ({ content: Buffer.from(text) })));
});

test.for([
  ["none", [], ["Missed 1-6 x6"]],
  ["all", [missed(1), missed(2, 6)], ["Missed 1", "Missed 2-6 x5"]],
  ["the first part", [missed(1), missed(2, 3)], ["Missed 1", "Missed 2-3 x2", "Missed 4-6 x3"]],
  ["all but the last", [missed(1, 5)], ["Missed 1-5 x5", "Missed 6"]],
  ["the last", [missed(6)], ["Missed 1-5 x5", "Missed 6"]],
  ["more than all", [missed(1, 9)], ["Missed 1-9 x9"]],
  ["a row that begins earlier", [missed(0, 2)], ["Missed 0-2 x3", "Missed 3-6 x4"]],
] as const)("of a folded one the archive has %s", async ([, held, expected]) => {
  const { writer, history } = await openCluster();
  // Without a calendar, as after an edit of the schedule.
  for (const job of [JOB, { ...JOB, name: "edited", calendar: undefined }]) {
    const folded = earlier(missed(1, 6));
    for (const entries of [held.map((row) => ({ ...row, id: newId() })), [folded], [folded]])
      await writer.write(job, entries);
    expect(await history({ name: job.name })).toEqual(expected);
  }
});

const skipped = (run: object) =>
  entry(4, { run: { trigger: "Schedule", verdict: "Skipped", reason: "Upstream", message: "a failed.", ...run } });
const around = skipped({ firstScheduledTime: at(2), scheduledTime: at(4), count: 2 });
const within = skipped({ scheduledTime: at(3) });
const ofOtherParent = skipped({ scheduledTime: at(3), message: "b failed." });

test.for([
  ["after a like one", [earlier(within), earlier(around)]],
  ["before a like one", [earlier(around), earlier(within)]],
  ["after one of another cause was archived", [ofOtherParent, earlier(ofOtherParent), earlier(around)]],
  ["before one of another cause, and was archived", [around, earlier(around), earlier(ofOtherParent)]],
] as const)("a folded one and one within its span both count, if it comes %s", async ([, entries]) => {
  const { writer, history } = await openCluster();
  await writer.write(JOB, [...entries]);
  await writer.write(JOB, [...entries]);
  expect(await history()).toEqual(["Skipped 3", "Skipped 2-4 x2"]);
});

test("a repeat does not bring back what a retraction took from the rows under other ids", async () => {
  const { writer, history } = await openCluster();
  await writer.write(JOB, [missed(1), missed(2)]);
  const entries = [earlier(missed(1, 2)), retraction(2)];
  await writer.write(JOB, entries);
  await writer.write(JOB, entries);
  expect(await history()).toEqual(["Missed 1"]);
});

test.for([
  ["is whole in an empty archive", [], [at(0)]],
  ["starts after the newest verdict up to its end", [ran(2), missed(3, 4), ran(20)], ["2027-01-01T00:04:01Z"]],
  ["is dropped if the verdict at its end is there", [ran(10)], []],
  ["is dropped if a folded verdict covers its end", [missed(8, 12)], []],
] as const)("the gap before the archive %s", async ([, held, starts]) => {
  const { writer, reader } = await openCluster();
  await writer.write(JOB, [...held]);
  await writer.write({ ...JOB, name: "other" }, [ran(10)]);
  const entries = [earlier(ran(10)), beforeArchive(10)];
  await writer.write(RESTORED, entries);
  await writer.write(RESTORED, entries);
  expect((await reader.gaps({})).items).toMatchObject(starts.map((from) => ({ from, to: at(10) })));
});
