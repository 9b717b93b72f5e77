import { describe, expect } from "vitest";
import { at, comingTick, kubectl, sleepUntil, succeed, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import { ask, listed } from "../support/reports.js";
import { busybox, expectNoOverlap } from "../support/tenant.js";

describe.concurrent("a manual run", () => {
  test("works while suspended, streams its log, takes a payload and gives its exit code", async ({ tenant }) => {
    const address = tenant.address("failures");
    const spec = { ...busybox('echo "got $CRONWARD_PAYLOAD"; exit 7'), payload: "usual", emailOnFailure: [address] };
    await tenant.create("report", { schedule: "everyMinute", suspend: true, ...spec });
    const result = await ask(tenant, "trigger", "report", "--wait", '--payload={"cost":"$$5"}');
    expect(result).toMatchObject({
      code: 7,
      stdout: 'got {"cost":"$$5"}\n',
      stderr: expect.stringContaining("Failed (ExitCode)"),
    });
    expect((await awaitMails(address))[0].Text).toMatch(/Trigger:\s+Manual/);
  });

  test("comes once for each value, and a manual schedule never fires", async ({ tenant }) => {
    const job = await tenant.create("report", { schedule: "manual", ...busybox("true") });
    expect(job.status.nextRunTime).toBeUndefined();
    for (const [value, runs] of [
      ["first", 1],
      ["second", 2],
      ["first", 2],
    ]) {
      await tenant.trigger("report", value);
      await tenant.runs("report", runs);
    }
    await sleepUntil(comingTick(0));
    await tenant.staysAt("report", 2);
  });

  test("makes a tick skip", async ({ tenant }) => {
    const tick = comingTick(40);
    await tenant.create("report", { schedule: at(tick), ...busybox(`sleep $((${tick / 1000 + 20} - $(date +%s)))`) });
    await tenant.trigger("report");
    expect(await tenant.runs("report", 2)).toMatchObject([
      { trigger: "Schedule", reason: "LockHeld" },
      { trigger: "Manual", verdict: "Succeeded" },
    ]);
  });

  test("waits for a scheduled run, and is missed at its deadline", async ({ tenant }) => {
    const schedule = at(comingTick());
    await tenant.create("brief", { schedule, ...busybox("sleep 8") });
    await tenant.create("long", { schedule, ...busybox("sleep 600"), startingDeadlineSeconds: 30 });
    for (const name of ["brief", "long"]) {
      await until("the tick", async () => (await tenant.jobs(name)).length > 0);
      await tenant.trigger(name);
    }
    expect((await tenant.runs("brief", 2)).map(({ trigger }) => trigger)).toEqual(["Schedule", "Manual"]);
    expectNoOverlap(await tenant.spans("brief"));
    expect(await tenant.runs("long")).toMatchObject([{ trigger: "Manual", verdict: "Missed" }]);
  });
});

describe.concurrent("a backfill", () => {
  const backfill = (tenant, from: string, to: string, ...flags: string[]) =>
    ask(tenant, "backfill", "daily", "--from", from, "--to", to, ...flags);
  const daily = { schedule: "0 3 * * *", suspend: true, ...busybox('echo "for $CRONWARD_SCHEDULED_TIME"') };
  const days = ["2026-03-01T03:00:00Z", "2026-03-02T03:00:00Z", "2026-03-03T03:00:00Z"];

  test("shows its count, and runs in order after the command has ended", async ({ tenant }) => {
    await tenant.create("daily", { ...daily, email: [tenant.address("all")] });
    const dry = await backfill(tenant, "2026-03-01", "2026-03-03", "--dry-run");
    expect(dry).toMatchObject({ stdout: `${days.join("\n")}\n`, stderr: expect.stringMatching(/^3 runs/) });
    expect((await tenant.get("daily")).metadata.annotations).toBeUndefined();

    expect(await backfill(tenant, "2026-03-01", "2026-03-03")).toMatchObject({ code: 0 });
    expect(await tenant.runs("daily", 3)).toMatchObject(
      days.map((scheduledTime) => ({ scheduledTime, trigger: "Backfill", verdict: "Succeeded" })),
    );
    expect((await awaitMails(tenant.address("all"), 3))[2].Text).toContain(`for ${days[2]}`);
  });

  test("reads dates in the job's zone", async ({ tenant }) => {
    await tenant.create("daily", { ...daily, timeZone: "Asia/Tokyo" });
    expect((await backfill(tenant, "2026-03-01", "2026-03-02", "--dry-run")).stdout).toBe(
      "2026-02-28T18:00:00Z\n2026-03-01T18:00:00Z\n",
    );
  });

  test("of an old day leaves a failing job failing", async ({ tenant }) => {
    const address = tenant.address("failures");
    const script = "case $CRONWARD_SCHEDULED_TIME in 2026-03-01*) exit 0;; *) exit 3;; esac";
    await tenant.create("daily", {
      ...daily,
      ...busybox(script),
      emailOnFailure: [address],
      alerts: { onRecovery: true },
    });
    await tenant.trigger("daily");
    await awaitMails(address);

    expect(await backfill(tenant, "2026-03-01", "2026-03-01T12:00:00Z")).toMatchObject({ code: 0 });
    expect(await tenant.runs("daily", 2)).toContainEqual(
      expect.objectContaining({ trigger: "Backfill", verdict: "Succeeded" }),
    );
    const { status } = await tenant.when("daily", (job) => !job.status.outbox?.length);
    expect(status.consecutiveFailures).toBe(1);
    expect(await listed(tenant)).toMatchObject([{ lastVerdict: "Failed" }]);
    expect(await mailsTo(address)).toHaveLength(1);
  });

  test("and a trigger are not repeated by a job that is restored from its saved manifest", async ({ tenant }) => {
    await tenant.create("daily", daily);
    expect(await ask(tenant, "trigger", "daily")).toMatchObject({ code: 0 });
    expect(await backfill(tenant, "2026-03-01", "2026-03-01T12:00:00Z")).toMatchObject({ code: 0 });
    await tenant.runs("daily", 2);

    const input = await kubectl("-n", tenant.namespace, "get", "sj/daily", "-oyaml");
    await kubectl("-n", tenant.namespace, "delete", "sj/daily");
    await until("its Jobs to go", async () => (await tenant.jobs("daily")).length === 0);
    await succeed(["kubectl", "create", "-f", "-"], { input });
    await tenant.observed("daily");
    await tenant.staysAt("daily", 0);
    const { active = [], runs = [], ledger } = (await tenant.get("daily")).status;
    expect([active, runs, ledger.backfill]).toEqual([[], [], undefined]);

    // The old requests are still on it, and must not stand in the way of new ones.
    expect(await ask(tenant, "trigger", "daily")).toMatchObject({ code: 0 });
    expect(await backfill(tenant, "2026-03-02", "2026-03-02")).toMatchObject({ code: 0 });
    expect(await tenant.runs("daily", 2)).toMatchObject(Array(2).fill({ verdict: "Succeeded" }));
  });

  test("is refused when reversed, in the future, too long or second, and can be cancelled", async ({ tenant }) => {
    await tenant.create("daily", { ...daily, ...busybox("sleep 600") });
    expect(await backfill(tenant, "2026-03-01", "2026-03-04")).toMatchObject({ code: 0 });
    for (const [from, to, reason] of [
      ["2026-03-04", "2026-03-01", "reversed"],
      ["2026-03-01", "2999-01-01", "future"],
      ["2020-01-01", "2026-01-01", "over 1000 runs"],
      ["2026-04-01", "2026-04-04", "under way"],
    ]) {
      expect(await backfill(tenant, from, to)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
    }
    await ask(tenant, "backfill", "daily", "--cancel");
    await tenant.when("daily", (job) => !job.status.ledger.backfill);
  });
});
