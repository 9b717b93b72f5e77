import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { runLogOf } from "../../../dashboard/job/run-log.js";

/** Like the kubelet, it gives no more lines than it is asked for. */
const logOf = (lines: string[]) => {
  const source = {
    jobsOf: async () => [{ metadata: { name: "work-1" } }],
    lastPodWithLog: async () => ({}),
    openLog: async (_job, _pod, { tailLines }) => Readable.from([Buffer.from(lines.slice(-tailLines).join(""))]),
  };
  return runLogOf(source, { spec: { timeZone: "Asia/Tokyo" } }, "work-1");
};

test("a log is shown as text", async () => {
  const text = "2027-06-01T21:00:00+09:00 INFO Hi\n";
  expect(await logOf(['{"level":30,"time":1811851200000,"msg":"Hi"}\n'])).toEqual({ text });
});

test("only a log that is cut says so", async () => {
  const text = "x\n".repeat(100);
  expect(await logOf(Array(100).fill("x\n"))).toEqual({ text });
  expect(await logOf(Array(500).fill("x\n"))).toEqual({ text: `[The log is cut to its last 100 lines.]\n${text}` });
});
