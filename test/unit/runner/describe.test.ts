import { expect, test } from "vitest";
import { InputError } from "../../../core/errors.js";
import { describeExports } from "../../../runner/jobs-file/describe.js";
import { checkJobs } from "../../../runner/jobs-file/check.js";
import { job, useProjects } from "./project.js";

const project = useProjects();

test("describes the file as it is now, despite its open handles", async () => {
  const { path, write } = project({
    "jobs.ts": `setInterval(() => {}, 1000); export default async () => [${job("a_b")}];`,
  });
  expect((await describeExports(path("jobs.ts"))).jobs).toEqual([{ name: "a_b", options: { schedule: "everyHour" } }]);
  write("jobs.ts", "export default [];");
  expect((await describeExports(path("jobs.ts"))).jobs).toEqual([]);
});

test.each([
  ["jobs.ts", "\nexport default [;", /jobs\.ts:2: Unexpected/],
  ["jobs.mjs", "\nexport default [;", /jobs\.mjs:2/],
  ["jobs.ts", "type A = 1;\n\nthrow new Error('no database');", /failed to load: no database \(.*jobs\.ts:3\)$/],
  ["jobs.ts", "process.exit(0);", /ended the process/],
  ["jobs.ts", "export default () => new Promise(() => {});", /nothing is left to settle/],
  ["jobs.ts", "export const jobs = [];", /default export must be an array/],
  ["jobs.ts", undefined, /there is no jobs file/],
])("refuses %s with %j in one line", async (file, source, message) => {
  const error = await describeExports(project(source ? { [file]: source } : {}).path(file)).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("\n");
});

test("names a tsconfig's base that is not installed", async () => {
  const shop = project({
    "tsconfig.json": '{ "extends": "@absent/base" }',
    "jobs.ts": `export default [${job("a")}];`,
  });
  const cause = /tsconfig\.json: File '@absent\/base' not found\. Install it/;
  await expect(describeExports(shop.path("jobs.ts"))).rejects.toThrow(cause);
  const { exitCode, stderr } = await shop.run(["a"]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(cause) });
  expect(stderr.length).toBeLessThan(2000);
});

const named = (name: string, payload?: unknown) => ({
  name,
  configure: (job) => job.everyHour().payload(payload),
  execute() {},
});
const cycle: unknown[] = [];
cycle.push(cycle);

test.each([
  ['two jobs are named "a"', [named("a"), named("a")]],
  ['would both be "a-b"', [named("a_b"), named("a-b")]],
  ["Kubernetes would refuse the name", [named("Report")]],
  ["built-in job", [named("http")]],
  ["export an instance", [class {}]],
  ["has no schedule", [{ ...named("a"), configure() {} }]],
  ["must not be async", [{ ...named("a"), async configure() {} }]],
  ["payload.id is not JSON: it is a bigint", [named("a", { id: 1n })]],
  ["payload[0] is not JSON: it is a circular reference", [named("a", cycle)]],
  ["it is a function", [named("a", () => {})]],
  ["it is NaN", [named("a", [NaN])]],
  ["it is an instance of Date", [named("a", { at: new Date() })]],
])("says: %s", (message, jobs) => {
  expect(() => checkJobs("jobs.ts", jobs)).toThrow(message);
});

test("Calendars are found among the named exports, in CommonJS and in a bundle", async () => {
  const shop = project({
    "package.json": "{}",
    "jobs.ts": `import { defineCalendar } from "cronward";
      export const a = defineCalendar({ name: "a_b", days: [{ date: "2027-01-01" }] });
      export const all = [a, defineCalendar({ name: "c", days: [] })];
      export const calendars = [{ name: "not ours", days: [] }];
      export default [];`,
  });
  for (const file of ["jobs.ts", (await shop.bundle())[1]]) {
    expect((await describeExports(shop.path(file))).calendars).toEqual([
      { name: "a_b", spec: { days: [{ date: "2027-01-01" }] } },
      { name: "c", spec: { days: [] } },
    ]);
  }
});
