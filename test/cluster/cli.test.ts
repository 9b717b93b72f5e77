import { spawn } from "node:child_process";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { api, apiServer, kubectl, paths } from "../support/api.js";
import { CLI, cronward, folderWith, jobSource } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { ask } from "../support/reports.js";
import { busybox, condition, NOT_DUE } from "../support/tenant.js";

const idle = { schedule: NOT_DUE, ...busybox("true") };
const oneLine = (pattern: string) => expect.stringMatching(new RegExp(`^cronward: .*${pattern}.*\\n$`));

async function kubeconfigWith({ server = apiServer.url, token }) {
  const config = JSON.parse(await kubectl("config", "view", "--minify", "--flatten", "-ojson"));
  config.clusters[0].cluster.server = server;
  config.users[0].user = { token };
  return `--kubeconfig=${join(await folderWith({ config: JSON.stringify(config) }), "config")}`;
}

describe.concurrent("the CLI", () => {
  test("toggles a job and a namespace, and returns once that has taken effect", async ({ tenant }) => {
    const toggle = (...args: string[]) => ask(tenant, "toggle", ...args);
    const suspended = async () => [(await tenant.cronJob("a")).spec.suspend, (await tenant.cronJob("b")).spec.suspend];
    await Promise.all([tenant.create("a", idle), tenant.create("b", idle)]);

    await toggle("disable", "a", "--reason=audit");
    expect(await suspended()).toEqual([true, false]);
    expect(condition(await tenant.get("a")).message).toContain("audit");
    await toggle("disable");
    expect(await suspended()).toEqual([true, true]);
    expect((await toggle("enable")).stderr).toContain("this job: audit");
    expect(await suspended()).toEqual([true, false]);
  });

  test("doctor passes a sound installation, and names a job that is not Ready", async ({ tenant }) => {
    const doctor = () => ask(tenant, "doctor", "-ojson");
    await tenant.create("report", { ...idle, emailOnFailure: [tenant.address("failures")] });
    const sound = await doctor();
    expect(JSON.parse(sound.stdout).filter(({ level }) => level !== "ok")).toEqual([]);
    expect(sound).toMatchObject({ code: 0 });
    await tenant.create("unheard", idle);
    expect(await doctor()).toMatchObject({ code: 0, stdout: expect.stringContaining("/unheard would reach nobody") });
    await tenant.edit("report", { schedule: "61 * * * *" });
    expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringContaining("report is not Ready") });
  });

  test("list chooses by label and by failure, and watches", async ({ tenant, expect, onTestFinished }) => {
    const list = (...flags: string[]) => ask(tenant, "list", ...flags);
    await Promise.all([tenant.create("a", idle, { labels: { team: "billing" } }), tenant.create("b", idle)]);
    expect(JSON.parse((await list("-l", "team=billing", "-ojson")).stdout)).toMatchObject([{ name: "a" }]);
    expect(await list("-l", "team=none")).toMatchObject({ code: 1, stderr: oneLine('matches "team=none"') });
    expect(await list("-l", "team in")).toMatchObject({ code: 1, stderr: oneLine("is not a label selector") });
    expect(await list("--failing")).toEqual({ code: 0, stdout: "", stderr: "No job is failing, of 2.\n" });

    const watch = spawn(process.execPath, [CLI, "list", "--watch", "-l", "team=billing", "-n", tenant.namespace]);
    onTestFinished(() => void watch.kill());
    let shown = "";
    watch.stdout.on("data", (chunk) => (shown += chunk));
    const shows = (row: RegExp) => expect.poll(() => shown).toMatch(row);
    await shows(/^a .* Active /m);
    await tenant.edit("a", { schedule: "61 * * * *" });
    await shows(/^a .* NotReady /m);
    expect(JSON.parse((await list("--failing", "-ojson")).stdout)).toMatchObject([{ name: "a" }]);
    await tenant.remove("scheduledJobs", "a");
    await shows(/^a .* Gone /m);
    expect(shown).not.toMatch(/^b /m);
  });

  test("an unknown name lists the nearest", async ({ tenant }) => {
    await tenant.create("report", idle);
    expect((await ask(tenant, "history", "reprot")).stderr).toEqual(oneLine("nearest are: report"));
  });

  test("an unreachable cluster gives one line", async () => {
    const server = createServer((socket) => socket.destroy());
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const flag = await kubeconfigWith({ server: `https://127.0.0.1:${server.address().port}`, token: "none" });
    const result = await cronward(["list", flag]).finally(() => server.close());
    expect(result).toMatchObject({ code: 1, stderr: oneLine("Cannot reach the cluster") });
  });

  test("list and doctor do without the right to list events", async ({ tenant }) => {
    const inTenant = (command: string) => kubectl("-n", tenant.namespace, ...command.split(" "));
    await inTenant("create role reader --verb=list --resource=scheduledjobs");
    await inTenant(`create rolebinding reader --role=reader --serviceaccount=${tenant.namespace}:default`);
    const flags = [
      "-n",
      tenant.namespace,
      await kubeconfigWith({ token: (await inTenant("create token default")).trim() }),
    ];
    await tenant.create("report", idle);

    const list = await cronward(["list", ...flags]);
    expect(list).toMatchObject({ code: 0, stdout: expect.stringMatching(/NEXT RUN\nreport /), stderr: "" });
    const doctor = await cronward(["doctor", ...flags]);
    expect(doctor).toMatchObject({ code: 0, stdout: expect.stringMatching(/statuses +Not checked: events/) });
  });

  test("a missing permission gives one line, and nothing is half applied", async ({ tenant }) => {
    const inTenant = (command: string) => kubectl("-n", tenant.namespace, ...command.split(" "));
    await inTenant("create role bundles --verb=create,patch --resource=configmaps");
    await inTenant("create role reader --verb=list --resource=scheduledjobs");
    for (const role of ["bundles", "reader"]) {
      await inTenant(`create rolebinding ${role} --role=${role} --serviceaccount=${tenant.namespace}:default`);
    }
    const flag = await kubeconfigWith({ token: (await inTenant("create token default")).trim() });
    const cwd = await folderWith({ "jobs.ts": `export default [${jobSource("report", "everyHour()")}];` });

    const result = await cronward(["apply", "--project=shop", "-n", tenant.namespace, flag], { cwd });
    expect(result).toMatchObject({ code: 1, stderr: oneLine('cannot patch resource "scheduledjobs"') });
    expect(await api.list(paths.configMaps(tenant.namespace), { labelSelector: "cronward.dev/project" })).toEqual([]);
  });
});
