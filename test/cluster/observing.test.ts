// What Kubernetes really does with a plain CronJob, and the verdicts for it. The cases share a namespace and three ticks.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { actingAs, api, at, comingTick, paths, sleepUntil, succeed, until } from "../support/api.js";
import { archived, archivedLog } from "../support/archive.js";
import { test as testApart } from "../support/fixture.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import {
  createCronJob,
  createObserved,
  editCronJob,
  isUnschedulable,
  jobsOwnedBy,
  runByHand,
  UNSCHEDULABLE,
} from "../support/plain-cronjobs.js";
import { hasPolicies } from "../support/policies.js";
import { cronJobsInFile, hasPublicSamples, objectsIn, publicSamples } from "../support/public-samples.js";
import { startReceiver } from "../support/receiver.js";
import { ask } from "../support/reports.js";
import { grant, READ_LOGS } from "../support/rights.js";
import { busybox, closeTenant, condition, NOT_DUE, openTenant, type Tenant } from "../support/tenant.js";

let tenant: Tenant;
let first: number, second: number, third: number;

beforeAll(async () => {
  tenant = await openTenant();
  first = comingTick(30);
  [second, third] = [first + 60_000, first + 120_000];
});
afterAll(() => closeTenant(tenant));

/** By tick. A skip and the run after it may be recorded in either order. */
const summary = (runs) =>
  runs
    .map(({ scheduledTime, verdict, reason }) => [Date.parse(scheduledTime), reason ?? verdict])
    .sort(([a], [b]) => a - b);

const notReady = (name: string, reason: string) => tenant.when(name, (job) => condition(job)?.reason === reason);

/** A script that goes on until it is released, however slow the node is. */
async function startHold(onTestFinished) {
  let isReleased = false;
  const { url, close } = await startReceiver({ host: process.env.TEST_HOST, answer: () => (isReleased ? 200 : 503) });
  onTestFinished(close);
  return { script: `until wget -qO- ${url}; do sleep 2; done`, release: () => void (isReleased = true) };
}

