import { expect, test } from "vitest";
import { formatTime } from "../../../core/time.js";
import { parseArguments } from "../../../runner/arguments.js";
import { scheduledTimeOf } from "../../../runner/scheduled-time.js";
import { job, useProjects } from "./project.js";

const project = useProjects();
const TIME = "2030-01-31T08:00:00Z";

test.each([
  [TIME, TIME],
  ["2030-01-31T09:30:00+01:30", TIME],
  ["2030-01-30 23:00:00 -0900", TIME],
  [" 2030-01-31t08:00z\r\n", TIME],
  ["2030-01-31T08:00:00.999Z", TIME],
  ["2028-02-29", "2028-02-29T00:00:00Z"],
])("%j is %s", (text, time) => {
  expect(formatTime(scheduledTimeOf(text, {}))).toBe(time);
});

test.each([
  ["", "is not a time"],
  ["1", "is not a time"],
  ["01/02/2030", "is not a time"],
  ["2030-01-31T08:00:00", "has no offset"],
  ["2027-02-30", "does not exist"],
  ["2027-13-01T00:00:00Z", "does not exist"],
  ["2030-01-31T24:00:00Z", "does not exist"],
  ["2030-01-31T08:00:00+25:00", "does not exist"],
])("%j is refused", (text, problem) => {
  expect(() => scheduledTimeOf(text, {})).toThrow(new RegExp(`^--scheduled-time: .*${problem}`));
});

test.each([
  [["--scheduled-time", TIME, "--", "ls", "--", "-l"], { kind: "command", program: "ls", args: ["--", "-l"] }],
  [[`--scheduled-time=${TIME}`, "--", "http"], { kind: "command", program: "http" }],
  [["--scheduled-time", TIME, "sync"], { kind: "job", job: { name: "sync" } }],
  [["sync", "--scheduled-time", TIME, "--jobs", "a.ts"], { kind: "job", job: { name: "sync", jobsFile: "a.ts" } }],
  [["http", "--scheduled-time", TIME], { kind: "http" }],
])("run-job takes %j", (args, request) => {
  expect(parseArguments(args)).toMatchObject({ ...request, scheduledTime: TIME });
});

test("a command gets the flag, else the variable, else the run ID's time, else now", async () => {
  const shop = project({});
  const timeFor = async (args, env) =>
    (await shop.run([...args, "--", "printenv", "CRONWARD_SCHEDULED_TIME"], env)).stdout.trim();
  const tick = { CRONWARD_RUN_ID: "sync-30000000", CRONWARD_SCHEDULED_TIME: "" };
  const gated = { ...tick, CRONWARD_SCHEDULED_TIME: "2029-01-01T01:00:00+01:00" };

  expect(await timeFor(["--scheduled-time", TIME], gated)).toBe(TIME);
  expect(await timeFor([], gated)).toBe("2029-01-01T00:00:00Z");
  expect(await timeFor([], tick)).toBe("2027-01-15T08:00:00Z");
  const before = formatTime(Date.now());
  const now = await timeFor([], {});
  expect([before, now, formatTime(Date.now())].sort()[1]).toBe(now);
});

test("a bad time refuses the run", async () => {
  const shop = project({});
  expect(await shop.run(["--", "echo", "ran"], { CRONWARD_SCHEDULED_TIME: "1" })).toMatchObject({ stdout: "" });
  expect(shop.summary()).toMatchObject({ exitCode: 2, error: expect.stringContaining("CRONWARD_SCHEDULED_TIME") });
});

test("a job and its processes see the same time", async () => {
  const body = `console.log(context.scheduledTime); execSync("printenv CRONWARD_SCHEDULED_TIME", { stdio: "inherit" });`;
  const shop = project({
    "jobs.ts": `import { execSync } from "node:child_process"; export default [${job("a", body)}];`,
  });
  expect((await shop.run(["a", "--scheduled-time", TIME])).stdout).toBe(`2030-01-31T08:00:00.000Z\n${TIME}\n`);
});
