import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { tickJobName } from "../../../../core/names.js";
import { formatTime, MINUTE } from "../../../../core/time.js";
import { failed, MONDAY, succeeded, TUESDAY } from "../../../support/chains.js";
import { NOON } from "../../../support/objects.js";
import { jobIn } from "../serving/fixture.js";
import { archiveWith, archiving, pageOver } from "./fixture.js";

const report = jobIn("shop", "report", { timeZone: "Asia/Tokyo" });
const minutes = Array.from({ length: 6000 }, (_, index) => NOON - index * MINUTE).map((time) =>
  succeeded(formatTime(time), { jobName: tickJobName("report", time) }),
);
const LONG_AGO = "2027-01-01T00:00:00Z";

test("a link finds an old run by its Job's name: that of a tick at once, and a failure behind many successes", async () => {
  const archive = archiveWith([...minutes, failed(LONG_AGO, { jobName: "report-m1", image: "secret" })]);
  const find = (run: string) => pageOver([archiving(report)], { archive })("job/run", "report", { run });
  expect((await find(minutes.at(-1).jobName)).run).toMatchObject(minutes.at(-1));
  expect(archive.queries.every(({ since, until }) => since && since === until)).toBe(true);
  const { run } = await find("report-m1");
  expect(run).toMatchObject({ scheduledTime: LONG_AGO, exitCode: 3, hasSucceeded: false });
  expect(run).not.toHaveProperty("image");
  expect((await find("report-m2")).absence).toContain("among the newest 5,000");
});

test("an old failure knows that a rerun has succeeded since", async () => {
  const archive = archiveWith([failed(MONDAY, { jobName: "first" }), succeeded(MONDAY, { trigger: "Rerun" })]);
  const { run } = await pageOver([archiving(report)], { archive })("job/run", "report", { run: "first" });
  expect(run).toMatchObject({ mark: "Failed", hasSucceeded: true });
});

test("the archive is not asked about a job that it does not keep", async () => {
  const archive = archiveWith([]);
  const ask = pageOver([report], { archive });
  expect((await ask("job", "report")).hasArchive).toBe(false);
  expect((await ask("job/run", "report", { run: "old" })).absence).toMatch(/among the last \d+ verdicts/);
  await expect(ask("job/runs", "gone")).rejects.toThrow("There is no job shop/gone.");
  expect(archive.queries).toEqual([]);
});

test("a day's runs are those of the job's zone, with what is still owed, each once", async () => {
  const [before, first, last] = ["05-31T14:59", "05-31T15:00", "06-01T14:59"].map((time) =>
    succeeded(`2027-${time}:00Z`),
  );
  const owed = [
    { id: "row-2", run: last },
    { id: "new", run: failed(TUESDAY) },
  ];
  const ask = pageOver([archiving(report, owed)], { archive: archiveWith([before, first, last]) });
  expect((await ask("job/runs", "report", { day: "2027-06-01" })).runs).toMatchObject([last, failed(TUESDAY), first]);
  await expect(ask("job/runs", "report", { day: "2027-02-31" })).rejects.toThrow("There is no day 2027-02-31.");
});

test("a deleted job's runs and logs are still there", async () => {
  const archive = archiveWith([failed(MONDAY, { jobName: "report-m1" })], { logs: { "report-m1": "Hi\n" } });
  const ask = pageOver([archiving(jobIn("shop", "other"))], { archive });
  expect((await ask("job/runs", "report")).runs).toMatchObject([{ jobName: "report-m1" }]);
  expect(await ask("log", "report", { run: "report-m1" })).toMatchObject({ text: "Hi\n" });
});

test("one user's queries take turns, also after one has failed", async () => {
  let [going, most, asked] = [0, 0, 0];
  async function verdicts() {
    most = Math.max(most, ++going);
    await turn();
    going--;
    if (++asked === 1) throw new Error("It is down.");
    return { items: [] };
  }
  const ask = pageOver([archiving(report)], { archive: { verdicts } });
  const answers = await Promise.allSettled([1, 2, 3].map(() => ask("job/runs", "report")));
  expect([most, ...answers.map(({ status }) => status)]).toEqual([1, "rejected", "fulfilled", "fulfilled"]);
});
