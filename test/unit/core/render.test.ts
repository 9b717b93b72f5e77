import fc from "fast-check";
import { expect, test } from "vitest";
import { RUNNER_RESOURCES } from "../../../core/cronjob/pod.js";
import { renderCronJob } from "../../../core/cronjob/render.js";
import { cronJobName } from "../../../core/names.js";
import { RUNNER, scheduledJob } from "../../support/objects.js";

const podOf = (spec, setting = { runner: RUNNER }) =>
  renderCronJob(scheduledJob(spec), setting).spec.jobTemplate.spec.template.spec;

test.for([
  [
    { command: ["date"], args: ["-u"] },
    { image: RUNNER.image, command: ["run-job", "--", "date"], args: ["-u"] },
  ],
  [
    { command: undefined, job: "sync", image: "shop:1" },
    { image: "shop:1", command: ["run-job", "sync"] },
  ],
  [
    { command: ["date"], image: "shop:1" },
    { image: "shop:1", command: ["date"], securityContext: undefined },
  ],
  [
    { command: undefined, image: "shop:1" },
    { image: "shop:1", command: undefined },
  ],
])("%j runs as %j", ([spec, container]) => {
  expect(podOf(spec).containers).toMatchObject([container]);
});

test("the spec's fields are laid over the container named job", () => {
  const proxy = { name: "proxy", image: "proxy:1" };
  const env = [
    { name: "A", value: "template" },
    { name: "B", value: "template" },
  ];
  const pod = podOf({
    env: [{ name: "A", value: "spec" }],
    timeoutSeconds: 9,
    podTemplate: { spec: { restartPolicy: "OnFailure", containers: [proxy, { name: "job", image: "shop:1", env }] } },
  });
  expect(pod).toMatchObject({
    restartPolicy: "Never",
    activeDeadlineSeconds: 9,
    containers: [proxy, { image: "shop:1" }],
  });
  expect(pod.containers[1].env.slice(-2)).toEqual([{ name: "A", value: "spec" }, env[1]]);
});

test("a runner pod that asks for root gets it", () => {
  const pod = podOf({ podTemplate: { spec: { securityContext: { runAsUser: 0 } } } });
  expect(pod.containers[0].securityContext).toBeUndefined();
});

test("any resource name gives a valid CronJob name of its own", () => {
  const valid = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
  const names = fc.stringMatching(/^[a-z]{30}([.-][a-z0-9]{1,3}){0,50}$/, { size: "large" });
  const property = fc.property(names, (name) => {
    expect(cronJobName(name)).toMatch(valid);
    expect(cronJobName(name).length).toBeLessThanOrEqual(52);
    expect(cronJobName(name)).not.toBe(cronJobName(`${name}x`));
  });
  fc.assert(property, { seed: 1 });
});

const listing = (...names: string[]) => ({
  podTemplate: { spec: { imagePullSecrets: names.map((name) => ({ name })) } },
});

test.for([
  [{}, [], undefined],
  [{}, ["chart"], ["chart", "account"]],
  [listing(), ["chart"], ["chart", "account"]],
  [listing("own", "account"), ["chart"], ["own", "account", "chart"]],
  [{ image: "shop:1" }, ["chart"], undefined],
  [{ image: "shop:1", ...listing("own") }, ["chart"], ["own", "account"]],
])("%j, with the chart's pull secrets %j, lists %j", ([spec, pullSecrets, names]) => {
  const pod = podOf(spec, { runner: { ...RUNNER, pullSecrets }, accountPullSecrets: ["account"] });
  expect(pod.imagePullSecrets?.map(({ name }) => name)).toEqual(names);
});

const LIMITED = { limits: { memory: "32Mi" } };

test.for([
  [{}, RUNNER_RESOURCES],
  [{ resources: LIMITED }, LIMITED],
  [{ resources: {} }, {}],
  [{ podTemplate: { spec: { containers: [{ name: "job", resources: LIMITED }] } } }, LIMITED],
  [{ podTemplate: { spec: { resources: LIMITED } } }, undefined],
  [{ image: "shop:1" }, undefined],
])("%j has the resources %j", ([spec, resources]) => {
  expect(podOf(spec, { runner: { ...RUNNER, resources: RUNNER_RESOURCES } }).containers[0].resources).toEqual(
    resources,
  );
});

test.for([
  [{}, "Forbid", undefined],
  [{ schedule: undefined, after: ["a"] }, "Forbid", true],
  [{ pool: { name: "a", size: 1 } }, "Allow", true],
  [{ whenLocked: "Replace" }, "Allow", true],
  [{ whenLocked: "Skip" }, "Forbid", undefined],
])("%j has the policy %s, and its Jobs are suspended: %s", ([spec, ...expected]) => {
  const { concurrencyPolicy, jobTemplate } = renderCronJob(scheduledJob(spec), { runner: RUNNER }).spec;
  expect([concurrencyPolicy, jobTemplate.spec.suspend || undefined]).toEqual(expected);
});
