import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { cronward, folderWith, jobSource } from "../../support/cli.js";

const project = (...jobs: string[]) => ({
  "package.json": '{ "name": "@acme/Shop" }',
  "jobs.ts": `export default [${jobs.join()}];`,
});
const manifests = async (files, ...args) => cronward(["manifests", ...args], { cwd: await folderWith(files) });
const objectsIn = ({ stdout }) => parseAllDocuments(stdout).map((document) => document.toJS());

describe.concurrent("manifests", () => {
  const report = jobSource("daily_report", 'cron("0 8 * * *").retries(2)');

  test("are the same in any folder, and the bundle is named by its content", async () => {
    const changed = jobSource("daily_report", 'cron("0 8 * * *").retries(2)', "console.log(1)");
    const [first, second, third] = await Promise.all([report, report, changed].map((job) => manifests(project(job))));
    expect(second).toEqual(first);
    const [bundle, job] = objectsIn(first);
    expect(bundle).toMatchObject({ kind: "ConfigMap", immutable: true });
    expect(job.metadata).toEqual({
      name: "daily-report",
      labels: { "cronward.dev/project": "acme-shop" },
      annotations: { "cronward.dev/jobs-file": "@acme/Shop/jobs.ts" },
    });
    expect(job.spec).toEqual({ job: "daily_report", bundle: bundle.metadata.name, schedule: "0 8 * * *", retries: 2 });
    expect(objectsIn(third)[0].metadata.name).not.toBe(bundle.metadata.name);
  });

  test("a bundle that is too large is shown the way with an image", async () => {
    const files = project(
      jobSource("big", "everyHour()", `console.log("${randomBytes(1_100_000).toString("base64")}")`),
    );
    expect(await manifests(files)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/ConfigMap holds.*--image/s),
    });
    expect(objectsIn(await manifests(files, "--image=shop:1"))).toMatchObject([
      { spec: { job: "big", image: "shop:1" } },
    ]);
  });

  test.for([
    ['cron("61 * * * *")', /^cronward: Job "bad": schedule: minute 61 .*\n$/],
    ['everyHour().email(["nobody"])', /^cronward: Job "bad": email.0: is not a mail address.*\n$/],
  ])("a job with %s gives one message, and no manifest", async ([configuration, message]) => {
    const result = await manifests(project(report, jobSource("bad", configuration)));
    expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  });
});
