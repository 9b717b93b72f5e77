import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { CLI, cronward } from "../../support/cli.js";
import { incidentAt } from "../../support/incident.js";
import { startScriptedCluster } from "../../support/scripted-cluster.js";

const { failed, hung, waiting } = incidentAt(Date.now());
const PATIENT = { timeout: 30_000 };

async function open(onTestFinished) {
  const cluster = await startScriptedCluster([failed, hung, waiting], { "team=data": ["export"], "team=none": [] });
  onTestFinished(cluster.close);
  const { env } = cluster;
  const watch = (...flags: string[]) => {
    const child = spawn(process.execPath, [CLI, "list", "--watch", ...flags], { env });
    onTestFinished(() => void child.kill());
    const command = { child, stdout: "", stderr: "", ended: once(child, "close") };
    for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (command[stream] += chunk));
    return command;
  };
  return { cluster, watch, ask: (...args: string[]) => cronward(args, { env }) };
}

describe.concurrent("against a scripted API server", () => {
  test("a selector narrows the list, and a lock's holder is still named", async ({ expect, onTestFinished }) => {
    const { ask } = await open(onTestFinished);
    expect(JSON.parse((await ask("list", "-l", "team=data", "-ojson")).stdout)).toMatchObject([
      { name: "export", state: "Active", lockName: "ledger", waiting: [{ reason: "Lock", heldBy: ["billing-2"] }] },
    ]);
  });

  test.for([
    [["-l", "team=none"], 1, 'No job in the namespace shop matches "team=none"'],
    [["-l", "team in"], 1, '"team in" is not a label selector'],
    [["-l", "team in", "--watch"], 1, '"team in" is not a label selector'],
    [["-l", ""], 2, "Give a selector"],
  ])("list %j gives one message", async ([flags, code, text], { expect, onTestFinished }) => {
    const { ask } = await open(onTestFinished);
    expect(await ask("list", ...flags)).toEqual({ code, stdout: "", stderr: expect.stringContaining(text) });
  });

  test("history's data has open runs only when asked", async ({ expect, onTestFinished }) => {
    const { ask } = await open(onTestFinished);
    expect(JSON.parse((await ask("history", "billing", "-ojson")).stdout)).toEqual(hung.status.runs);
    expect(JSON.parse((await ask("history", "billing", "-ojson", "--include-open")).stdout)).toMatchObject([
      { state: "Running" },
      { verdict: "Succeeded" },
    ]);
  });

  test("describe needs only the jobs, and shows no payload", async ({ expect, onTestFinished }) => {
    const { stdout } = await (await open(onTestFinished)).ask("describe", "export", "-ojson");
    expect(JSON.parse(stdout).active).toMatchObject([{ by: "carol", heldBy: ["billing-2"] }]);
    expect(stdout).not.toContain("private");
  });

  test("a watch prints each change, outlasts its connection, and ends quietly", async ({ expect, onTestFinished }) => {
    const { cluster, watch } = await open(onTestFinished);
    const command = watch();
    const rows = () => command.stdout.trimEnd().split("\n");
    await expect.poll(rows, PATIENT).toHaveLength(4);
    cluster.send("MODIFIED", cluster.next({ ...failed, status: { ...failed.status, ledger: {} } }));
    cluster.send("MODIFIED", cluster.next({ ...hung, status: { ...hung.status, active: [] } }));
    await expect.poll(rows, PATIENT).toHaveLength(5);
    expect(rows()[4].indexOf("Succeeded")).toBe(rows()[0].indexOf("LAST VERDICT"));

    cluster.watches[0].destroy();
    await expect.poll(() => command.stderr, PATIENT).toMatch(/^Lost the cluster.*\nThe cluster answers again.\n$/);
    cluster.send("DELETED", cluster.next(failed));
    await expect.poll(() => rows()[5], PATIENT).toMatch(/^backup .* Gone /);
    command.child.kill("SIGINT");
    expect([await command.ended, command.stderr.split("\n").length]).toEqual([[null, "SIGINT"], 3]);
  });

  test("a watch of failing jobs shows a recovery that it finds in a new list", async ({ expect, onTestFinished }) => {
    const { cluster, watch } = await open(onTestFinished);
    const command = watch("--failing", "-oyaml");
    const seen = () => parseAllDocuments(command.stdout).map((document) => document.toJS());
    await expect.poll(seen, PATIENT).toMatchObject([{ name: "backup", consecutiveFailures: 1 }]);
    cluster.jobs = [cluster.next({ ...failed, status: { ...failed.status, consecutiveFailures: 0 } }), hung];
    cluster.send("ERROR", { code: 410, message: "too old resource version" });
    await expect.poll(seen, PATIENT).toMatchObject([{}, { name: "backup", consecutiveFailures: 0 }]);
    await expect.poll(() => cluster.watches, PATIENT).toHaveLength(2);

    command.child.stdout.destroy();
    cluster.send("MODIFIED", cluster.next(failed));
    expect([await command.ended, command.stderr]).toEqual([[0, null], ""]);
  });

  test("a watch that is forbidden ends at once", async ({ expect, onTestFinished }) => {
    const { cluster, ask } = await open(onTestFinished);
    cluster.mayWatch = false;
    expect(await ask("list", "-w")).toEqual({ code: 1, stdout: "", stderr: "cronward: forbidden\n" });
  });
});
