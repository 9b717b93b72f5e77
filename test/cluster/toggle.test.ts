import { describe, expect } from "vitest";
import { at, comingTick, sleepUntil } from "../support/api.js";
import { busybox, condition, NOT_DUE, ticksOf } from "../support/tenant.js";
import { test } from "../support/fixture.js";

const KEY = "cronward.dev/scheduling-disabled";

describe.concurrent("a pause", () => {
  const pauses = {
    "the job's annotation": (tenant, on) => tenant.annotate("report", { [KEY]: on ? "true" : "OFF" }),
    "the namespace's bare annotation": (tenant, on) =>
      tenant.patchNamespace({ annotations: { "scheduling-disabled": on ? "migration" : null } }),
    "spec.suspend": (tenant, on) => tenant.edit("report", { suspend: on }),
  };

  test.for(Object.entries(pauses))("by %s ends without a run for the tick in it", async ([, pause], { tenant }) => {
    const tick = comingTick(30);
    await tenant.create("report", { schedule: at(tick, tick + 60_000), ...busybox("true") });
    await pause(tenant, true);
    const paused = await tenant.when("report", (job) => job.status.state !== "Active");
    expect(condition(paused).status).toBe("True");
    expect(paused.status.nextRunTime).toBeUndefined();

    await sleepUntil(tick + 5000);
    await pause(tenant, false);
    await tenant.when("report", (job) => job.status.lastSuccessTime);
    expect(ticksOf(await tenant.jobs("report"))).toEqual([tick + 60_000]);
    expect((await tenant.runs("report"))[0]).toMatchObject({
      verdict: "Skipped",
      reason: expect.stringMatching(/^(Suspended|SchedulingDisabled)$/),
    });
  });

  test("by the toggle is caught up, and one by spec.suspend is not", async ({ tenant }) => {
    const tick = comingTick();
    const spec = { schedule: at(tick), ...busybox("true"), catchUp: "All" };
    await tenant.create("toggled", spec, { annotations: { [KEY]: "true" } });
    await tenant.create("suspended", { ...spec, suspend: true });
    await sleepUntil(tick + 2000);
    await tenant.annotate("toggled", { [KEY]: null });
    await tenant.edit("suspended", { suspend: false });
    expect(await tenant.runs("toggled")).toMatchObject([{ trigger: "CatchUp", verdict: "Succeeded" }]);
    expect(await tenant.runs("suspended")).toMatchObject([{ verdict: "Skipped", reason: "Suspended" }]);
  });

  test("gives its reason, and a job created in it is born suspended", async ({ tenant }) => {
    await tenant.create("witness", { schedule: NOT_DUE, ...busybox("true") });
    await tenant.patchNamespace({ annotations: { [KEY]: "database migration" } });
    await tenant.suspended("witness", true);
    const job = await tenant.create("report", { schedule: "everyMinute", ...busybox("true") });
    expect(condition(job).message).toContain("namespace: database migration");
    expect(await tenant.cronJob("report")).toMatchObject({ metadata: { generation: 1 }, spec: { suspend: true } });
  });
});

test.concurrent("editing a schedule starts no run for a tick in the past", async ({ tenant }) => {
  await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
  const tick = comingTick(5);
  await sleepUntil(tick + 5000);
  await tenant.edit("report", { schedule: at(tick, tick + 60_000) });
  await tenant.when("report", (job) => job.status.lastSuccessTime);
  expect(ticksOf(await tenant.jobs("report"))).toEqual([tick + 60_000]);
});
