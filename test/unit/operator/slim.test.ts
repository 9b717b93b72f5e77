import { expect, test } from "vitest";
import { tellingContainerOf } from "../../../core/cronjob/containers.js";
import { podsOf } from "../../../core/cronjob/jobs.js";
import { verdictDueAt, verdictOf } from "../../../core/decision/runs/verdict.js";
import { ANNOTATIONS } from "../../../core/names.js";
import { slimJob, slimPod, slimScheduledJob } from "../../../operator/slim.js";
import { scheduledJob } from "../../support/objects.js";
// As Kubernetes 1.34 stored it, less its managed fields.
import failedRun from "./failed-run.json" with { type: "json" };

const endOf = (pod) => pod.status.containerStatuses[0].state.terminated;

const ENDINGS = {
  "an exit code": () => {},
  "a success": ({ job, pod }) => {
    job.status.conditions.at(-1).type = "Complete";
    pod.status.phase = "Succeeded";
    endOf(pod).exitCode = 0;
  },
  "several attempts": ({ job }) => (job.status.failed = 3),
  "a summary": ({ pod }) => (endOf(pod).message = '{"durationMs":1,"error":"No such table"}'),
  "too little memory": ({ pod }) => (endOf(pod).reason = "OOMKilled"),
  "a timeout": ({ pod }) => {
    pod.spec.activeDeadlineSeconds = 0;
    pod.status.reason = "DeadlineExceeded";
  },
  "an eviction": ({ pod }) => Object.assign(pod.status, { reason: "Evicted", message: "The disk is full." }),
  "a drain": ({ pod }) => pod.status.conditions.push({ type: "DisruptionTarget", status: "True", message: "Drained" }),
  "a deletion": ({ pod }) =>
    Object.assign(pod.metadata, { deletionTimestamp: endOf(pod).finishedAt, deletionGracePeriodSeconds: 30 }),
  "a pod that never started": ({ job }) => (job.metadata.annotations[ANNOTATIONS.neverStarted] = "No such image."),
  "a failed init container": ({ pod }) => {
    pod.spec.initContainers = [{ name: "fetch", image: "fetch" }];
    pod.status.initContainerStatuses = [{ ...pod.status.containerStatuses[0], name: "fetch" }];
    pod.status.containerStatuses[0].state = { waiting: { reason: "PodInitializing" } };
  },
};

function judge(job, pod) {
  const attempts = podsOf(job, [pod]);
  return [attempts.length, verdictDueAt(job, attempts), verdictOf(job, attempts), tellingContainerOf(job, pod)];
}

test.for(Object.entries(ENDINGS))("what is kept of %s gets the verdict of the whole", ([, change]) => {
  const run = structuredClone(failedRun);
  change(run);
  expect(judge(slimJob(run.job), slimPod(run.pod))).toEqual(judge(run.job, run.pod));
});

test("the Jobs of one job share what is alike", () => {
  const [first, second] = [slimJob(structuredClone(failedRun.job)), slimJob(structuredClone(failedRun.job))];
  expect(first.spec).toBe(second.spec);
  expect(first.metadata.labels).toBe(second.metadata.labels);
});

test("packed verdicts read, copy and serialise as they were", () => {
  const statuses = ["Größe ✓", "other"].map((message) => ({ state: "Active", runs: [{ verdict: "Failed", message }] }));
  const kept = statuses.map((status) => slimScheduledJob({ ...scheduledJob(), status }).status);
  expect(kept.map((status) => ({ ...status }))).toEqual(statuses);
  expect(JSON.parse(JSON.stringify(kept))).toEqual(statuses);
});

test("a spec keeps its identity until it is edited, or its job is made again", () => {
  const previous = slimScheduledJob(scheduledJob());
  const specAfter = (change: object) =>
    slimScheduledJob({ ...scheduledJob(), metadata: { ...previous.metadata, ...change } }, previous).spec;
  expect(specAfter({ resourceVersion: "2" })).toBe(previous.spec);
  expect(specAfter({ generation: 2 })).not.toBe(previous.spec);
  expect(specAfter({ uid: "another" })).not.toBe(previous.spec);
});
