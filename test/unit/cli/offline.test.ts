import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { cronward, folderWith } from "../../support/cli.js";
import { cronwardInProcess } from "../../support/in-process.js";

const MANIFEST = readFileSync("examples/first-jobs.yaml", "utf8");
const render = (input) => cronward(["render", "-f", "-"], { input });

describe.concurrent("offline", () => {
  test("next prints an array of times", async () => {
    const args = [
      "next",
      "0 3 * * *",
      "--time-zone=Europe/Berlin",
      "--after=2027-01-01T12:00:00Z",
      "--count=2",
      "-ojson",
    ];
    expect(JSON.parse((await cronward(args)).stdout)).toEqual(["2027-01-02T02:00:00Z", "2027-01-03T02:00:00Z"]);
  });

  test("next reads a time without an offset in the schedule's zone", async () => {
    const args = ["next", "0 3 * * *", "--time-zone=Asia/Tokyo", "--after=2027-01-01T02:59", "--count=1", "-ojson"];
    expect(JSON.parse((await cronward(args)).stdout)).toEqual(["2026-12-31T18:00:00Z"]);
  });

  test("render gives the same CronJobs however the file was saved", async () => {
    const clean = await render(MANIFEST);
    expect(parseAllDocuments(clean.stdout).map((document) => document.get("kind"))).toEqual(["CronJob", "CronJob"]);
    expect(await render(`\uFEFF# jobs\n---\n\n---\n${MANIFEST}\n---\n`.replaceAll("\n", "\r\n"))).toEqual(clean);
  });

  test.for([
    [MANIFEST.replace("email:", "mail:"), /stdin:8: mail: a ScheduledJob has no such field/],
    [MANIFEST.replace("/v1", "/v2"), /stdin:1: apiVersion/],
    [MANIFEST.replace("  schedule", "\tschedule"), /stdin:6: .*Indent with spaces/],
    [MANIFEST.replace(/name: .*/, "name: My_Job"), /stdin:4: metadata.name: .*Try "my-job"/],
    [MANIFEST.replace("metadata:", "metadata:\n  namespace: a.b"), /stdin:4: metadata.namespace: .*Try "a-b"/],
    [MANIFEST.replace("metadata:", "metadata:\n  labels: { v: 1 }"), /stdin:4: metadata.labels.v: .*in quotes/],
    [MANIFEST.replace("spec:", "suspend: true\nspec:"), /stdin:5: suspend: .*Indent it/],
    [MANIFEST.replace("spec:", "spec:\n  env: [{ name: PORT, value: 80 }]"), /stdin:6: env.0.value: .*string/],
    [Buffer.from(`\uFEFF${MANIFEST}`, "utf16le"), /not UTF-8/],
  ])("render names mistake %#", async ([input, message]) => {
    expect(await render(input)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  });

  test.for([[["nxt"]], [["next"]], [["next", "@daily", "--count=0"]], [["next", "@daily", "--after=2027-02-31"]]])(
    "%j is wrong usage",
    async ([args]) => expect(await cronward(args)).toMatchObject({ code: 2, stdout: "" }),
  );

  test("without a kubeconfig, no address is tried", async () => {
    const { code, stderr } = await cronward(["list"], { env: { HOME: await folderWith({}) } });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^cronward: There is no kubeconfig at .*\n$/)]);
  });
});

test("next gives words, both times and the traps", async () => {
  const { stdout } = await cronward(["next", "*/7 2 28 * MON", "--time-zone=europe/berlin", "--after=2027-01-01"]);
  expect(stdout).toMatch(/^At 0, 7, 14, .* and 56 minutes past the hour.*\(Europe\/Berlin\)/);
  expect(stdout).toMatch(/Mon +2027-01-04T02:00:00\+01:00 +2027-01-04T01:00:00Z/);
  expect(stdout).toMatch(/Both day fields[^]*does not divide the hour[^]*2027-03-28 the clocks skip 02:00/);
});

test.for([
  ["0-59/7 * * * *", true],
  ["H/7 * * * *", true],
  ["0 0-23/5 * * *", true],
  ["0 9-17/5 * * *", false],
])("next %s warns of an uneven step: %s", async ([schedule, warns]) => {
  expect((await cronwardInProcess(["next", schedule])).stdout.includes("does not divide")).toBe(warns);
});
