import { join } from "node:path";
import { describe, expect } from "vitest";
import { CHART, ROOT } from "../harness/paths.js";
import { succeed } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { askLeader, metric } from "../support/operator.js";
import { busybox, NOT_DUE } from "../support/tenant.js";
import { readFile } from "node:fs/promises";

describe.concurrent("metrics", () => {
  test("follow a job, and go when it does", async ({ tenant, expect }) => {
    const address = tenant.address("all");
    await tenant.create("work", {
      schedule: NOT_DUE,
      ...busybox("echo private; sleep 2"),
      email: [address],
      alerts: { includeLog: false },
    });
    await tenant.trigger("work");
    const [{ startTime, endTime }] = await tenant.runs("work");
    const ofJob = (name: string) => metric(`cronward_job_${name}{namespace="${tenant.namespace}",scheduledjob="work"`);

    expect(await ofJob("runs_total")).toBe(1);
    expect(await ofJob("last_success_timestamp_seconds")).toBe(Date.parse(endTime) / 1000);
    expect(await ofJob("last_duration_seconds")).toBe((Date.parse(endTime) - Date.parse(startTime)) / 1000);
    expect(new Date((await ofJob("next_run_timestamp_seconds")) * 1000).toISOString()).toContain("-02-29T00:00");
    expect((await awaitMails(address))[0].Text).not.toContain("private");

    await tenant.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": "true" } });
    await expect
      .poll(() => metric(`cronward_scheduling_disabled{level="namespace",namespace="${tenant.namespace}"`), {
        timeout: 30_000,
      })
      .toBe(1);
    await tenant.remove("scheduledJobs", "work");
    await expect
      .poll(() => askLeader("/metrics"), { timeout: 30_000 })
      .not.toContain(`namespace="${tenant.namespace}",scheduledjob`);
  });

  test("and the alert rules pass promtool", async () => {
    const ours = (await askLeader("/metrics")).split("\n").filter((line) => line.includes("cronward_"));
    await succeed(["promtool", "check", "metrics"], { input: `${ours.join("\n")}\n` });
    expect(await succeed(["promtool", "check", "rules", "--lint-fatal", join(CHART, "alert-rules.yaml")])).toContain(
      "SUCCESS",
    );
    expect(await succeed(["promtool", "test", "rules", join(ROOT, "test/cluster/alert-rules.test.yaml")])).toContain(
      "SUCCESS",
    );

    const rules = await readFile(join(CHART, "alert-rules.yaml"), "utf8");
    for (const name of rules.match(/cronward_\w+/g)) expect(ours.join()).toContain(`# TYPE ${name} `);
  });
});
