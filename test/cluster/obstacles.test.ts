// Promise 7: nothing waits without a reason.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { denying, forcing, startWebhook } from "../support/admission.js";
import { api, at, comingTick, kubectl, operatorWrites, paths, until } from "../support/api.js";
import { CLI } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { metric } from "../support/operator.js";
import { ask, diagnosis, listed, loggedAbout } from "../support/reports.js";
import { busybox, condition, NOT_DUE } from "../support/tenant.js";

/** The promise. It is timed on the status, since on the crowded machine a program can take half of this to start. */
const A_MINUTE = 60;
const waitOf = (job) => job.status.active?.[0]?.waiting;

describe.concurrent("a quota", () => {
  test("on Leases is named everywhere, and the job runs once it is gone", async ({ tenant }) => {
    const [address, cause] = [tenant.address("failures"), /exceeded quota: tight.*leases/];
    await tenant.setQuota({ "count/leases.coordination.k8s.io": "0" });
    const spec = { schedule: "everyMinute", catchUp: "Latest", ...busybox("true"), emailOnFailure: [address] };
    await tenant.create("report", spec);
    await until("the tick", async () => (await tenant.jobs("report")).length > 0);

    await tenant.when("report", (job) => cause.test(waitOf(job)?.message), A_MINUTE);
    expect((await ask(tenant, "list")).stdout).toMatch(cause);
    expect(await diagnosis(tenant)).toMatch(cause);
    expect(await loggedAbout(tenant)).toMatch(cause);
    expect((await awaitMails(address))[0].Text).toMatch(cause);

    await kubectl("-n", tenant.namespace, "delete", "quota", "tight");
    await tenant.when("report", (job) => job.status.runs[0].verdict === "Succeeded" && job.status.state === "Active");
    expect(await diagnosis(tenant)).toBe("");
  });

  test("on Jobs, which our kept Jobs fill, is named in the verdict, the mail and doctor", async ({ tenant }) => {
    const [address, cause] = [tenant.address("failures"), /exceeded quota: tight.*jobs/];
    const spec = { schedule: NOT_DUE, ...busybox("true"), startingDeadlineSeconds: 30, emailOnFailure: [address] };
    await tenant.create("report", spec);
    await tenant.trigger("report");
    await tenant.runs("report");
    await tenant.setQuota({ "count/jobs.batch": "1" });
    await tenant.edit("report", { schedule: at(comingTick()) });

    expect((await tenant.runs("report", 2))[1]).toMatchObject({
      verdict: "Missed",
      message: expect.stringMatching(cause),
    });
    expect((await awaitMails(address))[0].Text).toMatch(cause);
    expect(await diagnosis(tenant, ["problem", "warning"])).toMatch(cause);
  });
});

describe.concurrent("a run that waits", () => {
  function startTrigger(name: string, { tenant: { namespace }, onTestFinished, expect }) {
    const child = spawn(process.execPath, [CLI, "trigger", name, "--wait", "-n", namespace]);
    onTestFinished(() => void child.kill());
    const says = (text: string) => expect.poll(() => command.stderr).toContain(text);
    const command = { stdout: "", stderr: "", ended: once(child, "close"), says };
    for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (command[stream] += chunk));
    return command;
  }

  test("for a Secret says so within a minute, and starts once it is there", async ({
    tenant,
    onTestFinished,
    expect,
  }) => {
    const cause = 'secret "absent" not found';
    const spec = { schedule: "manual", ...busybox("echo $WORD"), envFrom: [{ secretRef: { name: "absent" } }] };
    await tenant.create("report", spec);
    const command = startTrigger("report", { tenant, onTestFinished, expect });
    await until("the kubelet to miss it", async () =>
      (await tenant.pods("report"))[0]?.status.containerStatuses?.[0].state.waiting?.message?.includes(cause),
    );

    await tenant.when("report", (job) => waitOf(job)?.message.includes(cause), A_MINUTE);
    await command.says(cause);
    expect((await ask(tenant, "list")).stdout).toContain(cause);
    expect(await listed(tenant)).toMatchObject([{ waiting: [{ message: expect.stringContaining(cause) }] }]);
    expect(await diagnosis(tenant)).toContain(cause);

    await kubectl("-n", tenant.namespace, "create", "secret", "generic", "absent", "--from-literal=WORD=present");
    expect([await command.ended, command.stdout]).toEqual([[0, null], "present\n"]);
    expect((await ask(tenant, "list")).stdout).not.toContain("WHY");
  });

  test("for its lock names the holder, and is no problem", async ({ tenant, onTestFinished, expect }) => {
    const spec = { schedule: "manual", lockName: "ledger" };
    await tenant.create("holder", { ...spec, ...busybox("sleep 600") });
    await tenant.create("waiter", { ...spec, ...busybox("true") });
    await tenant.trigger("holder");
    await until("the start", async () => (await tenant.spans("holder")).length > 0);
    const holder = (await tenant.jobs("holder"))[0].metadata.name;

    const command = startTrigger("waiter", { tenant, onTestFinished, expect });
    await tenant.when("waiter", (job) => job.metadata.annotations?.["cronward.dev/trigger"]);
    await tenant.when("waiter", (job) => waitOf(job)?.reason === "Lock", A_MINUTE);
    await command.says(holder);
    expect((await listed(tenant))[1].waiting).toMatchObject([{ reason: "Lock", heldBy: [holder] }]);
    expect((await ask(tenant, "describe", "waiter")).stdout).toContain(`It is held by ${holder}.`);
    expect((await ask(tenant, "history", "waiter")).stdout).toMatch(/Manual +Waiting +Lock/);
    await expect.poll(async () => (await ask(tenant, "list")).stdout).toMatch(/^holder .* Running \d/m);
    expect(await diagnosis(tenant)).toBe("");

    await tenant.remove("jobs", holder);
    expect(await command.ended).toEqual([0, null]);
  });
});

