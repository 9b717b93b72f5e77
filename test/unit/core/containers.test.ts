import { expect, test } from "vitest";
import { followedContainersOf, tellingContainerOf, tellingPodOf } from "../../../core/cronjob/containers.js";

const [waiting, running] = [{ waiting: { reason: "PodInitializing" } }, { running: {} }];
const neverRan = { terminated: { exitCode: 137, reason: "ContainerStatusUnknown" } };
const ended = (exitCode: number, second = 0) => ({
  terminated: { exitCode, finishedAt: `2027-01-01T00:00:0${second}Z` },
});

/** A webhook added the container named "injected", so the Job does not declare it. */
function attempt(inits: object, containers: object, reason?: string) {
  const statuses = (states: object) => Object.entries(states).map(([name, state]) => ({ name, state }));
  const declared = (states: object) => statuses(states).filter(({ name }) => name !== "injected");
  return [
    { spec: { template: { spec: { initContainers: declared(inits), containers: declared(containers) } } } },
    { status: { reason, initContainerStatuses: statuses(inits), containerStatuses: statuses(containers) } },
  ];
}

test.for([
  ["nothing has started", attempt({ dump: waiting }, { job: waiting }), "job", []],
  ["an init container runs", attempt({ a: ended(0), b: running }, { job: waiting }), "b", ["a", "b"]],
  ["an init container failed", attempt({ a: ended(4), b: waiting }, { job: waiting }), "a", ["a"]],
  ["an injected one succeeded", attempt({ injected: ended(0) }, { job: running }), "job", ["job"]],
  ["an injected one failed", attempt({ injected: ended(1) }, { job: waiting }), "injected", ["injected"]],
  ["a sidecar failed", attempt({}, { proxy: ended(1), job: running }), "job", ["job"]],
  ["one of two failed", attempt({}, { progress: running, data: ended(4) }), "data", ["progress", "data"]],
  ["the other was stopped in that second", attempt({}, { a: ended(143), b: ended(4) }), "b", ["a", "b"]],
  [
    "an init container met its timeout with 0",
    attempt({ a: ended(0) }, { job: neverRan }, "DeadlineExceeded"),
    "a",
    ["a"],
  ],
  ["the second met its timeout with 0", attempt({}, { a: ended(0), b: ended(0, 9) }, "DeadlineExceeded"), "b", ["a"]],
])("whose log is shown when %s", ([, [job, pod], telling, followed]) => {
  expect([tellingContainerOf(job, pod), followedContainersOf(job, pod)]).toEqual([telling, followed]);
});

const deletedAt = (second: number) => ({ deletionTimestamp: `2027-01-01T00:00:0${second}Z` });
const failedPod = (state?: object, metadata = {}, status = {}) => ({
  metadata,
  status: { phase: "Failed", containerStatuses: state && [{ name: "app", state }], ...status },
});
const evicted = { conditions: [{ type: "DisruptionTarget", status: "True" }] };
const restarting = { containerStatuses: [{ name: "app", state: waiting, lastState: ended(137) }] };

const failedJob = {
  spec: { completions: 2, template: { spec: { containers: [{ name: "app" }] } } },
  status: { conditions: [{ type: "Failed", status: "True" }] },
};
const culprits = {
  "exited with 1": failedPod(ended(1)),
  "ran out of memory": failedPod(ended(137)),
  "was refused by its node": failedPod(),
  "was evicted in a drain": failedPod(ended(143, 2), deletedAt(1), evicted),
  "was restarted too often": failedPod(undefined, deletedAt(5), restarting),
  "ran out of memory, and went with its Job": failedPod(ended(137), deletedAt(9)),
};
const bystanders = {
  "was killed": failedPod(ended(137, 6), deletedAt(5)),
  "exited with 1 when told to stop": failedPod(ended(1, 5), deletedAt(5)),
  "had not started": failedPod(undefined, deletedAt(5)),
};

test.for(Object.keys(culprits).flatMap((culprit) => Object.keys(bystanders).map((bystander) => [culprit, bystander])))(
  "a pod that %s explains its Job, not one deleted for it that %s",
  ([culprit, bystander]) => {
    const pods = [culprits[culprit], bystanders[bystander]];
    expect(tellingPodOf(failedJob, pods)).toBe(culprits[culprit]);
    expect(tellingPodOf(failedJob, pods.toReversed())).toBe(culprits[culprit]);
  },
);

test.for([
  ["succeeded after a restart", { metadata: {}, status: { ...restarting, phase: "Succeeded" } }],
  ["was evicted and replaced", culprits["was evicted in a drain"]],
])("a later failure explains its Job, though its pod is deleted, and not a pod that %s", ([, earlier]) => {
  for (const later of [culprits["was restarted too often"], culprits["ran out of memory, and went with its Job"]])
    expect(tellingPodOf(failedJob, [earlier, later])).toBe(later);
});
