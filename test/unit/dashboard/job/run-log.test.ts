import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { observedJob } from "../../../support/observed-job.js";
import { jobIn, viewerWith } from "../serving/fixture.js";
import { archiveWith, archiving, pageOver } from "./fixture.js";

const STARTED = "2027-06-01T12:00:00Z";
const madeBy = (kind: string, name: string) => ({
  namespace: "shop",
  creationTimestamp: STARTED,
  ownerReferences: [{ kind, name, uid: name }],
});
const JOB = {
  metadata: { name: "work-1", uid: "work-1", ...madeBy("CronJob", "work") },
  spec: { template: { spec: { containers: [{ name: "job" }] } } },
};
const podThatIs = (state: string) => ({
  metadata: { name: "work-1-abcde", ...madeBy("Job", "work-1") },
  spec: { containers: [{ name: "job" }] },
  status: { containerStatuses: [{ name: "job", state: { [state]: {} } }] },
});
const LEFT = {
  nothing: [[], []],
  "its Job": [[JOB], []],
  "a pending pod": [[JOB], [podThatIs("waiting")]],
  "its pod": [[JOB], [podThatIs("running")]],
};

/** Like the kubelet, it gives no more lines than it is asked for. */
function logOf(job, left: keyof typeof LEFT, { lines = [], ...settings } = {}) {
  const client = {
    list: async (path) => LEFT[left][path.endsWith("/jobs") ? 0 : 1],
    open: async (_method, _path, { query }) => Readable.from([Buffer.from(lines.slice(-query.tailLines).join(""))]),
  };
  return pageOver([job], { client, ...settings })("log", "work", { run: "work-1" });
}
const ended = (run = {}) => ({ runs: [{ jobName: "work-1", verdict: "Failed", startTime: STARTED, ...run }] });
const work = (status = {}) => jobIn("shop", "work", { timeZone: "Asia/Tokyo" }, status);
const command = "cronward logs work -n shop --run work-1";

test("a log is shown as text, and only one that is cut says so", async () => {
  const shown = (lines: string[]) => logOf(work(), "its pod", { lines });
  const record = '{"level":30,"time":1811851200000,"msg":"Hi"}\n';
  expect(await shown([record])).toEqual({ text: "2027-06-01T21:00:00+09:00 INFO Hi\n", command });
  const text = "x\n".repeat(100);
  expect((await shown(Array(100).fill("x\n"))).text).toBe(text);
  expect((await shown(Array(500).fill("x\n"))).text).toBe(`[The log is cut to its last 100 lines.]\n${text}`);
});

test.for([
  [{ reason: "Deleted" }, "its Job", "This run's pod was deleted"],
  [{ reason: "Deleted" }, "nothing", "This run's Job was deleted"],
  [{ reason: "ExitCode" }, "its Job", "This run's pod has been deleted"],
  [{ verdict: "Succeeded" }, "nothing", "see spec.keep"],
  [{ reason: "Evicted" }, "a pending pod", "was evicted"],
  [{ reason: "NeverStarted" }, "nothing", "never started"],
  [{ reason: "NeverStarted" }, "its pod", "never started"],
  [{ reason: "Stopped" }, "a pending pod", "No container of this run is known to have started"],
  [{ reason: "Stopped", startTime: undefined }, "nothing", "never started"],
  [{ verdict: "Skipped", reason: "LockHeld", startTime: undefined }, "nothing", "never started"],
  [{ verdict: "Missed", reason: "PoolFull", startTime: undefined }, "nothing", "never started"],
  [{ verdict: "Unknown", reason: "JobGone", startTime: undefined }, "nothing", "removed unseen"],
  [{ reason: "ExitCode" }, "its pod", "The log is empty."],
])("a run that ended as %j and has left %s says: %s", async ([run, left, words]) => {
  expect(await logOf(work(ended(run)), left)).toEqual({ absence: expect.stringContaining(words) });
});

test("a run that waits has lost nothing", async () => {
  const waiting = work({ active: [{ jobName: "work-1" }] });
  expect(await logOf(waiting, "nothing")).toEqual({ absence: "This run has not started yet." });
});

test("an observed job's lost log is put down to the CronJob's settings, and not to keep", async () => {
  const job = observedJob("work", {}, ended({ reason: "ExitCode" }));
  expect((await logOf(job, "nothing")).absence).toContain("history limits");
  expect((await logOf(job, "its Job")).absence).toContain("OnFailure");
});

test("the archive gives the log that the cluster has lost, or adds why it cannot", async () => {
  const withArchive = (archive) => logOf(archiving(work(ended({ reason: "Deleted" }))), "its Job", { archive });
  const loss = "This run's pod was deleted, and its log went with it.";
  const stored = archiveWith([], { logs: { "work-1": "Hi\n" } });
  expect(await withArchive(stored)).toEqual({ text: "Hi\n", isArchived: true, command });
  expect(await withArchive(archiveWith([]))).toEqual({ absence: `${loss} It has expired.` });
  const down = { log: () => Promise.reject(new Error("It is down.")) };
  expect(await withArchive(down)).toEqual({ absence: `${loss} It is down.`, mayCome: true });
});

test("no log is shown without the right to it, not even the archive's", async () => {
  const settings = { viewer: viewerWith("list shop"), archive: archiveWith([], { logs: { "work-1": "Hi\n" } }) };
  expect(await logOf(archiving(work(ended())), "nothing", settings)).toEqual({
    absence: expect.stringContaining("You may not get pods/log in shop"),
  });
});

test("a log that is still on its way to the archive is asked for again", async () => {
  const status = ended({ reason: "Deleted" });
  const job = work({ ...status, archive: { owed: [{ id: "1", run: status.runs[0], log: "Owed" }] } });
  expect(await logOf(job, "nothing", { archive: archiveWith([]) })).toEqual({
    absence: expect.stringContaining("will show in a moment"),
    mayCome: true,
  });
});

test("the archive adds no loss to a run whose container never started", async () => {
  const job = archiving(work(ended({ reason: "Stopped" })));
  expect(await logOf(job, "a pending pod", { archive: archiveWith([]) })).toEqual({
    absence: "No container of this run is known to have started, so it has no log.",
  });
});
