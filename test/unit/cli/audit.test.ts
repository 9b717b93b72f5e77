import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readCluster } from "../../../cli/audit/cluster.js";
import { Inventory } from "../../../cli/audit/inventory.js";
import { candidatesFor } from "../../../cli/completion/candidates.js";
import { createProgram } from "../../../cli/program.js";
import { RULES } from "../../../core/audit/finding.js";
import { ROOT } from "../../harness/paths.js";
import { folderWith } from "../../support/cli.js";
import { jobOf, NO_IMAGE, NOW, plainCronJob, podOf, warningOn } from "../../support/cronjobs.js";
import { cronwardInProcess } from "../../support/in-process.js";
import { hasPublicSamples, publicSamples } from "../../support/public-samples.js";
import { startScriptedCluster } from "../../support/scripted-cluster.js";

async function audit(...args: string[]) {
  const { code, stdout, stderr, error } = await cronwardInProcess(["audit", ...args]);
  if (error) throw new Error(error);
  return { code, stdout, stderr };
}

async function auditFile(objects: object[] | string, ...args: string[]) {
  const text = typeof objects === "string" ? objects : objects.map((object) => stringify(object)).join("---\n");
  const folder = await folderWith({ "jobs.yaml": text });
  const { code, stdout, stderr } = await audit("-f", join(folder, "jobs.yaml"), "--at", NOW, ...args);
  return { code, stdout: stdout.replaceAll(`${folder}/`, ""), stderr: stderr.replaceAll(`${folder}/`, "") };
}

const stored = plainCronJob({ status: { lastSuccessfulTime: "2100-01-01T00:00:00Z" } });
const job = jobOf(stored, "backup-1", "2020-01-15T03:17:00Z");
const managed = plainCronJob({ name: "ours", schedule: "0 0 31 2 *" });
managed.metadata.ownerReferences = [{ kind: "ScheduledJob", name: "ours", uid: "1" }];

