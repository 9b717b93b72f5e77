// Each case takes several steps on one installation, since each step costs a rollout or a tick.
// A case that needs no tick follows each that does, and so fills the wait for the next.
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect } from "vitest";
import { api, at, comingTick, kubectl, operatorWrites, paths, sleepUntil, succeed, until } from "../../support/api.js";
import { awaitMails, mailsTo } from "../../support/mailpit.js";
import { leader, operatorPods, scaleOperator, upgradeChart } from "../../support/operator.js";
import {
  createCronJob,
  createObserved,
  isUnschedulable,
  runByHand,
  UNSCHEDULABLE,
} from "../../support/plain-cronjobs.js";
import { busybox, condition, NOT_DUE } from "../../support/tenant.js";
import { test } from "../../support/fixture.js";

const toggle = (change: string) =>
  kubectl("-n", "cronward", "annotate", "configmap", "cronward", `cronward.dev/scheduling-disabled${change}`);

afterEach(async () => {
  await toggle("-");
  await upgradeChart();
});

test("the toggle suspends our CronJobs alone, survives an upgrade, and resumes without a run; nothing observed is written to", async ({
  tenant,
}) => {
  const [since, { namespace }] = [Date.now(), tenant];
  await createCronJob(tenant, "foreign");
  await runByHand(await createObserved(tenant, "stuck", { pod: UNSCHEDULABLE }), "stuck-run");
  await tenant.when("stuck", ({ status }) => isUnschedulable(status.active?.[0]));
  const tick = comingTick(10);
  await tenant.create("due", { schedule: at(tick), ...busybox("true") });
  await createObserved(tenant, "observed", { schedule: at(tick) }, { keep: { successes: 0 } });
  await tenant.create("idle", { schedule: NOT_DUE, ...busybox("true") });

  await toggle("=true");
  await Promise.all([tenant.suspended("due", true), tenant.suspended("idle", true)]);
  const before = await leader();
  await upgradeChart({ logLevel: "debug" });
  expect(await leader()).not.toBe(before);
  await tenant.annotate("stuck", { "cronward.dev/stop": "now", "cronward.dev/trigger": "now" });
  await sleepUntil(tick + 3000);
  expect((await tenant.get("due")).status.state).toBe("Disabled");
  expect((await tenant.cronJob("foreign")).spec.suspend).toBe(false);
  expect(await tenant.runs("observed")).toMatchObject([{ verdict: "Succeeded", trigger: "Schedule" }]);
  expect(condition(await tenant.get("observed")).message).toMatch(/passes .* by/);
  await Promise.all([tenant.event("stuck", "TriggerRefused"), tenant.event("stuck", "StopRefused")]);

  await toggle("-");
  await tenant.suspended("due", false);
  await sleep(5000);
  expect(await tenant.jobs("due")).toEqual([]);

  expect((await tenant.get("stuck")).status.active).toMatchObject([{ jobName: "stuck-run" }]);
  const written = operatorWrites(since)
    .filter((write) => write.namespace === namespace && !["scheduledjobs", "events"].includes(write.resource))
    .map(({ resource, name }) => `${resource}/${name}`);
  expect(new Set(written)).toEqual(new Set(["cronjobs/due", "cronjobs/idle"]));
  // The audit log does not say what an event is about.
  const events = await api.list(paths.events(namespace), { fieldSelector: "source=cronward" });
  expect(new Set(events.map(({ involvedObject }) => involvedObject.kind))).toEqual(new Set(["ScheduledJob"]));
});

test("uninstalling keeps every job, and Helm 3 installs over what is left", async ({ tenant }) => {
  await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
  const cronJob = await tenant.cronJob("report");
  await succeed(["helm", "uninstall", "cronward", "--namespace=cronward", "--wait"]);
  expect(await tenant.get("report")).toBeDefined();

  const values = ["--values", process.env.CHART_VALUES];
  await succeed(["helm3", "install", "cronward", "charts/cronward", "--namespace=cronward", ...values, "--wait"]);
  await tenant.edit("report", { lock: false });
  expect(await tenant.cronJob("report")).toMatchObject({
    metadata: { uid: cronJob.metadata.uid },
    spec: { concurrencyPolicy: "Allow" },
  });
});

test("jobs fire without the operator; their mail outlasts that and an SMTP outage, and goes once", async ({
  tenant,
}) => {
  const [tick, address] = [comingTick(10), tenant.address("all")];
  await tenant.create("report", { schedule: at(tick), ...busybox("echo unattended"), email: [address] });
  await scaleOperator(0);
  await until("the Job to end", async () => (await tenant.jobs("report"))[0]?.status.succeeded);
  expect((await tenant.get("report")).status.runs).toBeUndefined();

  await upgradeChart({ smtp: { port: 1 } });
  const owing = await tenant.when("report", (job) => condition(job, "Notified")?.reason === "Retrying");
  expect(owing.status.outbox).toHaveLength(1);

  await upgradeChart();
  expect((await awaitMails(address))[0].Text).toContain("unattended");
  await tenant.event("report", "Delivered");

  await scaleOperator(0);
  const restarted = Date.now();
  await scaleOperator(1);
  await until("the watches", async () => /"Watching"/.test(await kubectl("-n", "cronward", "logs", await leader())));
  await sleep(3000);
  expect(operatorWrites(restarted)).toEqual([]);
  expect(await mailsTo(address)).toHaveLength(1);
});

test("a standby takes over from the leader, and without the value observe nothing is observed", async ({ tenant }) => {
  await createObserved(tenant, "legacy");
  await upgradeChart({ replicas: 2, observe: false });
  const first = await leader();
  const standby = (await operatorPods()).find((pod) => pod.metadata.name !== first).metadata.name;
  expect(await kubectl("-n", "cronward", "logs", standby)).not.toContain('"Leading"');

  await kubectl("-n", "cronward", "delete", "pod", first);
  expect(condition(await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") })).status).toBe("True");
  expect(await leader()).not.toBe(first);

  const legacy = await tenant.when("legacy", (job) => condition(job).status === "False");
  expect(condition(legacy)).toMatchObject({
    reason: "ObserveDisabled",
    message: expect.stringContaining("observe=true"),
  });
});
