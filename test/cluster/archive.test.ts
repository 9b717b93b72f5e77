// From a run to PostgreSQL and back through cronward-server, and who may read it.
import { describe, expect } from "vitest";
import { api, paths, until } from "../support/api.js";
import { archived, archivedLog, askServer, tokenOf } from "../support/archive.js";
import { cronward } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { metric } from "../support/operator.js";
import { ANN } from "../support/policies.js";
import { ask, diagnosis, say } from "../support/reports.js";
import { grant, LIST_JOBS, READ_LOGS } from "../support/rights.js";
import { busybox, closeTenant, openTenant, type Tenant } from "../support/tenant.js";

const LOG_BYTES = 2 ** 20;

/** Resolves to the verdict of a new job's one run, once the archive has it. */
async function runOnce(tenant: Tenant, name: string, script: string, spec = {}, metadata = {}) {
  await tenant.create(name, { schedule: "manual", ...busybox(script), ...spec }, metadata);
  await tenant.trigger(name);
  const [run] = await tenant.runs(name);
  await tenant.archived(name);
  return run;
}

/** Makes a service account with these rules, and gives its token. */
async function account({ namespace }: Tenant, name: string, ...rules: object[]) {
  await api.create(paths.serviceAccounts(namespace), { metadata: { name } });
  await grant(namespace, { kind: "ServiceAccount", name }, ...rules);
  return tokenOf(namespace, name);
}

