import { describe, expect } from "vitest";
import { api, at, comingTick, paths, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { busybox } from "../support/tenant.js";

const manual = (spec: object) => ({ schedule: "manual", ...busybox("true"), ...spec });
const neverStarted = (cause: RegExp) => ({
  verdict: "Failed",
  reason: "NeverStarted",
  message: expect.stringMatching(cause),
});

describe.concurrent("a run that never starts", () => {
  test("fails, and the next tick gets its Job", async ({ tenant }) => {
    const tick = comingTick();
    const unschedulable = { podTemplate: { spec: { nodeSelector: { disk: "none" } } }, pendingTimeoutSeconds: 15 };
    await tenant.create("stuck", manual({ ...unschedulable, schedule: at(tick, tick + 60_000) }));
    expect(await tenant.runs("stuck", 2)).toMatchObject(Array(2).fill(neverStarted(/Unschedulable.*selector/)));
  });

  test.for([
    ["an image that cannot be pulled", { image: "localhost/missing:1" }, /ErrImagePull|ImagePullBackOff/],
    [
      "a second container",
      { podTemplate: { spec: { containers: [{ name: "app" }, { name: "helper", image: "localhost/missing:1" }] } } },
      /ImagePull/,
    ],
    ["a missing Secret", { envFrom: [{ secretRef: { name: "absent" } }] }, /secret "absent" not found/],
    ["a missing service account", { serviceAccountName: "absent" }, /serviceaccount "absent" not found/],
  ])("explains %s", async ([, spec, cause], { tenant }) => {
    await tenant.create("stuck", manual({ ...spec, pendingTimeoutSeconds: 90 }));
    await tenant.trigger("stuck");
    expect(await tenant.runs("stuck")).toMatchObject([neverStarted(cause)]);
  });

  test("explains a full quota", async ({ tenant }) => {
    await tenant.setQuota({ pods: "0" });
    await tenant.create("stuck", manual({ pendingTimeoutSeconds: 30 }));
    await tenant.trigger("stuck");
    expect(await tenant.runs("stuck")).toMatchObject([neverStarted(/exceeded quota/)]);
  });
});

describe.concurrent("a run", () => {
  const removals = {
    Deleted: (tenant, name) => tenant.remove("pods", name),
    Evicted: ({ namespace }, name) =>
      api.create(paths.pods(namespace, name, "eviction"), {
        apiVersion: "policy/v1",
        kind: "Eviction",
        metadata: { name },
      }),
  };

  test.for(Object.entries(removals))(
    "whose pod is %s says so, and does not start again",
    async ([reason, remove], { tenant }) => {
      await tenant.create("work", manual(busybox("sleep 600")));
      await tenant.trigger("work");
      await until("the start", async () => (await tenant.spans("work")).length > 0);
      await remove(tenant, (await tenant.pods("work"))[0].metadata.name);
      const [run] = await tenant.runs("work");
      expect(run).toMatchObject({ verdict: "Failed", reason });
      expect((await tenant.events(run.jobName)).filter(({ reason }) => reason === "SuccessfulCreate")).toHaveLength(1);
    },
  );

  test("whose sidecar outlives it follows the job, and frees the lock", async ({ tenant }) => {
    const sidecar = { name: "proxy", image: process.env.BUSYBOX_IMAGE, command: ["sleep", "600"] };
    const podTemplate = { spec: { terminationGracePeriodSeconds: 1, containers: [sidecar, { name: "job" }] } };
    await tenant.create("meshed", manual({ podTemplate, retries: 1, lockName: "ledger" }));
    await tenant.create("next", manual({ lockName: "ledger" }));
    await tenant.trigger("meshed");
    await until("the start", async () => (await tenant.pods("meshed")).length > 0);
    await tenant.trigger("next");
    expect(await tenant.runs("meshed")).toMatchObject([{ verdict: "Succeeded", exitCode: 0 }]);
    expect(await tenant.runs("next")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(await tenant.pods("meshed")).toHaveLength(1);
  });
});