describe("files", () => {
  test("a healthy CronJob passes, and the audit says what it could not see", async () => {
    const { code, stdout, stderr } = await auditFile([plainCronJob(), managed, { kind: "Service", apiVersion: "v1" }]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^Audited 1 CronJob: nothing found. Passed over 1 CronJob .*\n.*cronward import --observe\n$/,
    );
    expect(stderr).toContain("1 CronJob has no status");
  });

  test("the manual shows what is printed, and has every rule", async () => {
    const cronJob = plainCronJob({ schedule: "30 2 * * *", timeZone: "Europe/Berlin", failedJobsHistoryLimit: 0 });
    const { code, stdout } = await auditFile([cronJob]);
    const page = readFileSync(join(ROOT, "docs/audit.md"), "utf8");
    expect(code).toBe(1);
    expect(page.replace(/^# ?/gm, "")).toContain(stdout);
    for (const rule of Object.keys(RULES)) expect(page).toContain(`| \`${rule}\``);
  });

  test("a dump's stuck Job is found, wherever its parts stand", async () => {
    const dump = JSON.stringify({ apiVersion: "v1", kind: "List", items: [podOf(job, NO_IMAGE), job, stored] });
    const { code, stdout } = await auditFile(dump, "-o", "json");
    const message = expect.stringContaining("ImagePullBackOff");
    const finding = { level: "serious", rule: "stuck", namespace: "shop", name: "backup", source: "jobs.yaml:1" };
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toEqual({
      time: NOW,
      audited: 1,
      managed: 0,
      findings: [{ ...finding, message, fix: expect.any(String) }],
      errors: [],
      limits: [],
    });
    expect(parse((await auditFile(dump, "-o", "yaml")).stdout)).toEqual(JSON.parse(stdout));
  });

  test("a bad CronJob or file fails the audit, and stops no other", async () => {
    const objects = [plainCronJob({ concurrencyPolicy: "forbid" }), plainCronJob({ name: "good" })];
    const { code, stdout, stderr } = await auditFile(objects, "-f", "missing.yaml");
    expect(code).toBe(1);
    expect(stdout).toContain("Audited 1 CronJob");
    expect(stderr).toContain("Error: jobs.yaml:8: spec.concurrencyPolicy");
    expect(stderr).toContain("Error: Cannot read missing.yaml");
  });

  test("input with no CronJob passes no gate", async () => {
    expect(await auditFile("")).toEqual({ code: 1, stdout: "", stderr: "Error: There is no CronJob in jobs.yaml.\n" });
  });

  test("150 CronJobs fit a screen, and the worst comes first", async () => {
    const many = Array.from({ length: 149 }, (_, index) =>
      plainCronJob({ name: `job-${index}`, concurrencyPolicy: "Forbid", job: { ttlSecondsAfterFinished: index } }),
    );
    const { stdout } = await auditFile([...many, plainCronJob({ schedule: "0 0 30 2 *" })]);
    expect(stdout).toMatch(/^SERIOUS: It never fires/);
    expect(stdout).toContain("and 141 more");
    expect(stdout.split("\n").length).toBeLessThan(45);
  });

  test("a name or a schedule cannot steer the terminal", async () => {
    const { stdout } = await auditFile([plainCronJob({ name: "a\x1b[2J\nb", schedule: "\x1b[31m\nSERIOUS" })]);
    expect(stdout).not.toContain("\x1b");
    expect(stdout.match(/^(SERIOUS|b)/gm)).toHaveLength(1);
  });

  test.skipIf(!hasPublicSamples)("every CronJob of the public samples is audited", async () => {
    const files = publicSamples("cronjobs").map(([, path]) => path);
    expect(files).not.toEqual([]);
    for (const file of files) {
      const audited = readFileSync(file, "utf8").match(/^[ -]*kind: "?CronJob/gm).length;
      expect(JSON.parse((await audit("-f", file, "-o", "json")).stdout), file).toMatchObject({ audited, errors: [] });
    }
  });
});

describe("a cluster", () => {
  const BATCH = "/apis/batch/v1/namespaces/shop";
  const listOf = (...items: object[]) => ({ metadata: {}, items });

  async function auditCluster(paths: object, ...args: string[]) {
    const cluster = await startScriptedCluster([]);
    cluster.others = paths;
    return audit("--kubeconfig", cluster.env.KUBECONFIG, ...args).finally(cluster.close);
  }

  test("gives a stuck Job's cause from its events", async () => {
    const { code, stdout, stderr } = await auditCluster({
      [`${BATCH}/cronjobs`]: listOf(stored),
      [`${BATCH}/jobs`]: listOf({ ...job, status: {} }),
      "/api/v1/namespaces/shop/pods": listOf(),
      "/api/v1/namespaces/shop/events": listOf(warningOn(job, "FailedCreate", "no such account")),
    });
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(stdout).toContain("FailedCreate: no such account.");
  });

  test("that refuses all but its CronJobs is audited as far as it can be", async () => {
    const paths = { "/apis/batch/v1/cronjobs": listOf(stored) };
    const { code, stdout, stderr } = await auditCluster(paths, "-A", "-l", "tier in (a,b)");
    expect(code).toBe(0);
    expect(stdout).toContain("cronward import --observe -A -l 'tier in (a,b)' --kubeconfig");
    expect(stderr).toContain("Stuck Jobs are not checked: forbidden");
  });

  test("suggests a command that acts as the same user", async () => {
    const paths = { "/apis/batch/v1/cronjobs": listOf(stored) };
    const { stdout } = await auditCluster(paths, "-A", "--as", "ann", "--as-group", "on call");
    expect(stdout).toMatch(/cronward import --observe -A --kubeconfig \S+ --as ann --as-group 'on call'\n/);
  });

  test("fails for a name or a selector that matches nothing, and not for an empty namespace", async () => {
    const paths = {
      [`${BATCH}/cronjobs`]: listOf(),
      [`${BATCH}/cronjobs/backup`]: stored,
      [`${BATCH}/cronjobs/x`]: 404,
    };
    expect(await auditCluster(paths, "x", "backup")).toEqual({
      code: 1,
      stdout: expect.stringContaining("Audited 1 CronJob"),
      stderr: expect.stringContaining('There is no CronJob "x" in the namespace shop'),
    });
    expect(await auditCluster(paths, "-l", "a=b")).toMatchObject({ code: 1 });
    expect(await auditCluster(paths)).toMatchObject({ code: 0, stderr: expect.stringContaining("no CronJobs") });
  });

  test("keeps only the unfinished one of 20,000 Jobs, on whichever page it is", async () => {
    const done = { conditions: [{ type: "Complete", status: "True", lastTransitionTime: NOW }] };
    const client = {
      async *pages(path: string) {
        if (path.endsWith("/cronjobs")) yield listOf(stored);
        if (!path.endsWith("/jobs")) return;
        for (let page = 0; page < 40; page++)
          yield listOf(...Array.from({ length: 500 }, (_, index) => jobOf(stored, `${page}-${index}`, NOW, done)));
        yield listOf(job);
      },
    };
    const inventory = new Inventory();
    const activity = await readCluster(client, { names: [] }, inventory);
    expect(activity.jobsOf(inventory.cronJobs[0])).toMatchObject({
      unfinished: [{ job: { metadata: { name: "backup-1" } } }],
      lastSuccess: Date.parse(NOW),
    });
  });
});

test.for([
  [["x", "-f", "a"], "names or files"],
  [["x", "-A"], "names do not go"],
  [[""], "a name is empty"],
  [["-f", "a", "-l", "a=b"], "cannot be used with"],
  [["--at", NOW], "--at needs -f"],
])("audit %j is wrong usage", async ([args, message]) => {
  await expect(audit("--kubeconfig", "missing", ...args)).rejects.toThrow(message);
});

test("the command, its flags and its formats complete", async () => {
  const complete = (...words: string[]) => candidatesFor(createProgram("cronward"), words);
  expect(await complete("au")).toEqual(["audit"]);
  expect(await complete("audit", "--f")).toEqual(["--filename"]);
  expect(await complete("audit", "-o", "")).toEqual(["json", "yaml"]);
});
