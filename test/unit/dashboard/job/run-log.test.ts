import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { runLogOf } from "../../../../dashboard/job/run-log.js";
import { observedJob } from "../../../support/observed-job.js";

const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name, uid: name }] });
const made = { namespace: "shop", creationTimestamp: "2027-06-01T12:00:00Z" };
const jobNamed = (name: string) => ({
  metadata: { name, uid: name, ...made, ...ownedBy("CronJob", "work") },
  spec: { template: { spec: { containers: [{ name: "job" }] } } },
});
const pod = {
  metadata: { name: "work-1-abcde", ...made, ...ownedBy("Job", "work-1") },
  spec: { containers: [{ name: "job" }] },
  status: { containerStatuses: [{ name: "job", state: { running: {} } }] },
};

/** Like the kubelet, it gives no more lines than it is asked for. */
const sourceWith = (jobs: object[], pods: object[] = [], lines: string[] = []) => ({
  explain: String,
  client: {
    list: async (path) => (path.endsWith("/jobs") ? jobs : pods),
    open: async (_method, _path, { query }) => Readable.from([Buffer.from(lines.slice(-query.tailLines).join(""))]),
  },
});
const logOf = (lines: string[]) =>
  runLogOf(sourceWith([jobNamed("work-1")], [pod], lines), observedJob("work", { timeZone: "Asia/Tokyo" }), "work-1");

test("a log is shown as text", async () => {
  const text = "2027-06-01T21:00:00+09:00 INFO Hi\n";
  expect(await logOf(['{"level":30,"time":1811851200000,"msg":"Hi"}\n'])).toEqual({ text });
});

test("only a log that is cut says so", async () => {
  const text = "x\n".repeat(100);
  expect(await logOf(Array(100).fill("x\n"))).toEqual({ text });
  expect(await logOf(Array(500).fill("x\n"))).toEqual({ text: `[The log is cut to its last 100 lines.]\n${text}` });
});

test("an observed job's lost log is put down to the CronJob's settings, and not to keep", async () => {
  const job = observedJob("work", {}, { runs: [{ jobName: "work-1", verdict: "Failed", reason: "ExitCode" }] });
  const absenceOf = async (jobName, ...names) =>
    (await runLogOf(sourceWith(names.map(jobNamed)), job, jobName)).absence;
  expect(await absenceOf("work-1")).toContain("history limits");
  expect(await absenceOf("work-1", "work-1")).toContain("OnFailure");
  expect(await absenceOf("work-2", "work-2")).toBe("This run has no pod that has started.");
});
