import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { startWebhook } from "../support/admission.js";
import { api, at, comingTick, paths, sleepUntil, succeed, until } from "../support/api.js";
import { cronward } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { mailsTo } from "../support/mailpit.js";
import { cronJobsInFile, hasPublicSamples, objectsIn, publicSamples } from "../support/public-samples.js";
import { startReceiver } from "../support/receiver.js";
import { ask } from "../support/reports.js";
import { busybox, NOT_DUE, ticksOf } from "../support/tenant.js";

test.concurrent("a pinned job fires on consecutive occurrences, and cannot be ejected", async ({ tenant }) => {
  const tick = comingTick();
  const job = await tenant.create("pinned", {
    schedule: `${at(tick, tick + 60_000)}\n${new Date(tick).getUTCMinutes()} * L * *`,
    timeZone: "Asia/Tokyo",
    ...busybox("true"),
  });
  expect(job.status.pinned).toBe(true);
  expect((await tenant.cronJob("pinned")).spec).toMatchObject({
    timeZone: "UTC",
    schedule: expect.stringMatching(/^(\d+ ){4}\*$/),
  });
  expect(await tenant.runs("pinned", 2)).toMatchObject(Array(2).fill({ verdict: "Succeeded", trigger: "Schedule" }));
  expect(ticksOf(await tenant.jobs("pinned"))).toEqual([tick, tick + 60_000]);
  expect(await ask(tenant, "eject", "pinned")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot keep"),
  });
});

test.concurrent(
  "a live CronJob is adopted and ejected without a lost or doubled tick",
  async ({ tenant, onTestFinished }) => {
    const [first, address, { namespace }] = [comingTick(), tenant.address("all"), tenant];
    // The first scheduled run lasts until it has been adopted, which on a crowded node can take over a minute.
    const ticks = [first, first + 120_000, first + 180_000];
    let isAdopted = false;
    const answer = (path: string) => (isAdopted || path.startsWith("/old-") ? 200 : 503);
    const { url, close } = await startReceiver({ host: process.env.TEST_HOST, answer });
    onTestFinished(close);
    const command = ["sh", "-c", `until wget -qO- "${url}/$HOSTNAME"; do sleep 1; done`];
    const containers = [{ name: "app", image: process.env.BUSYBOX_IMAGE, command }];
    const jobTemplate = { spec: { template: { spec: { restartPolicy: "Never", containers } } } };
    const original = await api.create(paths.cronJobs(namespace), {
      metadata: { name: "legacy" },
      spec: { schedule: at(...ticks), concurrencyPolicy: "Forbid", failedJobsHistoryLimit: 7, jobTemplate },
    });
    await succeed(["kubectl", "-n", namespace, "create", "job", "old", "--from=cronjob/legacy"]);
    await until("the old Job to end", async () => (await api.get(paths.jobs(namespace, "old"))).status.completionTime);
    const running = await until("a running Job", async () => (await tenant.cronJob("legacy")).status.active?.[0]);

    const imported = JSON.parse(
      (await ask(tenant, "import", "legacy", "--adopt", "--email-on-failure", address, "-o", "json")).stdout,
    );
    expect(imported.spec).toMatchObject({ keep: { successes: 3, failures: 7 }, emailOnFailure: [address] });
    await tenant.create("legacy", { ...imported.spec, email: [address] }, imported.metadata);
    await tenant.when("legacy", ({ status }) => status.active?.length);
    isAdopted = true;
    const runs = await tenant.runs("legacy", 2);
    expect(runs).toMatchObject([{ jobName: running.name, verdict: "Succeeded" }, { verdict: "Succeeded" }]);
    await until("the mails", async () => (await mailsTo(address)).length === 2);

    await tenant.edit("legacy", { catchUp: "Latest" });
    expect(await ask(tenant, "eject", "legacy")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("mails"),
    });
    expect(await tenant.get("legacy")).toBeUndefined();
    const plain = await tenant.cronJob("legacy");
    expect(plain.metadata.uid).toBe(original.metadata.uid);
    expect(plain.spec).toMatchObject({ successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 7 });
    expect(
      JSON.stringify([plain.metadata.labels, plain.metadata.ownerReferences, plain.spec.jobTemplate.metadata]),
    ).not.toContain("cronward");

    await sleepUntil(ticks[2]);
    const scheduled = async () =>
      (await api.list(paths.jobs(namespace))).filter(({ metadata }) => metadata.name !== "old");
    await until("the last run", async () => (await scheduled())[2]?.status.succeeded);
    expect(ticksOf(await scheduled())).toEqual(ticks);
  },
);

