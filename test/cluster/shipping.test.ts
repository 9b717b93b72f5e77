import { join } from "node:path";
import { describe, expect } from "vitest";
import { buildImage } from "../harness/cluster.js";
import { buildOldRelease, hasOldRelease } from "../harness/old-release.js";
import { api, kubectl, paths, succeed } from "../support/api.js";
import { cronward, folderWith, jobSource, writeFiles } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { installPackage } from "../support/package.js";
import { ask } from "../support/reports.js";
import { NOT_DUE } from "../support/tenant.js";

const idle = (name: string, body = "") => jobSource(name, `cron("${NOT_DUE}")`, body);
const jobsFile = (...jobs: string[]) => ({ "jobs.ts": `export default [${jobs.join()}];` });
const namesOf = async (path: string, labelSelector?: string) =>
  (await api.list(path, { labelSelector })).map(({ metadata }) => metadata.name);

describe.concurrent("shipping", () => {
  test("a new user installs the tarball, runs a job, applies it, and reads its verdict, log and mail", async ({
    tenant,
  }) => {
    await tenant.patchNamespace({ labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
    const cwd = await installPackage({ from: "built", type: "module" });
    const address = tenant.address("oncall");
    await writeFiles(cwd, {
      "jobs.ts": `import { defineJob, register } from "cronward";
const sync = defineJob<{ warehouse: string }>({
  name: "sync",
  configure: (job) => void job.cron("${NOT_DUE}").emailOnFailure(["${address}"]),
  async execute({ logger, payload, scheduledTime }) {
    logger.info("Syncing " + payload.warehouse + " for " + scheduledTime.toISOString());
    if (process.env.KUBERNETES_SERVICE_HOST) throw new Error("The warehouse is closed");
  },
});
export default [register(sync, { name: "sync_north", payload: { warehouse: "north" } })];`,
    });
    const use = (program: string, ...args: string[]) =>
      succeed([join(cwd, "node_modules/.bin", program), ...args], { cwd });
    const cli = (...args: string[]) => use("cronward", ...args, "-n", tenant.namespace);

    await use("run-job", "sync_north");
    expect(await cli("apply", "--project=shop")).toContain("scheduledjob/sync-north created");
    expect((await tenant.get("sync-north")).spec.schedule).toBe(NOT_DUE);
    const tick = await tenant.makeDue("sync-north");
    const log = await cli("logs", "sync_north", "-f");
    expect(log).toContain(`Syncing north for ${new Date(tick).toISOString()}`);
    expect(log).toContain("jobs.ts:7");

    expect((await awaitMails(address))[0].Text).toMatch(/Cause:.*The warehouse is closed/);
    expect(await cli("history", "sync_north")).toMatch(/Schedule +Failed +ExitCode/);
    expect(await cli("list", "--failing", "-owide")).toMatch(
      /sync-north .* yes +sync-north +Active +Failed \(ExitCode\) +- +\d{4}-/,
    );
    expect(await cli("describe", "sync_north")).toMatch(new RegExp(`1 failure in a row[^]*${address}`));
    expect(await cli("logs", "sync-north")).toBe(log);
  });

  test("code that needs a file beside it is refused as a bundle, and runs from an image", async ({ tenant }) => {
    const body = 'context.logger.info(readFileSync(new URL("./greeting.txt", import.meta.url), "utf8"))';
    const cwd = await folderWith({
      "jobs.ts": `import { readFileSync } from "node:fs";\n${jobsFile(idle("greet", body))["jobs.ts"]}`,
      "greeting.txt": "hello from a file",
    });
    const cli = (...args: string[]) => cronward([...args, "--project=shop", "-n", tenant.namespace], { cwd });
    const refusal = await cli("apply");
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining("FROM ") });

    const dockerfile = /FROM .*?\n\n/s.exec(refusal.stderr)[0].replace(/REGISTRY\S+/, process.env.RUNNER_IMAGE);
    await writeFiles(cwd, { Dockerfile: dockerfile });
    expect(await cronward(["build", "--for-image"], { cwd })).toMatchObject({ code: 0 });
    await buildImage({ name: "localhost/shop:1", dockerfile: join(cwd, "Dockerfile"), context: cwd });
    expect(await cli("apply", "--image=localhost/shop:1")).toMatchObject({ code: 0 });
    await kubectl("-n", tenant.namespace, "create", "job", "now", "--from=cronjob/greet");
    expect(await tenant.runs("greet")).toMatchObject([{ verdict: "Succeeded" }]);
    expect((await ask(tenant, "logs", "greet")).stdout).toContain("hello from a file");
  });

  test("a payload arrives with the characters that YAML would change", async ({ tenant }) => {
    const payload = "a\u0085b\u007f\u009b\u2028\uffff";
    const cwd = await folderWith(jobsFile(jobSource("odd", `cron("manual").payload(${JSON.stringify(payload)})`)));
    expect(await cronward(["apply", "--project=shop", "-n", tenant.namespace], { cwd })).toMatchObject({ code: 0 });
    expect((await tenant.get("odd")).spec.payload).toBe(payload);
  });

  test("--prune removes this project's departed jobs and unused bundles, and nothing else", async ({ tenant }) => {
    const apply = async (project: string, jobs: string[], ...flags: string[]) =>
      cronward(["apply", `--project=${project}`, "-n", tenant.namespace, ...flags], {
        cwd: await folderWith(jobsFile(...jobs)),
      });
    const jobs = () => namesOf(paths.scheduledJobs(tenant.namespace));
    const bundles = (project: string) => namesOf(paths.configMaps(tenant.namespace), `cronward.dev/project=${project}`);
    expect(await apply("shop", [idle("kept"), idle("gone")])).toMatchObject({ code: 0 });
    expect(await apply("other", [idle("theirs")])).toMatchObject({ code: 0 });

    expect((await apply("shop", [idle("added"), idle("theirs")])).stderr).toContain("belongs to the project other");
    expect(await apply("shop", [idle("kept")])).toMatchObject({ code: 0 });
    expect(await jobs()).toEqual(["gone", "kept", "theirs"]);
    expect(await bundles("shop")).toHaveLength(2);

    expect((await apply("shop", [idle("kept")], "--prune")).stdout).toContain("scheduledjob/kept unchanged");
    expect(await jobs()).toEqual(["kept", "theirs"]);
    expect(await apply("shop", [idle("kept")], "--prune")).toMatchObject({ code: 0 });
    expect(await bundles("shop")).toEqual([(await tenant.get("kept")).spec.bundle]);
    expect(await bundles("other")).toHaveLength(1);
  });

  test("--dry-run says what an apply then does, and one file leaves another's jobs alone", async ({ tenant }) => {
    const checkout = (...jobs: string[]) =>
      folderWith({
        "package.json": '{ "name": "shop" }',
        ...jobsFile(...jobs),
        "billing/jobs.ts": jobsFile(idle("invoice"))["jobs.ts"],
      });
    const apply = (cwd: string, ...flags: string[]) => cronward(["apply", "-n", tenant.namespace, ...flags], { cwd });
    const stored = async () => [
      ...(await api.list(paths.scheduledJobs(tenant.namespace))).map(({ metadata, spec }) => [metadata.name, spec]),
      await namesOf(paths.configMaps(tenant.namespace), "cronward.dev/project"),
    ];
    const first = await checkout(idle("kept"), idle("gone"));
    expect(await apply(first)).toMatchObject({ code: 0 });
    const second = await checkout(jobSource("kept", `cron("${NOT_DUE}").retries(2)`), idle("added"));
    expect(await apply(join(second, "billing"), "--prune")).toMatchObject({ code: 0 });
    const [before, oldBundle] = [await stored(), (await tenant.get("kept")).spec.bundle];

    const dryRun = await apply(second, "--prune", "--dry-run");
    expect(await stored()).toEqual(before);
    const real = await apply(second, "--prune");
    const { bundle } = (await tenant.get("kept")).spec;
    expect(dryRun).toEqual({
      code: 0,
      stderr: "",
      stdout: `configmap/${bundle} created (dry run)
scheduledjob/gone pruned (dry run)
scheduledjob/kept configured (dry run)
  spec.bundle: "${oldBundle}" -> "${bundle}"
  spec.retries: 0 -> 2
scheduledjob/added created (dry run)
configmap/${oldBundle} pruned (dry run)
`,
    });
    expect(real.stdout).toBe(dryRun.stdout.replace(/ \(dry run\)|^ .*\n/gm, "").replace("created", "applied"));
    expect((await apply(first, "--jobs=billing/jobs.ts", "--prune", "--dry-run")).stdout).toMatch(
      /^configmap\/\S+ unchanged \(dry run\)\nscheduledjob\/invoice unchanged \(dry run\)\n$/,
    );
  });

  test.skipIf(!hasOldRelease())("what the last release applied is pruned only by its own file", async ({ tenant }) => {
    const file = (...names: string[]) => jobsFile(...names.map((name) => idle(name)))["jobs.ts"];
    const cwd = await folderWith({
      "package.json": '{ "name": "shop" }',
      "jobs.ts": file("kept", "moved", "gone"),
      "billing.ts": file("invoice"),
    });
    const apply = (...flags: string[]) => cronward(["apply", "-n", tenant.namespace, ...flags], { cwd });
    const jobs = () => namesOf(paths.scheduledJobs(tenant.namespace));
    const oldCli = join(await buildOldRelease(), "dist/cli.cjs");
    for (const name of ["jobs.ts", "billing.ts"])
      await succeed([process.execPath, oldCli, "apply", "-n", tenant.namespace, "--jobs", name], { cwd });

    await writeFiles(cwd, { "jobs.ts": file("kept"), "split.ts": file("moved") });
    expect((await apply("--jobs=split.ts", "--prune")).stderr).toContain("invoice does not say which jobs file");
    expect((await apply()).stderr).toContain("gone has left the file");
    expect(await jobs()).toEqual(["gone", "invoice", "kept", "moved"]);
    expect(await apply("--prune")).toMatchObject({ code: 0 });
    expect(await jobs()).toEqual(["invoice", "kept", "moved"]);
  });
});
