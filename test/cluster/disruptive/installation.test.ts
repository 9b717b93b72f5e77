// The cases that need a tick of their own. Each ends in time for the next to have the tick after, so their order matters.
// Each takes several steps on one installation, since a step costs a rollout, or fills the wait for the tick.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect } from "vitest";
import { signalProcess } from "../../harness/cluster.js";
import { PREFIX } from "../../harness/dashboard.js";
import { api, at, comingTick, kubectl, operatorWrites, paths, sleepUntil, succeed, until } from "../../support/api.js";
import { awaitMails, mailsTo } from "../../support/mailpit.js";
import { leader, leaderPid, operatorPods, scaleOperator, upgradeChart } from "../../support/operator.js";
import { expectUsable, shows } from "../../support/pages.js";
import {
  createCronJob,
  createObserved,
  isUnschedulable,
  runByHand,
  UNSCHEDULABLE,
} from "../../support/plain-cronjobs.js";
import { Reader } from "../../support/reader.js";
import { grant, LIST_JOBS } from "../../support/rights.js";
import { logIn } from "../../support/shared-dashboard.js";
import { test } from "../../support/shared-pages.js";
import { busybox, condition, expectNoOverlap, mostAtOnce, NOT_DUE } from "../../support/tenant.js";
import { INSTALLING, sectionsOf, TUTORIAL } from "../../support/walkthrough.js";

const toggle = (change: string) =>
  kubectl("-n", "cronward", "annotate", "configmap", "cronward", `cronward.dev/scheduling-disabled${change}`);

async function handOverToStandby() {
  const first = await leader();
  const standby = (await operatorPods()).find((pod) => pod.metadata.name !== first).metadata.name;
  expect(await kubectl("-n", "cronward", "logs", standby)).not.toContain('"Leading"');
  await kubectl("-n", "cronward", "delete", "pod", first);
  await until("another leader", async () => ![first, ""].includes(await leader()));
}

afterAll(() => upgradeChart());

test("a lock lets one run go and a pool two, with triggers at the tick and the leader killed", async ({ tenant }) => {
  await scaleOperator(2);
  const members = ["p", "q", "r", "s", "t"];
  const member = { schedule: "manual", ...busybox("sleep 3"), pool: { name: "tenants", size: 2 } };
  await Promise.all(members.map((name) => tenant.create(name, member)));
  const [doomed, pid] = [await leader(), await leaderPid()];
  const [tick, names] = [comingTick(6), ["a", "b", "c"]];
  const spec = { schedule: at(tick), ...busybox("sleep 2"), lockName: "ledger", catchUp: "Latest" };
  await Promise.all(names.map((name) => tenant.create(name, spec)));

  // The leader dies while two members run and three wait.
  await sleepUntil(tick - 2500);
  await Promise.all(members.map((name) => tenant.trigger(name)));
  await sleepUntil(tick - 50);
  await Promise.all(names.map((name) => tenant.trigger(name)));
  await signalProcess(pid, "KILL");
  const killedAt = Date.now();
  await kubectl("-n", "cronward", "delete", "pod", doomed, "--force", "--grace-period=0");

  for (const name of names) expect(await tenant.runs(name, 2)).toMatchObject(Array(2).fill({ verdict: "Succeeded" }));
  const spans = (await Promise.all(names.map((name) => tenant.spans(name)))).flat();
  expect(spans).toHaveLength(6);
  expectNoOverlap(spans);

  for (const name of members) expect(await tenant.runs(name)).toMatchObject([{ verdict: "Succeeded" }]);
  const pooled = (await Promise.all(members.map((name) => tenant.spans(name)))).flat();
  expect(pooled).toHaveLength(5);
  expect(mostAtOnce(pooled)).toBe(2);
  expect(pooled.filter(({ start }) => start > killedAt).length).toBeGreaterThanOrEqual(3);
  expect(await leader()).not.toBe(doomed);
});