describe.concurrent("a webhook", () => {
  const DRY_RUN = { dryRun: "All" };

  test.for([
    ["timeZone", "Asia/Tokyo"],
    ["suspend", true],
  ])(
    "that forces the CronJob's %s costs few writes, shows in Ready, and verdicts go on",
    async ([field, value], { tenant, onTestFinished, expect }) => {
      const { namespace } = tenant;
      onTestFinished(await startWebhook(namespace, "batch", "cronjobs", forcing(`/spec/${field}`, value)));
      const probe = `create cronjob probe --image=none --schedule=@daily --dry-run=server -ojson -n ${namespace}`;
      const forced = async () => JSON.parse(await kubectl(...probe.split(" "))).spec[field];
      await expect.poll(forced).toBe(value);
      const [since, tick] = [Date.now(), comingTick(20)];
      const writes = () => operatorWrites(since).filter((write) => write.namespace === namespace).length;

      await tenant.post("report", { schedule: at(tick), ...busybox("true"), startingDeadlineSeconds: 30 });
      await sleep(10_000);
      expect(writes()).toBeLessThan(30);
      const job = await tenant.when("report", (job) => condition(job)?.status === "False", A_MINUTE);
      expect(condition(job)).toMatchObject({ reason: "WriteAltered", message: expect.stringContaining(field) });
      expect(await diagnosis(tenant)).toContain(field);
      expect((await ask(tenant, "list")).stdout).toContain(field);

      expect(Date.parse((await tenant.runs("report"))[0].scheduledTime)).toBe(tick);
      expect(writes()).toBeLessThan(60);
    },
  );

  test("that never answers is named, though Kubernetes waits 30 s for it", async ({ tenant, onTestFinished }) => {
    const silence = () => new Promise(() => {});
    onTestFinished(await startWebhook(tenant.namespace, "coordination.k8s.io", "leases", silence));
    await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
    const probe = { metadata: { name: "probe" } };
    const isInForce = () =>
      api.call("POST", paths.leases(tenant.namespace), { body: probe, query: { ...DRY_RUN, timeout: "3s" } }).then(
        () => false,
        () => true,
      );
    await until("the webhook", isInForce);

    await tenant.trigger("report");
    await tenant.when("report", (job) => /failed calling webhook/.test(waitOf(job)?.message));
  });

  test("that refuses the status shows in doctor, list, a metric and the log", async ({
    tenant,
    onTestFinished,
    expect,
  }) => {
    const cause = "statuses are frozen";
    const refusals = async () => (await metric("cronward_writes_refused_total")) ?? 0;
    await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
    const remove = await startWebhook(tenant.namespace, "cronward.dev", "scheduledjobs/status", denying(cause));
    onTestFinished(remove);
    const status = paths.scheduledJobs(tenant.namespace, "report", "status");
    await expect.poll(() => api.patch(status, {}, DRY_RUN).catch(String)).toEqual(expect.stringContaining(cause));

    const before = await refusals();
    await tenant.trigger("report");
    await until("doctor to say why", async () => (await diagnosis(tenant)).includes(cause), A_MINUTE);
    expect((await ask(tenant, "list")).stdout).toContain(cause);
    expect(await refusals()).toBeGreaterThan(before);
    expect(await loggedAbout(tenant)).toContain(cause);

    await remove();
    expect(await tenant.runs("report")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(await diagnosis(tenant)).toBe("");
  });
});
