import { afterEach, expect } from "vitest";
import { api, paths, succeed, until } from "../support/api.js";
import { mailsTo } from "../support/mailpit.js";
import { leader, logOf, metric, upgradeChart } from "../support/operator.js";
import { busybox, openTenant } from "../support/tenant.js";
import { test } from "./support/workload.js";

afterEach(() => upgradeChart());

test("a job is deleted in the middle of a run and created again, and a namespace is deleted under its jobs", async ({
  workload,
}) => {
  await workload.start();
  const doomed = await openTenant();
  for (const name of ["holder", "waiter"]) {
    await doomed.create(name, { schedule: "* * * * *", ...busybox("sleep 600"), lockName: "ledger", catchUp: "All" });
    await doomed.trigger(name);
  }

  await workload.recreate("refunds");
  await workload.trigger("refunds", "invoices");
  await api.call("DELETE", paths.namespaces(undefined, doomed.namespace));
  await until("the namespace to go", async () => !(await api.find(paths.namespaces(undefined, doomed.namespace))));
  const gone = Date.now();

  await workload.audit();
  expect(await metric(`cronward_job_ready{namespace="${doomed.namespace}"`)).toBeUndefined();
  const since = (await logOf(await leader())).filter(({ time }) => Date.parse(time) > gone + 1000);
  expect(JSON.stringify(since)).not.toContain(doomed.namespace);
});

test("the chart is upgraded, uninstalled, and installed again with Helm 3", async ({ workload, tenant }) => {
  await workload.start();
  const { uid } = (await tenant.cronJob("plain")).metadata;
  await workload.trigger("invoices", "refunds");
  await upgradeChart({ logLevel: "debug" });
  for (const name of ["invoices", "refunds"]) {
    await workload.idle(name);
    const ids = (await mailsTo(tenant.address(name))).map(({ MessageID }) => MessageID);
    expect(ids, "An upgrade repeats no mail").toEqual([...new Set(ids)]);
  }

  await workload.trigger("invoices", "refunds");
  await succeed(["helm", "uninstall", "cronward", "--namespace=cronward", "--wait"]);
  const before = (await tenant.jobs("plain")).length;
  await until("a tick without cronward", async () => (await tenant.jobs("plain")).length > before);

  const values = ["--values", process.env.CHART_VALUES];
  await succeed(["helm3", "install", "cronward", "charts/cronward", "--namespace=cronward", ...values, "--wait"]);
  // Helm takes the operator's permissions away while it stops, so a mail under way may go unrecorded.
  await workload.audit({ crashes: 1 });
  expect((await tenant.cronJob("plain")).metadata.uid).toBe(uid);
});
