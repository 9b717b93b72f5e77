import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { at, comingTick } from "../support/api.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import { startReceiver } from "../support/receiver.js";
import { busybox, condition, shell } from "../support/tenant.js";
import { test } from "../support/fixture.js";

const once = () => ({ schedule: at(comingTick()) });

describe.concurrent("mail", () => {
  test("a success mails `email` alone, from a pod that passes the restricted level", async ({ tenant }) => {
    await tenant.patchNamespace({ labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
    const [everyRun, failures] = [tenant.address("all"), tenant.address("failures")];
    await tenant.create("ok", {
      ...once(),
      ...shell('echo "got $CRONWARD_PAYLOAD"; sleep 1'),
      payload: "$(CRONWARD_NAME) costs $$5",
      email: [everyRun],
      emailOnFailure: [failures],
    });

    const [mail] = await awaitMails(everyRun);
    expect(mail.Subject).toContain(`${tenant.namespace}/ok: Succeeded`);
    expect(mail.Text).toContain('got "$(CRONWARD_NAME) costs $$5"');
    expect(mail.Text).toMatch(/run-job INFO Run ended .*peakMemoryBytes=\d+/);
    expect(mail.Text).toContain("End of the log:");
    const job = await tenant.when("ok", (job) => condition(job, "Notified")?.status === "True");
    expect(job.status).toMatchObject({
      outbox: [],
      runs: [{ verdict: "Succeeded", exitCode: 0, trigger: "Schedule" }],
    });
    expect(await mailsTo(failures)).toEqual([]);
    await tenant.event("ok", "Succeeded");
  });

  test("a failure mails both lists once each, with the exit code and the log's end", async ({ tenant }) => {
    const [everyRun, failures, both] = ["all", "failures", "both"].map(tenant.address);
    await tenant.create("bad", {
      ...once(),
      ...shell("seq 500 | sed 's/.*/line &./'; echo '<b>Bcc: x</b>'; exit 3"),
      retries: 1,
      email: [everyRun, both],
      emailOnFailure: [failures, both.toUpperCase()],
    });

    const [mail] = await awaitMails(failures);
    expect(mail.Subject).toContain("bad: Failed (ExitCode) - exit code 3");
    expect(mail.Text).toContain("End of the log (cut to its last 100 lines):");
    expect(mail.Text).toMatch(/Failures:\s+1 in a row[^]*cronward rerun bad --at /);
    expect(mail.Text).toMatch(/Exit code:\s+3/);
    expect(mail.Text).toContain("line 500.");
    expect(mail.Text).not.toContain("line 400.");
    expect(mail.HTML).toContain("&lt;b&gt;Bcc: x");
    expect(mail.To).toHaveLength(3);
    await sleep(5000);
    for (const address of [everyRun, failures, both]) expect(await mailsTo(address)).toHaveLength(1);
    expect(await tenant.pods("bad")).toHaveLength(2);
    expect(await tenant.runs("bad")).toMatchObject([{ verdict: "Failed", reason: "ExitCode", exitCode: 3 }]);
  });

  test("an out-of-memory kill mails its cause", async ({ tenant }) => {
    const address = tenant.address("failures");
    await tenant.create("greedy", {
      ...once(),
      command: ["node", "-e", "const kept = []; for (;;) kept.push(Buffer.alloc(1e7, 1))"],
      resources: { limits: { memory: "128Mi" } },
      emailOnFailure: [address],
    });
    const [mail] = await awaitMails(address);
    expect(mail.Subject).toContain("Failed (OOMKilled)");
    expect(mail.Text).toContain("resources.limits.memory");
  });

  test("a timeout mails its cause, and keeps the log", async ({ tenant }) => {
    const address = tenant.address("failures");
    const slow = { ...shell("echo working; sleep 600"), timeoutSeconds: 45 };
    await tenant.create("slow", { ...once(), ...slow, emailOnFailure: [address] });
    const [mail] = await awaitMails(address);
    expect(mail.Subject).toContain("Failed (Timeout)");
    expect(mail.Text).toContain("working");
  });

  test("the http job fails on an unexpected status", async ({ tenant, onTestFinished }) => {
    const { url, close } = await startReceiver({ host: process.env.TEST_HOST, answer: () => 503 });
    onTestFinished(close);
    await tenant.create("call", { ...once(), job: "http", payload: { url } });
    expect(await tenant.runs("call")).toMatchObject([
      { verdict: "Failed", message: expect.stringContaining("answered 503") },
    ]);
  });

  test("the longest name runs and mails", async ({ tenant }) => {
    const [name, address] = [`${"long-name.".repeat(25)}end`, tenant.address("all")];
    await tenant.create(name, { ...once(), ...busybox("echo fits"), email: [address] });
    const [mail] = await awaitMails(address);
    expect(mail.Subject).toContain(name);
    expect(mail.Text).toContain("fits");
  });
});
