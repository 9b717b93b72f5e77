import { expect, test } from "vitest";
import { detailOf } from "../../../../dashboard/job/detail.js";
import { step } from "../../../support/chains.js";
import { incidentAt } from "../../../support/incident.js";
import { NOON, scheduledJob } from "../../../support/objects.js";
import { observedJob } from "../../../support/observed-job.js";

test("the page is told of default recipients, and offers the commands that fit", () => {
  const { failed, hung, stopped } = incidentAt(NOON);
  const commandsOf = (job) =>
    detailOf(job, [job], []).commands.map(({ command }) => command.replace(/^cronward | \w+ -n shop/g, ""));
  expect(detailOf(failed, [failed], []).notified).toMatchObject({
    failures: ["team@example.com"],
    source: "namespace",
  });
  expect([failed, hung, stopped].map(commandsOf)).toEqual([
    ["rerun --wait", "trigger --wait", "toggle disable", "silence --clear"],
    ["stop", "trigger --wait", "toggle disable"],
    ["trigger --wait", "toggle enable"],
  ]);
});

test("a job is shown with its pool, its exceptions and its bounds", () => {
  const spec = { pool: { name: "tenants", size: 1 }, except: [{ calendar: "holidays" }], notAfter: "2028-03-31" };
  const holder = step("a", [], { active: [{ jobName: "a-1", admitted: true }] }, spec);
  const waiter = step("b", [], { active: [{ jobName: "b-1", waiting: { reason: "Pool" } }] }, spec);
  expect(detailOf(waiter, [holder, waiter], [])).toMatchObject({
    pool: { size: 1, holders: ["a-1"], line: ["b-1"] },
    terms: ["Except: The Calendar holidays", "When excepted: The run is skipped.", "Not after: 2028-03-31"],
  });
});

test("an observed job has its CronJob's schedule, zone and concurrency, and shares no lock", () => {
  const job = observedJob("work", { schedule: "30 2 * * *", timeZone: "Asia/Tokyo" });
  const namesake = scheduledJob({ lockName: "work" });
  expect(detailOf(job, [job, namesake], [])).toMatchObject({
    isObserved: true,
    inWords: "At 02:30",
    timeZone: "Asia/Tokyo",
    cronJob: { concurrencyPolicy: "Forbid" },
    lock: undefined,
  });
  expect(detailOf(namesake, [job, namesake], []).lock.sharedWith).toEqual([]);
});

test("an observed job's page offers kubectl's commands, and none that cronward would refuse", () => {
  const commandsOf = (status) => {
    const job = observedJob("work", {}, status);
    return detailOf(job, [job], ["--context", "prod"]).commands.map(({ command }) => command);
  };
  expect(commandsOf({ active: [{ jobName: "work-1" }], consecutiveFailures: 1, lastFailure: {} })).toEqual([
    "kubectl delete job work-1 -n shop --context prod",
    "kubectl create job work-$(date +%s) --from=cronjob/work -n shop --context prod",
    `kubectl patch cronjob work -n shop --context prod --type merge -p '{"spec":{"suspend":true}}'`,
    "cronward silence work -n shop --context prod --for 2h",
  ]);
  expect(commandsOf({ state: "Suspended" }).at(-1)).toContain('"suspend":false');
  expect(commandsOf({ observed: undefined })).toEqual([]);
});