test("jobs fire while cronward is uninstalled; their mail outlasts that, Helm 3 and an SMTP outage, and goes once", async ({
  tenant,
  onTestFinished,
}) => {
  onTestFinished(() => kubectl("-n", "cronward", "delete", "secret", "smtp", "--ignore-not-found"));
  const [tick, address] = [comingTick(5), tenant.address("all")];
  await tenant.create("report", { schedule: at(tick), ...busybox("echo unattended"), email: [address] });
  const cronJob = await tenant.cronJob("report");
  await succeed(["helm", "uninstall", "cronward", "--namespace=cronward", "--wait"]);
  await until("the Job to end", async () => (await tenant.jobs("report"))[0]?.status.succeeded);
  expect((await tenant.get("report")).status.runs).toBeUndefined();

  // The tutorial's own commands, with Helm 3 and a mail server that is down.
  await (await Reader.in(tenant)).follow(sectionsOf(TUTORIAL).find(({ title }) => title === INSTALLING));
  const owing = await tenant.when("report", (job) => condition(job, "Notified")?.reason === "Retrying");
  expect(owing.status.outbox).toHaveLength(1);
  await tenant.edit("report", { lock: false });
  expect(await tenant.cronJob("report")).toMatchObject({
    metadata: { uid: cronJob.metadata.uid },
    spec: { concurrencyPolicy: "Allow" },
  });

  await upgradeChart();
  expect((await awaitMails(address))[0].Text).toContain("unattended");
  await tenant.event("report", "Delivered");
  await tenant.archived("report");

  await scaleOperator(0);
  const restarted = Date.now();
  await scaleOperator(1);
  await until("the watches", async () => /"Watching"/.test(await kubectl("-n", "cronward", "logs", await leader())));
  await sleep(3000);
  expect(operatorWrites(restarted)).toEqual([]);
  expect(await mailsTo(address)).toHaveLength(1);
});

test("the toggle suspends our CronJobs alone, survives upgrades and a change of leader, and resumes without a run; nothing observed is written to", async ({
  tenant,
  onTestFinished,
}) => {
  onTestFinished(() => toggle("-"));
  const [since, { namespace }] = [Date.now(), tenant];
  await createCronJob(tenant, "foreign");
  await runByHand(await createObserved(tenant, "stuck", { pod: UNSCHEDULABLE }), "stuck-run");
  const tick = comingTick(6);
  await tenant.create("due", { schedule: at(tick), ...busybox("true") });
  await createObserved(tenant, "observed", { schedule: at(tick) }, { keep: { successes: 0 } });
  await tenant.create("idle", { schedule: NOT_DUE, ...busybox("true") });

  await toggle("=true");
  await Promise.all([tenant.suspended("due", true), tenant.suspended("idle", true)]);
  const before = await leader();
  await upgradeChart({ replicas: 2, metrics: { perJob: false } });
  expect(await leader()).not.toBe(before);
  await handOverToStandby();
  expect(condition(await tenant.create("late", { schedule: NOT_DUE, ...busybox("true") })).status).toBe("True");
  await upgradeChart();
  await tenant.when("stuck", ({ status }) => isUnschedulable(status.active?.[0]));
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
  expect(new Set(written)).toEqual(new Set(["cronjobs/due", "cronjobs/idle", "cronjobs/late"]));
  // The audit log does not say what an event is about.
  const events = await api.list(paths.events(namespace), { fieldSelector: "source=cronward" });
  expect(new Set(events.map(({ involvedObject }) => involvedObject.kind))).toEqual(new Set(["ScheduledJob"]));
});

// It comes last, so that its wait for the server to notice costs no other case its tick.
test("while the operator is down, people log in to the dashboard and see their jobs, and are told so", async ({
  tenant,
  newBrowser,
}) => {
  const ann = tenant.address("ann");
  await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
  await Promise.all([scaleOperator(0), grant(tenant.namespace, { kind: "User", name: PREFIX + ann }, LIST_JOBS)]);
  const page = await newBrowser();
  await logIn(page, ann);
  await page.getByRole("link", { name: "report" }).click();
  await shows(page, "It has not run yet.");
  await shows(page, "The operator is down");
  await expectUsable(page, "operator-down");
});