describe.concurrent("an observed CronJob", () => {
  test("with Forbid skips the tick that is overtaken, and starts the last one late", async ({ onTestFinished }) => {
    const { script, release } = await startHold(onTestFinished);
    const schedule = at(first, second, third);
    const cronJob = await createObserved(tenant, "forbid", { schedule, concurrencyPolicy: "Forbid", script });
    await sleepUntil(third + 2000);
    release();
    expect(summary(await tenant.runs("forbid", 3))).toEqual([
      [first, "Succeeded"],
      [second, "LockHeld"],
      [third, "Succeeded"],
    ]);
    expect(await jobsOwnedBy(cronJob)).toHaveLength(2);
  });

  test("with Replace fails the run that is replaced, and shows why the next is stuck", async () => {
    const schedule = at(first, second);
    await createObserved(tenant, "replace", { schedule, concurrencyPolicy: "Replace", pod: UNSCHEDULABLE });
    const { status } = await tenant.when("replace", ({ status }) => status.runs && isUnschedulable(status.active?.[0]));
    expect(summary(status.runs)).toEqual([[first, "Replaced"]]);
    expect(status.active).toMatchObject([{ jobName: `replace-${second / 60_000}` }]);
  });

  test("that is resumed runs its newest tick, and has skipped the one before", async () => {
    await createObserved(tenant, "suspend", { schedule: at(first, second), suspend: true });
    await sleepUntil(second + 2000);
    expect((await tenant.get("suspend")).status.state).toBe("Suspended");
    await editCronJob(tenant, "suspend", { suspend: false });
    expect(summary(await tenant.runs("suspend", 2))).toEqual([
      [first, "Suspended"],
      [second, "Succeeded"],
    ]);
  });

  test("with @every counts from its creation, and then from its last tick", async () => {
    const { metadata } = await createObserved(tenant, "every", { schedule: "@every 85s", pod: UNSCHEDULABLE });
    const ticks = [85_000, 170_000].map((ms) => Date.parse(metadata.creationTimestamp) + ms);
    expect(Date.parse((await tenant.get("every")).status.nextRunTime)).toBe(ticks[0]);
    const { status } = await tenant.when("every", ({ status }) => status.active?.length >= 2);
    expect(status.active.slice(0, 2).map(({ scheduledTime }) => Date.parse(scheduledTime))).toEqual(ticks);
    expect(status.runs).toBeUndefined();
  });

  test("with OnFailure gives the exit code, though Kubernetes deletes the pod", async () => {
    const restarting = { script: "exit 3", pod: { restartPolicy: "OnFailure" }, job: { backoffLimit: 1 } };
    await createObserved(tenant, "restarting", { schedule: at(first), ...restarting });
    expect(await tenant.runs("restarting")).toMatchObject([{ verdict: "Failed", reason: "ExitCode", exitCode: 3 }]);
  });

  test("with two completions has one verdict, though a history limit of 0 removes the Job at once", async () => {
    const options = { schedule: at(first), job: { completions: 2 }, successfulJobsHistoryLimit: 0 };
    const cronJob = await createObserved(tenant, "twice", options);
    const [run] = await tenant.runs("twice");
    await until("the Job to go", async () => (await jobsOwnedBy(cronJob)).length === 0);
    expect(summary(await tenant.runs("twice"))).toEqual([[first, "Succeeded"]]);
    const created = (await tenant.events(run.jobName)).filter(({ reason }) => reason === "SuccessfulCreate");
    expect(created).toHaveLength(2);
  });

  test("with pods side by side blames the one that failed, not the one that is stopped for it", async () => {
    const script = `if [ $JOB_COMPLETION_INDEX = 0 ]; then sleep 5; exit 3; fi; trap "exit 1" TERM; sleep 600 & wait`;
    const job = { completions: 2, parallelism: 2, completionMode: "Indexed", backoffLimit: 0 };
    await createObserved(tenant, "parallel", { schedule: at(first), script, job });
    expect(await tenant.runs("parallel")).toMatchObject([{ verdict: "Failed", reason: "ExitCode", exitCode: 3 }]);
  });

  test("mails a failure with its log, none from before, and keeps its history when it is made anew", async () => {
    const [address, options] = [tenant.address("billing"), { script: 'echo "$HOSTNAME broke"; exit 3' }];
    const cronJob = await createCronJob(tenant, "billing", options);
    await runByHand(cronJob, "earlier");
    await until("the earlier run to fail", async () =>
      (await jobsOwnedBy(cronJob))[0].status.conditions?.some(({ type }) => type === "Failed"),
    );
    await tenant.create("billing", { observe: true, emailOnFailure: [address] });
    const tick = comingTick();
    await editCronJob(tenant, "billing", { schedule: at(tick) });
    const [{ Text }] = await awaitMails(address);
    expect(Text).toMatch(new RegExp(`billing-${tick / 60_000}-\\w+ broke`));
    expect(summary(await tenant.runs("billing"))).toEqual([[tick, "ExitCode"]]);
    expect(await mailsTo(address)).toHaveLength(1);

    await tenant.remove("cronJobs", "billing");
    await notReady("billing", "CronJobMissing");
    await runByHand(await createCronJob(tenant, "billing"), "anew");
    expect(await tenant.runs("billing", 2)).toMatchObject([
      { verdict: "Failed" },
      { verdict: "Succeeded", trigger: "Manual", jobName: "anew" },
    ]);
    expect(condition(await tenant.get("billing"))).toMatchObject({ status: "True", reason: "Observed" });
  });

  test("is imported, and later adopted with its history and its running run", async ({ onTestFinished }) => {
    const { script, release } = await startHold(onTestFinished);
    const apply = async (flag: string) => {
      const { code, stdout, stderr } = await ask(tenant, "import", "legacy", flag);
      expect(code, stderr).toBe(0);
      await succeed(["kubectl", "apply", "-n", tenant.namespace, "-f-"], { input: stdout });
      return tenant.observed("legacy");
    };
    const cronJob = await createCronJob(tenant, "legacy", { script: `case $HOSTNAME in long-*) ${script};; esac` });
    const observing = await apply("--observe");
    expect(condition(observing).reason).toBe("Observed");
    await runByHand(cronJob, "short");
    await runByHand(cronJob, "long");
    await tenant.runs("legacy");

    await apply("--adopt");
    await until("the adoption", async () => (await tenant.cronJob("legacy")).metadata.ownerReferences);
    expect((await tenant.cronJob("legacy")).metadata).toMatchObject({
      uid: cronJob.metadata.uid,
      ownerReferences: [{ uid: observing.metadata.uid }],
    });
    release();
    expect(await tenant.runs("legacy", 2)).toMatchObject([
      { jobName: "short", verdict: "Succeeded" },
      { jobName: "long", verdict: "Succeeded" },
    ]);
    expect((await tenant.get("legacy")).status.observed).toBeUndefined();
  });

  test("shows in list, describe, logs and the archive, and one that nobody observes in list, doctor and audit", async () => {
    await createCronJob(tenant, "unobserved", { schedule: "0 0 31 2 *" });
    const options = { script: "echo 'no disk'; exit 3", concurrencyPolicy: "Forbid" };
    await runByHand(await createObserved(tenant, "report", options), "by-hand");
    await tenant.runs("report");

    const [list, description, logs, doctor, audit] = await Promise.all(
      [["list"], ["describe", "report"], ["logs", "report"], ["doctor"], ["audit", "-ojson"]].map((args) =>
        ask(tenant, ...args),
      ),
    );
    const command = `cronward import --observe -n ${tenant.namespace}`;
    expect(list.stdout).toMatch(/^report +0 0 29 2 \* +Observed +Failed \(ExitCode\)/m);
    expect(list.stderr).toContain(command);
    expect(description.stdout).toMatch(/Observes: +The CronJob report.*Concurrency: +Forbid.*by-hand/s);
    expect(logs).toMatchObject({ code: 0, stdout: "no disk\n" });
    expect(doctor.stdout).toContain(command);
    expect(audit.code).toBe(1);
    expect(JSON.parse(audit.stdout).findings).toContainEqual(
      expect.objectContaining({ name: "unobserved", level: "serious", rule: "never-fires" }),
    );

    const query = { namespace: tenant.namespace, name: "report" };
    await tenant.archived("report");
    expect(await archived("verdicts", query)).toMatchObject([{ jobName: "by-hand", verdict: "Failed", exitCode: 3 }]);
    expect(String(await archivedLog(query))).toBe("no disk\n");
  });

  test("is not Ready while it is missing or managed, and says what to do", async () => {
    const missing = await tenant.create("missing", { observe: true });
    expect(condition(missing)).toMatchObject({ status: "False", reason: "CronJobMissing" });

    await tenant.create("managed", { schedule: NOT_DUE, ...busybox("true") });
    const { spec } = await tenant.cronJob("managed");
    await api.jsonPatch(paths.scheduledJobs(tenant.namespace, "managed"), [
      { op: "replace", path: "/spec", value: { observe: true } },
    ]);
    expect(condition(await notReady("managed", "AlreadyManaged")).status).toBe("False");
    expect((await tenant.cronJob("managed")).spec).toEqual(spec);
  });

  test("takes no field that would change its runs", async () => {
    const fields = {
      schedule: "daily",
      after: ["extract"],
      command: ["true"],
      image: "tools",
      payload: { to: "all" },
      suspend: true,
      lock: false,
      retries: 2,
      timeZone: "Asia/Tokyo",
      podTemplate: { spec: { nodeName: "node" } },
    };
    for (const [field, value] of Object.entries(fields)) {
      await expect(tenant.post("refused", { observe: true, [field]: value })).rejects.toThrow(
        new RegExp(`${field} (does not go with|and) observe`),
      );
    }
    await tenant.post("accepted", { observe: true, lock: true, keep: { verdicts: 5 }, alerts: { includeLog: false } });
  });

  test.skipIf(!hasPolicies)("takes the right to read logs", async () => {
    const { namespace } = tenant;
    const jobs = { apiGroups: ["cronward.dev"], resources: ["scheduledjobs"], verbs: ["*"] };
    await grant(namespace, { kind: "User", name: "author" }, jobs);
    await grant(namespace, { kind: "User", name: "reader" }, jobs, READ_LOGS);
    const [author, reader] = [actingAs("author"), actingAs("reader")];
    const post = (client, name: string, spec: object) =>
      client.create(paths.scheduledJobs(namespace), {
        apiVersion: "cronward.dev/v1",
        kind: "ScheduledJob",
        metadata: { name },
        spec,
      });
    const patch = (client, name: string, change: object) => client.patch(paths.scheduledJobs(namespace, name), change);
    const managed = { schedule: NOT_DUE, command: ["true"] };

    await post(reader, "guarded", { observe: true });
    await post(author, "own", { ...managed, observe: false });
    for (const write of [
      () => post(author, "planted", { observe: true }),
      () => patch(author, "guarded", { spec: { email: [tenant.address("author")] } }),
      () => patch(author, "guarded", { spec: { ...managed, observe: null } }),
      () => patch(author, "own", { spec: { observe: true, schedule: null, command: null } }),
    ]) {
      await expect(write()).rejects.toThrow(/needs the right to get pods\/log/);
    }
    await patch(author, "guarded", {
      metadata: { annotations: { "cronward.dev/silenced-until": "2030-01-01T00:00:00Z" } },
    });
    await patch(author, "own", { spec: { retries: 1 } });
    await patch(reader, "guarded", { spec: { email: [tenant.address("reader")] } });
  });

  testApart.skipIf(!hasPublicSamples)("can be any of the public samples", async ({ tenant }) => {
    const samples = publicSamples("cronjobs").flatMap(([, path]) => cronJobsInFile(path));
    for (const [index, { spec }] of samples.entries()) {
      // The API server refuses two as they are: one has a selector, and one no restartPolicy.
      delete spec.jobTemplate.spec.selector;
      spec.jobTemplate.spec.template.spec.restartPolicy ??= "Never";
      // Suspended, so that their commands never run.
      const cronJob = { metadata: { name: `sample-${index}` }, spec: { ...spec, suspend: true } };
      await api.create(paths.cronJobs(tenant.namespace), cronJob);
    }
    const imported = objectsIn((await ask(tenant, "import", "--observe")).stdout);
    await Promise.all(imported.map(({ metadata, spec }) => tenant.post(metadata.name, spec, metadata)));
    for (const [index, { spec }] of samples.entries()) {
      const job = await tenant.observed(`sample-${index}`);
      expect(condition(job), spec.schedule).toMatchObject({ status: "True", reason: "Observed" });
      expect(job.status.observed).toMatchObject({ schedule: spec.schedule, timeZone: spec.timeZone ?? "UTC" });
    }
  });
});
