// What a tenant with `edit` in a namespace might try.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { KUBERNETES_VERSION } from "../harness/tools.js";
import { api, kubectl, operatorWrites, paths, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import { busybox, closeTenant, NOT_DUE, openTenant } from "../support/tenant.js";

const ownedBy = (kind: string, { metadata: { name, uid } }) => [{ apiVersion: "batch/v1", kind, name, uid }];
const podSpec = (script: string) => ({
  restartPolicy: "Never",
  containers: [{ name: "job", image: process.env.BUSYBOX_IMAGE, command: ["sh", "-c", script] }],
});
const writesTo = (name: string, { namespace }) =>
  operatorWrites(0).filter((write) => write.namespace === namespace && write.name?.startsWith(name));

describe.concurrent("forgery", () => {
  test("of labels and an owner on someone's Job gets it neither mailed nor changed", async ({ tenant }) => {
    const address = tenant.address("thief");
    await tenant.create("thief", { schedule: NOT_DUE, ...busybox("true"), email: [address] });
    const cronJob = await tenant.cronJob("thief");
    const { labels } = cronJob.metadata;
    await api.create(paths.jobs(tenant.namespace), {
      metadata: { name: "payroll", labels, ownerReferences: ownedBy("CronJob", cronJob) },
      spec: { template: { metadata: { labels }, spec: podSpec("echo salaries") } },
    });
    await until("the Job to end", async () => (await tenant.jobs("thief"))[0].status.succeeded);
    await sleep(5000);
    expect((await tenant.get("thief")).status.runs).toBeUndefined();
    expect(await mailsTo(address)).toEqual([]);
    expect(writesTo("payroll", tenant)).toEqual([]);
  });

  test("of labels and an owner on someone's pod does not put its log in a mail", async ({ tenant }) => {
    const address = tenant.address("thief");
    await tenant.create("thief", { schedule: NOT_DUE, ...busybox("echo my own; sleep 20"), email: [address] });
    await tenant.trigger("thief");
    const own = await until("the run's pod", async () => (await tenant.pods("thief"))[0]);
    const [job] = await tenant.jobs("thief");
    await sleep(1000);
    // Without the Job controller's own label, which would have it delete one of the two.
    const labels = Object.fromEntries(
      Object.entries(own.metadata.labels).filter(([key]) => !key.endsWith("controller-uid")),
    );
    const metadata = { name: "payroll", labels, ownerReferences: ownedBy("Job", job) };
    await api.create(paths.pods(tenant.namespace), { metadata, spec: podSpec("echo salaries") });

    const [{ Text }] = await awaitMails(address);
    expect(Text).toContain("my own");
    expect(Text).not.toContain("salaries");
    expect(writesTo("payroll", tenant)).toEqual([]);
  });

  test("of a lock holds up no other namespace, and gets no foreign Lease changed", async ({
    tenant,
    onTestFinished,
  }) => {
    const other = await openTenant();
    onTestFinished(() => closeTenant(other));
    const spec = { schedule: NOT_DUE, lockName: "ledger" };
    await other.create("work", { ...spec, ...busybox("sleep 600") });
    await tenant.create("work", { ...spec, ...busybox("true") });
    await other.trigger("work");
    const lease = await until("the Lease", async () => (await api.list(paths.leases(other.namespace)))[0]);
    const foreign = await api.create(paths.leases(tenant.namespace), {
      metadata: { name: "someones-leader", labels: lease.metadata.labels },
      spec: lease.spec,
    });

    await tenant.trigger("work");
    expect(await tenant.runs("work")).toMatchObject([{ verdict: "Succeeded" }]);
    await sleep(3000);
    expect(await api.list(paths.leases(tenant.namespace))).toMatchObject([{ metadata: foreign.metadata }]);
    expect(await api.list(paths.leases(other.namespace))).toEqual([lease]);
  });
});

test.skipIf(KUBERNETES_VERSION.startsWith("1.29."))(
  "adopting takes the right to update CronJobs",
  async ({ tenant }) => {
    const inNamespace = (...args: string[]) => kubectl("-n", tenant.namespace, ...args);
    await inNamespace("create", "role", "jobs", "--verb=*", "--resource=scheduledjobs.cronward.dev");
    await inNamespace("create", "rolebinding", "jobs", "--role=jobs", "--user=author");
    await inNamespace("create", "rolebinding", "edit", "--clusterrole=edit", "--user=editor");
    await tenant.create("work", { schedule: NOT_DUE, ...busybox("true") });

    const annotate = (user: string, annotation: string) =>
      inNamespace(`--as=${user}`, "annotate", "sj", "work", annotation);
    await expect(annotate("author", "cronward.dev/adopt=true")).rejects.toThrow(/needs the right to update CronJobs/);
    await annotate("editor", "cronward.dev/adopt=true");
    expect(await annotate("author", "note=hello")).toContain("annotated");
  },
);
