import { describe, expect } from "vitest";
import { api, at, comingTick, paths, until } from "../support/api.js";
import { busybox, condition, NOT_DUE, shell } from "../support/tenant.js";
import { test } from "../support/fixture.js";

const good = { schedule: NOT_DUE, ...shell("true") };

const ADMISSION = "/apis/admissionregistration.k8s.io/v1";

async function freezeCronJobs({ namespace }) {
  const metadata = { name: namespace };
  const matchConstraints = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
    resourceRules: [{ apiGroups: ["batch"], apiVersions: ["v1"], operations: ["UPDATE"], resources: ["cronjobs"] }],
  };
  const validations = [{ expression: "false", message: "frozen" }];
  await api.create(`${ADMISSION}/validatingadmissionpolicies`, { metadata, spec: { matchConstraints, validations } });
  const binding = { policyName: namespace, validationActions: ["Deny"] };
  await api.create(`${ADMISSION}/validatingadmissionpolicybindings`, { metadata, spec: binding });
  await until("the policy", () => api.patch(paths.cronJobs(namespace, "report"), {}).then(() => false, Boolean));
}

describe.concurrent("bad input", () => {
  test("that the schema can express is refused by the API server", async ({ tenant }) => {
    const mistakes = [
      [{ schedule: undefined }, /spec\.schedule: Required/],
      [{ after: ["extract"] }, /schedule and after exclude each other/],
      [{ schedule: undefined, after: ["bad"] }, /spec\.after: .*cannot run after itself/],
      [{ pool: { name: "tenants", size: 0 } }, /spec\.pool\.size/],
      [{ except: [{ date: "2027-02-30" }] }, /spec\.except\[0\]\.date/],
      [{ except: [{ date: "2027-03-02", to: "2027-03-01" }] }, /spec\.except\[0\].*reversed/],
      [{ except: [{ date: "2027-03-02", calendar: "closed" }] }, /each entry of except/],
      [{ email: ["oncall@example.com\nBcc: x@example.com"] }, /spec\.email\[0\]/],
      [{ emailOnFailure: ["oncall"] }, /spec\.emailOnFailure\[0\]/],
      [{ command: undefined }, /nothing to run/],
      [{ command: undefined, podTemplate: { spec: { containers: [{ name: "job" }] } } }, /nothing to run/],
      [{ job: "http" }, /job and command/],
      [{ lock: false, lockName: "ledger" }, /lockName has no effect/],
      [{ startingDeadlineSeconds: 5 }, /startingDeadlineSeconds.*30/],
    ];
    for (const [mistake, message] of mistakes) {
      await expect(tenant.post("bad", { ...good, ...mistake })).rejects.toThrow(message);
    }
  });

  test("of any other kind gives Ready=False, names the field, and leaves the last good CronJob", async ({ tenant }) => {
    const mistakes = [
      [{ schedule: "61 * * * *" }, /spec\.schedule: minute 61 .*0 to 59/],
      [{ schedule: "0 0 31 2 *" }, /spec\.schedule: .*never fires/],
      [{ timeZone: "Mars/Olympus" }, /spec\.timeZone: .*IANA/],
      [{ payload: "x".repeat(70_000) }, /spec\.payload: .*64 KB/],
      [{ payload: JSON.parse("[".repeat(500) + "]".repeat(500)) }, /spec\.payload: .*nested/],
      [{ command: null, job: "http" }, /spec\.payload\.url/],
      [{ command: null, job: "unheard_of" }, /spec\.job: /],
      [{ podTemplate: { spec: { nodeSelecter: { a: "b" } } } }, /unknown field "podTemplate\.spec\.nodeSelecter"/],
      [{ podTemplate: { spec: { volumes: "none" } } }, /volumes/],
      [{ podTemplate: { spec: { dnsPolicy: "Sometimes" } } }, /podTemplate\.spec\.dnsPolicy: Unsupported value/],
      [{ resources: { limits: { memory: "lots" } } }, /quantities must match/],
    ];
    for (const [index, [mistake, message]] of mistakes.entries()) {
      const name = `bad-${index}`;
      await tenant.create(name, good);
      const { spec } = await tenant.cronJob(name);
      const job = await tenant.edit(name, mistake);
      expect(condition(job)).toMatchObject({ status: "False", message: expect.stringMatching(message) });
      expect((await tenant.cronJob(name)).spec).toEqual(spec);
    }
  });

  test("that a policy refuses costs the last good CronJob no tick, and its runs no verdict", async ({
    tenant,
    skip,
  }) => {
    if (!(await api.find(ADMISSION + "/validatingadmissionpolicies"))) skip("needs Kubernetes 1.30");
    const tick = comingTick(30);
    await tenant.create("report", { schedule: at(tick), ...busybox("sleep 10") });
    await freezeCronJobs(tenant);
    const job = await tenant.edit("report", { schedule: "everyMinute" });
    expect(condition(job)).toMatchObject({ reason: "CronJobRejected", message: expect.stringContaining("frozen") });

    await until("the run", async () => (await tenant.jobs("report")).length > 0);
    await tenant.annotate("report", { "cronward.dev/scheduling-disabled": "true" });
    expect(await tenant.runs("report")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(Date.parse((await tenant.cronJob("report")).status.lastScheduleTime)).toBe(tick);
  });

  test("leaves a CronJob that runs, obeys the toggle, and is mended by an edit", async ({ tenant }) => {
    await tenant.create("report", { schedule: at(comingTick(30)), ...busybox("true") });
    await tenant.edit("report", { schedule: "61 * * * *" });
    expect(await tenant.runs("report")).toMatchObject([{ verdict: "Succeeded" }]);

    await tenant.annotate("report", { "cronward.dev/scheduling-disabled": "true" });
    await tenant.suspended("report", true);
    await tenant.annotate("report", { "cronward.dev/scheduling-disabled": null });
    await tenant.suspended("report", false);
    expect(condition(await tenant.edit("report", { schedule: NOT_DUE })).status).toBe("True");
  });
});
