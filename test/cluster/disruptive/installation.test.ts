// Each case takes several steps on one installation, since each step costs a rollout or a tick.
// A case that needs no tick follows each that does, and so fills the wait for the next.
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect } from "vitest";
import { at, comingTick, kubectl, operatorWrites, sleepUntil, succeed, until } from "../../support/api.js";
import { awaitMails, mailsTo } from "../../support/mailpit.js";
import { leader, operatorPods, scaleOperator, upgradeChart } from "../../support/operator.js";
import { busybox, condition, NOT_DUE } from "../../support/tenant.js";
import { test } from "../../support/fixture.js";

const toggle = (change: string) =>
  kubectl("-n", "cronward", "annotate", "configmap", "cronward", `cronward.dev/scheduling-disabled${change}`);

afterEach(async () => {
  await toggle("-");
  await upgradeChart();
});

test("the toggle suspends our CronJobs alone, survives an upgrade, and resumes without a run", async ({ tenant }) => {
  await kubectl("-n", tenant.namespace, "create", "cronjob", "foreign", "--image=other", `--schedule=${NOT_DUE}`);
  const tick = comingTick(10);
  await tenant.create("due", { schedule: at(tick), ...busybox("true") });
  await tenant.create("idle", { schedule: NOT_DUE, ...busybox("true") });

  await toggle("=true");
  await Promise.all([tenant.suspended("due", true), tenant.suspended("idle", true)]);
  await upgradeChart({ logLevel: "debug" });
  await sleepUntil(tick + 3000);
  expect((await tenant.get("due")).status.state).toBe("Disabled");
  expect((await tenant.cronJob("foreign")).spec.suspend).toBe(false);

  await toggle("-");
  await tenant.suspended("due", false);
  await sleep(5000);
  expect(await tenant.jobs("due")).toEqual([]);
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

test("a standby takes over from the leader", async ({ tenant }) => {
  await upgradeChart({ replicas: 2 });
  const first = await leader();
  const standby = (await operatorPods()).find((pod) => pod.metadata.name !== first).metadata.name;
  expect(await kubectl("-n", "cronward", "logs", standby)).not.toContain('"Leading"');

  await kubectl("-n", "cronward", "delete", "pod", first);
  expect(condition(await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") })).status).toBe("True");
  expect(await leader()).not.toBe(first);
});
