// Others act on a job's CronJob or Jobs at the worst moment.
import { describe, expect } from "vitest";
import { startWebhook } from "../support/admission.js";
import { api, at, comingTick, kubectl, paths, sleepUntil, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { busybox } from "../support/tenant.js";
import { watch } from "../support/watch.js";

describe.concurrent("a Job", () => {
  test("whose job is disabled just as it appears still holds the lock after enabling", async ({
    tenant,
    onTestFinished,
  }) => {
    const [tick, names] = [comingTick(20), ["a", "b", "c", "d"]];
    const next = tick + 60_000;
    const setDisabled = (name: string, value: string | null) =>
      tenant.annotate(name, { "cronward.dev/scheduling-disabled": value });
    // The controller makes the Job and then notes it. For half of the jobs, the suspension is sure to come in between.
    const holdBackController = async ({ name, userInfo, object }) => {
      const notesJob = userInfo.username !== "system:serviceaccount:cronward:cronward" && object.status.active;
      if (notesJob && ["a", "d"].includes(name) && Date.now() < tick + 30_000) await tenant.suspended(name, true);
      return { allowed: true };
    };
    onTestFinished(await startWebhook(tenant.namespace, "batch", "cronjobs/status", holdBackController));
    // Past its deadline, the controller does not come back to the first tick and find its Job.
    const spec = { schedule: at(tick, next), startingDeadlineSeconds: 40, ...busybox("sleep 600") };
    await Promise.all(names.map((name) => tenant.create(name, spec)));

    const disabling = new Map();
    for await (const { metadata } of watch(paths.jobs(tenant.namespace))) {
      const name = metadata.labels["cronward.dev/scheduled-job"];
      if (!disabling.has(name)) disabling.set(name, setDisabled(name, "true"));
      if (disabling.size === names.length) break;
    }
    await Promise.all(disabling.values());
    await Promise.all(names.map((name) => tenant.suspended(name, true)));

    // The controller may fire at once, so the very first version that is resumed must list the Job.
    const activeAtResume = async (name: string) => {
      for await (const { metadata, spec, status } of watch(paths.cronJobs(tenant.namespace))) {
        if (metadata.name === name && !spec.suspend) return status.active?.map((job) => job.name);
      }
    };
    const enableAndCheck = async (name: string, index: number) => {
      // Some just before the next tick, and one just after it.
      const enabling = sleepUntil(next + (index - 2.5) * 1000).then(() => setDisabled(name, null));
      const [active] = await Promise.all([activeAtResume(name), enabling]);
      expect(active).toEqual([`${name}-${tick / 60_000}`]);
      expect(await tenant.runs(name)).toMatchObject([{ verdict: "Skipped" }]);
      expect(await tenant.pods(name)).toHaveLength(1);
    };
    await Promise.all(names.map(enableAndCheck));
  });

  test("that someone else lets through the gate is reported", async ({ tenant }) => {
    const spec = { schedule: "manual", lockName: "ledger", ...busybox("sleep 600") };
    await Promise.all([tenant.create("holder", spec), tenant.create("waiter", spec)]);
    await tenant.trigger("holder");
    await until("the start", async () => (await tenant.pods("holder")).length > 0);
    await kubectl("-n", tenant.namespace, "create", "job", "queued", "--from=cronjob/waiter");
    await tenant.when("waiter", (job) => job.status.active?.length > 0);

    const path = paths.jobs(tenant.namespace, "queued");
    expect((await api.get(path)).spec.suspend).toBe(true);
    await api.patch(path, { spec: { suspend: false } });
    expect(await tenant.event("waiter", "GateBypassed")).toMatchObject({
      type: "Warning",
      message: expect.stringContaining("queued"),
    });
  });
});
