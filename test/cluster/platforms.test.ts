// What managed and hardened clusters ask of a job.
import { describe, expect } from "vitest";
import { api, kubectl, paths } from "../support/api.js";
import { test } from "../support/fixture.js";
import { startTinyproxy } from "../support/proxies.js";
import { startReceiver } from "../support/receiver.js";
import { ask } from "../support/reports.js";
import { busybox, condition } from "../support/tenant.js";

const MANUAL = { schedule: "manual" };

describe.concurrent("a job", () => {
  test("on the runner image passes a quota on requests", async ({ tenant }) => {
    await tenant.setQuota({ "requests.cpu": "1", "requests.memory": "1Gi" });
    await tenant.create("work", { ...MANUAL, command: ["true"] });
    await tenant.trigger("work");
    expect(await tenant.runs("work")).toMatchObject([{ verdict: "Succeeded" }]);
    expect((await tenant.pods("work"))[0].spec.containers[0].resources).toEqual({
      requests: { cpu: "10m", memory: "64Mi" },
    });
  });

  test("of the kind http goes through the proxy that its env names", async ({ tenant, onTestFinished }) => {
    const host = process.env.TEST_HOST;
    const [proxy, receiver] = await Promise.all([startTinyproxy(host), startReceiver({ host })]);
    onTestFinished(() => void [proxy.close(), receiver.close()]);
    const env = [{ name: "http_proxy", value: proxy.url }];
    await tenant.create("work", { ...MANUAL, job: "http", payload: { url: receiver.url }, env });
    await tenant.trigger("work");
    expect(await tenant.runs("work")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(receiver.posts).toMatchObject([{ headers: { via: expect.stringContaining("tinyproxy") } }]);
  });

  test("keeps its service account's pull secrets beside its own, as they change", async ({ tenant, expect }) => {
    const podTemplate = { spec: { imagePullSecrets: [{ name: "own" }] } };
    await tenant.create("work", { ...MANUAL, ...busybox("true"), podTemplate });
    for (const name of ["first", "second"]) {
      await api.patch(paths.serviceAccounts(tenant.namespace, "default"), { imagePullSecrets: [{ name }] });
      const listed = async () => (await tenant.cronJob("work")).spec.jobTemplate.spec.template.spec.imagePullSecrets;
      await expect.poll(listed, { timeout: 120_000, interval: 1000 }).toEqual([{ name: "own" }, { name }]);
    }
  });

  test.for([{ imagePullSecrets: "own" }, { imagePullSecrets: ["own"] }, { serviceAccountName: { toString: 1 } }])(
    "with %j in its template is told so",
    async (spec, { tenant }) => {
      const job = await tenant.create("work", { ...MANUAL, ...busybox("true"), podTemplate: { spec } });
      expect(condition(job)).toMatchObject({ status: "False", message: expect.stringContaining(Object.keys(spec)[0]) });
    },
  );

  test("is paused under a field manager that Flux leaves alone", async ({ tenant }) => {
    await tenant.create("work", { ...MANUAL, ...busybox("true") });
    await ask(tenant, "toggle", "disable", "work");
    const { managedFields } = (await tenant.get("work")).metadata;
    const owners = managedFields.filter(({ fieldsV1 }) => JSON.stringify(fieldsV1).includes("scheduling-disabled"));
    expect(owners).toMatchObject([{ manager: "cronward-cli" }]);
  });

  test("resumes when its pause leaves a manifest that is applied on the server's side", async ({ tenant }) => {
    const apply = (annotations: object) =>
      api.apply(paths.scheduledJobs(tenant.namespace, "work"), {
        apiVersion: "cronward.dev/v1",
        kind: "ScheduledJob",
        metadata: { name: "work", annotations },
        spec: { ...MANUAL, command: ["true"] },
      });
    await apply({ "cronward.dev/scheduling-disabled": "true" });
    await tenant.when("work", (job) => job.status?.state === "Disabled");
    expect((await apply({})).metadata.annotations).toBeUndefined();
    await tenant.when("work", (job) => job.status.state === "Active");
  });

  test("is adopted where changing an owner takes the right to delete", async ({ tenant }) => {
    const inTenant = (command: string) => kubectl("-n", tenant.namespace, ...command.split(" "));
    await inTenant("create cronjob work --image=none --schedule=@yearly");
    await inTenant("create role edit --verb=get,patch --resource=cronjobs");
    await inTenant("create rolebinding edit --role=edit --user=editor");
    const owner = { apiVersion: "v1", kind: "ConfigMap", name: "any", uid: "any" };
    const patch = `--as=editor patch cronjob work --patch=${JSON.stringify({ metadata: { ownerReferences: [owner] } })}`;
    await expect(inTenant(patch)).rejects.toThrow("cannot set an ownerRef on a resource you can't delete");

    const annotations = { "cronward.dev/adopt": "true" };
    const job = await tenant.create("work", { ...MANUAL, ...busybox("true") }, { annotations });
    expect(condition(job).status).toBe("True");
    expect((await tenant.cronJob("work")).metadata.ownerReferences).toMatchObject([{ uid: job.metadata.uid }]);
  });
});
