import { describe, expect } from "vitest";
import { api, kubectl, paths, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { ask } from "../support/reports.js";
import { busybox, shell } from "../support/tenant.js";
import { watch } from "../support/watch.js";

const container = (name: string, script: string) => ({ name, image: process.env.BUSYBOX_IMAGE, ...shell(script) });
const withPod = (spec: object) => ({
  schedule: "manual",
  podTemplate: { spec: { terminationGracePeriodSeconds: 2, ...spec } },
});
const withInit = (script: string) =>
  withPod({ initContainers: [container("dump", script)], containers: [container("upload", "echo uploaded")] });

describe.concurrent("an init container", () => {
  test("that outlasts pendingTimeoutSeconds has started, and its log can be read meanwhile", async ({ tenant }) => {
    await tenant.create("backup", { ...withInit("echo dumping; sleep 80"), pendingTimeoutSeconds: 60 });
    const waited = ask(tenant, "trigger", "backup", "--wait");
    await until(
      "its log",
      async () => (await tenant.pods("backup"))[0]?.status.initContainerStatuses?.[0].state.running,
    );
    const [meanwhile, followed] = await Promise.all([
      ask(tenant, "logs", "backup"),
      ask(tenant, "logs", "backup", "-f"),
    ]);

    expect(await tenant.runs("backup")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(meanwhile).toMatchObject({ code: 0, stdout: "dumping\n" });
    expect([followed, await waited]).toMatchObject(Array(2).fill({ code: 0, stdout: "dumping\nuploaded\n" }));
  });

  test("that fails gives its log and exit code to trigger, logs and the mail", async ({ tenant }) => {
    const address = tenant.address("failures");
    await tenant.create("backup", { ...withInit("echo no database; exit 4"), emailOnFailure: [address] });
    expect(await ask(tenant, "trigger", "backup", "--wait")).toMatchObject({ code: 4, stdout: "no database\n" });
    expect(await ask(tenant, "logs", "backup")).toMatchObject({ code: 0, stdout: "no database\n" });
    const [{ Text }] = await awaitMails(address);
    expect(Text).toContain("no database");
    const suggested = /^ +kubectl (-n \S+ logs .*\S)/m.exec(Text)[1];
    expect(await kubectl(...suggested.split(" "))).toContain("no database");
  });

  test.for([
    ["is killed", "echo dumping; sleep 600"],
    ["exits with 0", "trap 'exit 0' TERM; echo dumping; sleep 600 & wait"],
  ])("that %s at the timeout has its log in the mail", async ([, script], { tenant }) => {
    const address = tenant.address("failures");
    await tenant.create("backup", { ...withInit(script), timeoutSeconds: 60, emailOnFailure: [address] });
    await tenant.trigger("backup");
    expect(await tenant.runs("backup")).toMatchObject([{ verdict: "Failed", reason: "Timeout" }]);
    expect((await awaitMails(address))[0].Text).toContain("dumping");
  });
});

describe.concurrent("a run of several containers", () => {
  test("fails once one of them does, with that one's log and exit code", async ({ tenant }) => {
    const address = tenant.address("failures");
    const containers = [container("progress", "sleep 600"), container("data", "echo bad row; exit 4")];
    await tenant.create("load", { ...withPod({ containers }), emailOnFailure: [address] });
    const waited = ask(tenant, "trigger", "load", "--wait");

    expect(await tenant.runs("load")).toMatchObject([{ verdict: "Failed", reason: "ExitCode", exitCode: 4 }]);
    expect(await waited).toMatchObject({ code: 4, stdout: "bad row\n" });
    expect((await ask(tenant, "logs", "load")).stdout).toBe("bad row\n");
    expect((await awaitMails(address))[0].Text).toContain("bad row");
  });
});

describe.concurrent.for([
  ["a plain image", busybox],
  ["run-job", shell],
])("a pod of %s", ([, running]) => {
  test("that is deleted as soon as it has succeeded has succeeded", async ({ tenant }) => {
    // Kubernetes keeps whole seconds. Ending as one begins gives the deletion its best chance to fall in the same.
    const toNextSecond = 'now=$(date +%s); while [ "$(date +%s)" = "$now" ]; do sleep 0.02; done';
    const names = ["work-1", "work-4", "work-7"];
    for (const name of names) {
      await tenant.create(name, { schedule: "manual", ...running(`sleep ${name.at(-1)}; ${toNextSecond}`) });
    }
    await Promise.all(names.map((name) => tenant.trigger(name)));

    const deleted = new Set();
    for await (const { metadata, status } of watch(paths.pods(tenant.namespace))) {
      if (status.containerStatuses?.[0].state.terminated?.exitCode !== 0 || deleted.has(metadata.uid)) continue;
      await api.delete(paths.pods(tenant.namespace, metadata.name), metadata.uid);
      if (deleted.add(metadata.uid).size === names.length) break;
    }
    for (const name of names) expect(await tenant.runs(name)).toMatchObject([{ verdict: "Succeeded" }]);
  });

  test("that its deleted Job leaves running is named in the verdict", async ({ tenant }) => {
    await tenant.create("work", { schedule: "manual", ...running("sleep 600 & wait") });
    await tenant.trigger("work");
    await until("the start", async () => (await tenant.spans("work")).length > 0);
    const [[job], [pod]] = [await tenant.jobs("work"), await tenant.pods("work")];
    // The garbage collector orphans only the dependents that its own watch has brought.
    await tenant.staysAt("work", 1);
    await tenant.remove("jobs", job.metadata.name, "Orphan");
    const message = `The Job was deleted before it ended. Its pod ${pod.metadata.name} was left running, and may still do the work.`;
    expect(await tenant.runs("work")).toMatchObject([{ verdict: "Failed", reason: "Deleted", message }]);
    await tenant.remove("pods", pod.metadata.name);
  });

  test("that exits with 0 because it was deleted has failed", async ({ tenant }) => {
    await tenant.create("work", {
      schedule: "manual",
      ...running("trap 'exit 0' TERM; echo trapped; sleep 600 & wait"),
    });
    await tenant.trigger("work");
    await until("the start", async () => (await tenant.spans("work")).length > 0);
    const { name } = (await tenant.pods("work"))[0].metadata;
    await until("the trap", async () => /^trapped$/m.test(await kubectl("-n", tenant.namespace, "logs", name)));
    await tenant.remove("pods", name);
    expect(await tenant.runs("work")).toMatchObject([{ verdict: "Failed", reason: "Deleted" }]);
  });
});
