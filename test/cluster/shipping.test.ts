import { join } from "node:path";
import { describe, expect } from "vitest";
import { buildImage } from "../harness/cluster.js";
import { api, at, comingTick, kubectl, paths, succeed } from "../support/api.js";
import { cronward, folderWith, jobSource, writeFiles } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { installPackage } from "../support/package.js";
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
    const cwd = await installPackage({ from: "tarball", type: "module" });
    const [tick, address] = [comingTick(40), tenant.address("oncall")];
    await writeFiles(cwd, {
      "jobs.ts": `import { defineJob, register } from "cronward";
const sync = defineJob<{ warehouse: string }>({
  name: "sync",
  configure: (job) => void job.cron("${at(tick)}").emailOnFailure(["${address}"]),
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
    const log = await cli("logs", "sync_north", "-f");
    expect(log).toContain(`Syncing north for ${new Date(tick).toISOString()}`);
    expect(log).toContain("jobs.ts:7");

    expect((await awaitMails(address))[0].Text).toMatch(/Cause:.*The warehouse is closed/);
    expect(await cli("history", "sync_north")).toMatch(/Schedule +Failed +ExitCode/);
    expect(await cli("list")).toMatch(/sync-north .* yes +sync-north +Active +Failed +\d{4}-/);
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
    expect(refusal.code).toBe(1);

    const dockerfile = /FROM .*?\n\n/s.exec(refusal.stderr)[0].replace(/REGISTRY\S+/, process.env.RUNNER_IMAGE);
    await writeFiles(cwd, { Dockerfile: dockerfile });
    expect((await cronward(["build", "--for-image"], { cwd })).code).toBe(0);
    await buildImage({ name: "localhost/shop:1", dockerfile: join(cwd, "Dockerfile"), context: cwd });
    expect((await cli("apply", "--image=localhost/shop:1")).code).toBe(0);
    await kubectl("-n", tenant.namespace, "create", "job", "now", "--from=cronjob/greet");
    expect(await tenant.runs("greet")).toMatchObject([{ verdict: "Succeeded" }]);
    expect((await cronward(["logs", "greet", "-n", tenant.namespace])).stdout).toContain("hello from a file");
  });

  test("--prune removes this project's departed jobs and unused bundles, and nothing else", async ({ tenant }) => {
    const apply = async (project: string, jobs: string[], ...flags: string[]) =>
      cronward(["apply", `--project=${project}`, "-n", tenant.namespace, ...flags], {
        cwd: await folderWith(jobsFile(...jobs)),
      });
    const jobs = () => namesOf(paths.scheduledJobs(tenant.namespace));
    const bundles = (project: string) => namesOf(paths.configMaps(tenant.namespace), `cronward.dev/project=${project}`);
    await apply("shop", [idle("kept"), idle("gone")]);
    await apply("other", [idle("theirs")]);

    expect((await apply("shop", [idle("added"), idle("theirs")])).stderr).toContain("belongs to the project other");
    await apply("shop", [idle("kept")]);
    expect(await jobs()).toEqual(["gone", "kept", "theirs"]);
    expect(await bundles("shop")).toHaveLength(2);

    expect((await apply("shop", [idle("kept")], "--prune")).stdout).toContain("scheduledjob/kept unchanged");
    expect(await jobs()).toEqual(["kept", "theirs"]);
    await apply("shop", [idle("kept")], "--prune");
    expect(await bundles("shop")).toEqual([(await tenant.get("kept")).spec.bundle]);
    expect(await bundles("other")).toHaveLength(1);
  });
});