describe.concurrent("the archive", () => {
  test("has a run's verdict, image and bytes once its Job and its ScheduledJob are gone", async ({ tenant }) => {
    const query = { namespace: tenant.namespace, name: "export" };
    const bytes = Buffer.from("a\0b \xff\xfe\xc3\n", "latin1");
    const script = String.raw`printf 'a\000b \377\376\303\n'`;
    const run = await runOnce(tenant, "export", script, { keep: { successes: 0 } });
    await until("the Job to go", async () => (await tenant.pods("export")).length === 0);
    const printed = async () =>
      cronward(["logs", "export", "--run", run.jobName, "-n", tenant.namespace], { encoding: "buffer" });
    expect(await printed()).toMatchObject({ code: 0, stdout: bytes });

    await tenant.remove("scheduledJobs", "export");
    expect(await printed()).toMatchObject({ code: 0, stdout: bytes });
    expect(await archived("verdicts", query)).toMatchObject([
      { ...run, ...query, image: process.env.BUSYBOX_IMAGE, log: "Stored" },
    ]);
    expect(await archived("actions", query)).toMatchObject([{ action: "Trigger" }]);
    expect(await archived("gaps", query)).toEqual([]);
  });

  test("has the start and the end of a long log, and nothing of one that is withheld", async ({ tenant }) => {
    const { namespace } = tenant;
    await Promise.all([
      runOnce(tenant, "long", "echo first; yes $(seq 200) | head -n 2000; echo last"),
      runOnce(tenant, "private", "echo salaries", { keep: { archiveLog: false } }),
    ]);
    const log = await archivedLog({ namespace, name: "long" });
    expect(log.length).toBeGreaterThan(LOG_BYTES - 100);
    expect(log.length).toBeLessThanOrEqual(LOG_BYTES);
    expect(String(log).match(/^\D.*/gm)).toEqual(["first", expect.stringContaining("bytes of this log"), "last"]);

    const [withheld] = await archived("verdicts", { namespace, name: "private" });
    expect(withheld).toMatchObject({ verdict: "Succeeded", log: "Withheld" });
    await expect(archivedLog({ namespace, name: "private", run: withheld.jobName })).rejects.toMatchObject({
      code: 404,
      message: expect.stringContaining("archiveLog"),
    });
  });

  test("tells an auditor what succeeded and who paused it, and a tenant as much as they may know", async ({
    tenant,
  }) => {
    const { namespace } = tenant;
    const labels = { audit: namespace };
    const [first] = await Promise.all([
      runOnce(tenant, "backup", "true", { keep: { verdicts: 1 } }, { labels }),
      tenant.create("unlabelled", { schedule: "manual", ...busybox("true") }),
    ]);
    await tenant.trigger("backup");
    const { status } = await tenant.when("backup", ({ status }) => status.runs[0].jobName !== first.jobName);
    const [second] = status.runs;
    await account(tenant, "auditor", LIST_JOBS);
    await grant(
      namespace,
      { kind: "User", name: "ann" },
      { apiGroups: ["cronward.dev"], resources: ["scheduledjobs"], verbs: ["*"] },
      { apiGroups: [""], resources: ["serviceaccounts/token"], resourceNames: ["auditor"], verbs: ["create"] },
    );
    await say(tenant, "toggle", "disable", "backup", "--reason=restore drill", "--as=ann");
    await tenant.when("backup", ({ status }) => status.state === "Disabled");
    await tenant.archived("backup");

    const [actions, days, everywhere, refused, ownAccount] = await Promise.all([
      say(tenant, "history", "backup", "--actions"),
      say(tenant, "history", "-l", `audit=${namespace}`, "--by-day", "-o", "json"),
      cronward(["history", "-A", "-l", `audit=${namespace}`, "-o", "csv"]),
      ask(tenant, "history", "backup", "--since=1d", "--as=ann"),
      say(tenant, "history", "backup", "--since=1d", "--as=ann", "--service-account=auditor"),
    ]);
    expect(actions.match(/Pause.*|Trigger/g)).toEqual([expect.stringContaining("restore drill"), "Trigger", "Trigger"]);
    expect(actions).toContain(`  ${ANN}  `);
    expect(days).not.toContain("unlabelled");
    // Midnight may come between the two runs.
    expect(JSON.parse(days).flatMap(({ name, succeeded }) => Array(succeeded).fill(name))).toEqual([
      "backup",
      "backup",
    ]);
    expect(everywhere.stdout.trim().split("\n")).toEqual([
      expect.stringMatching(/^namespace,name,/),
      ...[second, first].map(({ jobName }) => expect.stringMatching(`^${namespace},backup,.*Succeeded.*${jobName}`)),
    ]);
    const runsIn = (table: string) => table.match(/backup-\S+/g);
    expect(runsIn(ownAccount)).toEqual([second.jobName, first.jobName]);
    expect(runsIn(refused.stdout)).toEqual([second.jobName]);
    expect(refused.stderr).toMatch(/may not request its token.*--service-account[^]*only what the cluster holds/);
  });

  test("shows in doctor and in the metrics", async ({ tenant, expect }) => {
    await tenant.create("idle", { schedule: "manual", ...busybox("true") });
    expect(await diagnosis(tenant, ["ok"])).toMatch(/reaches the database.\nNothing waits to be written/);
    await expect.poll(() => metric("cronward_archive_reachable")).toBe(1);
    for (const name of ["owed_entries", "lag_seconds"]) {
      expect(await metric(`cronward_archive_${name}`), name).toBeGreaterThanOrEqual(0);
    }
    expect(await metric('cronward_archive_lost_total{kind="verdict"')).toBe(0);
  });

  test("is read only with the rights that kubectl would need, in this namespace and no earlier one", async ({
    tenant,
    onTestFinished,
  }) => {
    const { namespace } = tenant;
    const query = { namespace, name: "payroll" };
    const neighbour = await openTenant();
    onTestFinished(() => closeTenant(neighbour));
    const [run, owner, lister, nobody, stranger] = await Promise.all([
      runOnce(tenant, "payroll", "echo salaries"),
      account(tenant, "owner", LIST_JOBS, READ_LOGS),
      account(tenant, "lister", LIST_JOBS),
      account(tenant, "nobody"),
      account(neighbour, "stranger", LIST_JOBS, READ_LOGS),
    ]);
    expect(String(await archivedLog(query, owner))).toBe("salaries\n");
    expect(await archived("verdicts", query, lister)).toMatchObject([run]);
    await expect(archivedLog(query, lister)).rejects.toMatchObject({ code: 403 });
    await expect(archived("verdicts", {}, owner)).rejects.toMatchObject({ code: 403 });
    expect(await archived("verdicts", { ...query, namespace: neighbour.namespace }, stranger)).toEqual([]);

    for (const [who, token, code] of [
      ["no token", undefined, 401],
      ["the API server's audience", await tokenOf(namespace, "owner", []), 401],
      ["another audience", await tokenOf(namespace, "owner", ["vault"]), 401],
      ["no rights", nobody, 403],
      ["another namespace's rights", stranger, 403],
    ]) {
      for (const route of ["verdicts", "actions", "gaps", "log"] as const) {
        await expect(askServer(route, query, token), `${route} with ${who}`).rejects.toMatchObject({ code });
      }
    }

    await closeTenant(tenant);
    await until("the namespace to go", async () => !(await api.find(paths.namespaces(undefined, namespace))));
    await api.create(paths.namespaces(), { metadata: { name: namespace } });
    const successor = await account(tenant, "owner", LIST_JOBS, READ_LOGS);
    for (const route of ["verdicts", "actions"] as const) expect(await archived(route, query, successor)).toEqual([]);
    await expect(archivedLog({ ...query, run: run.jobName }, successor)).rejects.toMatchObject({ code: 404 });
    expect(await archived("verdicts", query)).toMatchObject([run]);
    expect(String(await archivedLog(query))).toBe("salaries\n");
  });
});