test.concurrent(
  "Replace goes to the operator and back, but not while a job runs after it",
  async ({ tenant, onTestFinished }) => {
    const { namespace } = tenant;
    const containers = [{ name: "app", image: process.env.BUSYBOX_IMAGE, command: ["true"] }];
    const jobTemplate = { spec: { template: { spec: { restartPolicy: "Never", containers } } } };
    await api.create(paths.cronJobs(namespace), {
      metadata: { name: "sync" },
      spec: { schedule: NOT_DUE, concurrencyPolicy: "Replace", jobTemplate },
    });
    const imported = JSON.parse((await ask(tenant, "import", "sync", "--adopt", "-o", "json")).stdout);
    await tenant.create("sync", imported.spec, imported.metadata);
    await tenant.when("sync", ({ status }) => status.state === "Active");
    await until("the gate", async () => (await tenant.cronJob("sync")).spec.jobTemplate.spec.suspend);
    expect((await tenant.cronJob("sync")).spec.concurrencyPolicy).toBe("Allow");

    await tenant.create("report", { ...imported.spec, schedule: undefined, after: ["sync"] });
    expect(await ask(tenant, "eject", "sync")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("report"),
    });
    await succeed(["kubectl", "-n", namespace, "delete", "scheduledjob", "report"]);

    // The job changes between eject's checks and its deletion, as when the archive's receipt comes in.
    let dryRuns = 0;
    const meddle = async ({ dryRun }) => {
      if (dryRun && ++dryRuns === 2) await tenant.annotate("sync", { note: "meanwhile" });
      return { allowed: true };
    };
    onTestFinished(await startWebhook(namespace, "batch", "cronjobs", meddle));
    await until("the webhook", () =>
      api.patch(paths.cronJobs(namespace, "sync"), {}, { dryRun: "All" }).then(() => dryRuns > 0),
    );
    expect(await ask(tenant, "eject", "sync")).toMatchObject({ code: 0 });
    expect(dryRuns).toBeGreaterThan(2);
    const { spec } = await tenant.cronJob("sync");
    expect(spec.concurrencyPolicy).toBe("Replace");
    expect(spec.jobTemplate.spec.suspend).toBeFalsy();
  },
);

describe.skipIf(!hasPublicSamples)("the public samples", () => {
  /** The CronJobs that the imported jobs become, once the API server has accepted both. */
  async function accepted({ namespace }, flags: string[]) {
    const { code, stdout, stderr } = await cronward(["import", ...flags]);
    expect(code, stderr).toBe(0);
    const cronJobs = objectsIn((await cronward(["render", "-f", "-"], { input: stdout })).stdout);
    const dryRun = (path: string, object) =>
      api.create(
        path,
        { ...object, metadata: { ...object.metadata, namespace } },
        { dryRun: "All", fieldValidation: "Strict" },
      );
    for (const job of objectsIn(stdout)) await dryRun(paths.scheduledJobs(namespace), job);
    for (const cronJob of cronJobs) await dryRun(paths.cronJobs(namespace), cronJob);
    return cronJobs;
  }

  test("CronJobs keep their pods", async ({ tenant }) => {
    const comparable = ({ spec }) => {
      const { metadata, spec: pod } = spec.jobTemplate.spec.template;
      const labels = Object.entries(metadata?.labels ?? {}).filter(
        ([key, value]) => !`${key}${value}`.includes("cronward"),
      );
      const containers = pod.containers.map(({ env = [], ...rest }) => ({
        ...rest,
        env: env.filter(({ name }) => !name.startsWith("CRONWARD_")),
      }));
      return {
        labels,
        annotations: metadata?.annotations,
        ...pod,
        containers,
        restartPolicy: undefined,
        activeDeadlineSeconds: undefined,
      };
    };
    for (const [name, file] of publicSamples("cronjobs")) {
      const originals = cronJobsInFile(file);
      expect((await accepted(tenant, ["-f", file])).map(comparable), name).toEqual(originals.map(comparable));
    }
  });

  test("crontabs keep every job", async ({ tenant }) => {
    for (const [name, file] of publicSamples("crontabs")) {
      const cronJobs = await accepted(tenant, [
        "--crontab",
        file,
        "--image=tools",
        ...(name.startsWith("user") ? [] : ["--system"]),
      ]);
      expect(cronJobs, name).toHaveLength(readFileSync(file, "utf8").match(/^[\d*]/gm).length);
    }
  });
});
