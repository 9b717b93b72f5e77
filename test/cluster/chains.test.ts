import { describe, expect } from "vitest";
import { at, comingTick } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { ask } from "../support/reports.js";
import { busybox, condition } from "../support/tenant.js";

describe.concurrent("a chain", () => {
  test("in the shape of a diamond stops at a failure, and a rerun resumes it at that step", async ({ tenant }) => {
    const [tick, address] = [comingTick(), tenant.address("failures")];
    const step = (script: string, spec: object) => ({ ...busybox(script), emailOnFailure: [address], ...spec });
    const run = (...args: string[]) => ask(tenant, ...args);
    await Promise.all([
      tenant.create("extract", step("sleep 1", { schedule: at(tick), timeZone: "Asia/Tokyo" })),
      tenant.create("invoice", step("exit 3", { after: ["extract"] })),
      tenant.create("audit", step("sleep 1", { after: ["extract"] })),
      tenant.create("report", step('echo "for $CRONWARD_SCHEDULED_TIME"', { after: ["invoice", "audit"] })),
    ]);

    const [skipped] = await tenant.runs("report");
    expect(skipped).toMatchObject({ reason: "Upstream", message: expect.stringContaining("invoice is Failed") });
    expect(Date.parse(skipped.scheduledTime)).toBe(tick);
    expect(await awaitMails(address)).toMatchObject([{ Subject: expect.stringContaining("invoice: Failed") }]);
    expect((await run("describe", "report")).stdout).toMatch(
      /extract.*Succeeded[^]*invoice.*Failed[^]*report.*Skipped/,
    );
    expect((await run("rerun", "report", "--at", skipped.scheduledTime)).stderr).toContain("invoice is Failed");

    await tenant.edit("invoice", busybox("sleep 1"));
    const rerun = await run("rerun", "extract", "--wait");
    expect(rerun).toMatchObject({ code: 0, stdout: expect.stringContaining(`for ${skipped.scheduledTime}`) });

    const [extract, invoice, audit, report] = await Promise.all(
      ["extract", "invoice", "audit", "report"].map((name) => tenant.spans(name)),
    );
    expect([extract, invoice, audit, report].map(({ length }) => length)).toEqual([1, 2, 1, 1]);
    expect(Math.min(invoice[0].start, audit[0].start)).toBeGreaterThanOrEqual(extract[0].end);
    expect(report[0].start).toBeGreaterThanOrEqual(Math.max(invoice[1].end, audit[0].end));
  });

  test("is followed to its end by trigger --wait, and --only runs one job", async ({ tenant }) => {
    await tenant.create("notify", { after: ["extract"], runIf: "Finished", ...busybox("echo last; exit 1") });
    expect(condition(await tenant.get("notify"))).toMatchObject({
      reason: "ChainBroken",
      message: expect.stringContaining("notify after extract"),
    });
    await tenant.create("extract", { schedule: "manual", ...busybox("echo first") });
    await tenant.when("notify", (job) => condition(job).status === "True");

    const trigger = (...flags: string[]) => ask(tenant, "trigger", "extract", "--wait", ...flags);
    expect(await trigger("--only")).toMatchObject({ code: 0 });
    expect(await trigger()).toMatchObject({ code: 1, stdout: expect.stringMatching(/first[^]*last/) });
    expect(await tenant.runs("notify")).toMatchObject([{ verdict: "Failed", trigger: "Manual" }]);
  });
});
