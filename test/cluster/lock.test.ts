import { describe, expect } from "vitest";
import { api, at, comingTick, kubectl, paths, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import { ask } from "../support/reports.js";
import { busybox, expectNoOverlap, NOT_DUE } from "../support/tenant.js";

describe.concurrent("a slow job", () => {
  test("skips the tick that it blocks, warns once, and starts nothing late", async ({ tenant }) => {
    const [tick, address] = [comingTick(), tenant.address("failures")];
    const alerts = { emailOnFailure: [address], alerts: { overrunAfterSeconds: 5 } };
    await tenant.create("slow", { schedule: at(tick, tick + 60_000), ...busybox("sleep 80"), ...alerts });
    const [skipped, run] = await tenant.runs("slow", 2);
    expect(run.verdict).toBe("Succeeded");
    expect(skipped).toMatchObject({ reason: "LockHeld", message: expect.stringContaining(run.jobName) });
    expect(await mailsTo(address)).toMatchObject([{ Subject: expect.stringContaining("slow: Overrun") }]);
    await tenant.staysAt("slow", 1);
    expect((await tenant.cronJob("slow")).spec.concurrencyPolicy).toBe("Forbid");
  });

  test("with whenLocked: Replace is stopped by its next tick, which starts once it has gone", async ({ tenant }) => {
    const slowIfTriggered = busybox(`echo working; [ "$CRONWARD_PAYLOAD" = '"quick"' ] || sleep 600`);
    await tenant.create("slow", { schedule: "manual", ...slowIfTriggered, whenLocked: "Replace" });
    await tenant.trigger("slow");
    await until("the older run", async () => (await tenant.spans("slow")).length > 0);
    await tenant.edit("slow", { schedule: at(comingTick()), payload: "quick" });
    const [older, newer] = await tenant.runs("slow", 2);
    expect([older, newer]).toMatchObject([{ verdict: "Failed", reason: "Replaced" }, { verdict: "Succeeded" }]);
    expect(await kubectl("-n", tenant.namespace, "logs", `job/${older.jobName}`)).toBe("working\n");
    expectNoOverlap(await tenant.spans("slow"));
  });

  test("overlaps itself when it is not locked", async ({ tenant }) => {
    const tick = comingTick();
    await tenant.create("slow", { schedule: at(tick, tick + 60_000), ...busybox("sleep 600"), lock: false });
    await until("two starts", async () => (await tenant.spans("slow")).length === 2);
    expect(await tenant.spans("slow")).toMatchObject([{ end: Infinity }, { end: Infinity }]);
  });

  test("with catchUp: Latest runs the blocked tick afterwards, and tells it its time", async ({ tenant }) => {
    const [tick, address] = [comingTick(), tenant.address("all")];
    const slowAtFirst = busybox(
      `echo "for $CRONWARD_SCHEDULED_TIME"; [ $(date +%s) -gt ${tick / 1000 + 60} ] || sleep 70`,
    );
    await tenant.create("slow", {
      schedule: at(tick, tick + 60_000),
      ...slowAtFirst,
      catchUp: "Latest",
      email: [address],
    });
    const [, caughtUp] = await tenant.runs("slow", 2);
    expect(caughtUp).toMatchObject({ verdict: "Succeeded", trigger: "CatchUp" });
    expect(Date.parse(caughtUp.scheduledTime)).toBe(tick + 60_000);
    expect((await awaitMails(address, 2))[1].Text).toContain(`for ${caughtUp.scheduledTime}`);
    expectNoOverlap(await tenant.spans("slow"));
  });
});

describe.concurrent("a shared lock", () => {
  test("goes to each job in turn, is another lock for another tenant, and leaves no Lease", async ({
    tenant,
    expect,
  }) => {
    // The suite's first tick is crowded, and the controller may then make these Jobs too far apart to take turns.
    const tick = comingTick(70);
    const spec = { schedule: at(tick, tick + 60_000), ...busybox("sleep 15"), lockName: "ledger" };
    await Promise.all([
      tenant.create("a", spec),
      tenant.create("b", spec),
      tenant.create("c", { ...spec, tenant: "acme" }),
    ]);
    const doctor = await ask(tenant, "doctor");
    expect(doctor.stdout).toMatch(/warning +locks +\S+\/a is always due together with b/);

    const verdicts = async (name) => (await tenant.runs(name, 2)).map(({ verdict, reason }) => reason ?? verdict);
    expect([await verdicts("a"), await verdicts("b")].sort()).toEqual([
      ["LockHeld", "Succeeded"],
      ["Succeeded", "LockHeld"],
    ]);
    expect(await verdicts("c")).toEqual(["Succeeded", "Succeeded"]);
    await expect.poll(() => api.list(paths.leases(tenant.namespace)), { timeout: 30_000 }).toEqual([]);
  });

  test.for(["jobs", "scheduledJobs"])(
    "is free once its holder's %s entry is deleted and its pod has stopped",
    async (kind, { tenant }) => {
      const shared = { schedule: "manual", lockName: "ledger" };
      const slowToStop = { podTemplate: { spec: { terminationGracePeriodSeconds: 8 } } };
      await tenant.create("holder", { ...shared, ...busybox("sleep 600"), ...slowToStop });
      await tenant.create("waiter", { ...shared, ...busybox("true") });
      await tenant.trigger("holder");
      await until("the holder", async () => (await tenant.spans("holder")).length > 0);
      await tenant.trigger("waiter");
      await until("the waiting Job", async () => (await tenant.jobs("waiter")).length > 0);

      const deleted = Date.now();
      await tenant.remove(kind, kind === "jobs" ? (await tenant.jobs("holder"))[0].metadata.name : "holder");
      expect(await tenant.runs("waiter")).toMatchObject([{ verdict: "Succeeded" }]);
      expect((await tenant.spans("waiter"))[0].start).toBeGreaterThan(deleted + 7000);
      if (kind === "jobs")
        expect(await tenant.runs("holder")).toMatchObject([{ verdict: "Failed", reason: "Deleted" }]);
    },
  );

  test("holds back a Job that was made by hand", async ({ tenant }) => {
    const spec = { schedule: NOT_DUE, lockName: "ledger", ...busybox("sleep 4") };
    await Promise.all([tenant.create("a", spec), tenant.create("b", spec)]);
    await tenant.when("a", (job) => job.status.ledger.eras.at(-1).gated);
    await tenant.when("b", (job) => job.status.ledger.eras.at(-1).gated);
    for (const name of "ab")
      await kubectl("-n", tenant.namespace, "create", "job", `${name}-by-hand`, `--from=cronjob/${name}`);
    for (const name of "ab")
      expect(await tenant.runs(name)).toMatchObject([{ verdict: "Succeeded", trigger: "Manual" }]);
    expectNoOverlap([...(await tenant.spans("a")), ...(await tenant.spans("b"))]);
  });
});
