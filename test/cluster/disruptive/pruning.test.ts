import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { api, kubectl, operatorWrites, paths, until } from "../../support/api.js";
import { test } from "../../support/fixture.js";
import { diagnosis } from "../../support/reports.js";
import { busybox, condition, NOT_DUE } from "../../support/tenant.js";

const CRD = "crd/scheduledjobs.cronward.dev";
const FIELD = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/nextRunTime";

// As Helm, so that no later upgrade finds the schema in other hands.
const patchCrd = (change: object) =>
  kubectl("patch", CRD, "--field-manager=helm", "--type=json", "-p", JSON.stringify([{ path: FIELD, ...change }]));

test("a CRD that prunes a status field costs few writes, shows in Ready, and verdicts go on", async ({
  tenant,
  onTestFinished,
}) => {
  await tenant.create("probe", { schedule: "manual", ...busybox("true") });
  const isKept = async () => {
    const path = paths.scheduledJobs(tenant.namespace, "probe", "status");
    const { status } = await api.patch(path, { status: { nextRunTime: "2030-01-01T00:00:00Z" } }, { dryRun: "All" });
    return "nextRunTime" in status;
  };
  const { schema } = JSON.parse(await kubectl("get", CRD, "-ojson")).spec.versions[0];
  onTestFinished(async () => {
    await patchCrd({ op: "add", value: schema.openAPIV3Schema.properties.status.properties.nextRunTime });
  });
  await patchCrd({ op: "remove" });
  await until("the CRD to prune", async () => !(await isKept()));

  const since = Date.now();
  const writes = () => operatorWrites(since).filter(({ namespace }) => namespace === tenant.namespace).length;
  await tenant.post("report", { schedule: NOT_DUE, ...busybox("true") });
  await sleep(5000);
  expect(writes()).toBeLessThan(20);
  const job = await tenant.when("report", (job) => condition(job)?.status === "False", 60);
  expect(condition(job)).toMatchObject({ reason: "WriteAltered", message: expect.stringContaining("nextRunTime") });
  expect(await diagnosis(tenant)).toContain("nextRunTime");

  await tenant.trigger("report");
  expect(await tenant.runs("report")).toMatchObject([{ verdict: "Succeeded" }]);
  expect(writes()).toBeLessThan(60);
});
