import { expect, test } from "vitest";
import { renderCronJob } from "../../../core/cronjob/render.js";
import { isAboutToEnd } from "../../../core/decision/runs/attempts.js";
import { jobsBeyondKeep } from "../../../core/decision/runs/prune.js";
import { verdictOf } from "../../../core/decision/runs/verdict.js";
import { formatTime, SECOND } from "../../../core/time.js";
import { slimJob } from "../../../operator/slim.js";
import { NOON, RUNNER, scheduledJob, stored } from "../../support/objects.js";

const at = (second: number) => formatTime(NOON + second * SECOND);
const cronJobOf = (spec) => renderCronJob(scheduledJob(spec), { runner: RUNNER }).spec;
const jobSpecOf = (spec) => cronJobOf(spec).jobTemplate.spec;

function endedJob(spec, end = {}) {
  const conditions = [{ type: "Failed", status: "True", lastTransitionTime: at(60), ...end }];
  return slimJob({ metadata: stored("report-1"), spec, status: { failed: 1, conditions } });
}

const exited = (name: string, exitCode: number, { summary, ...rest } = {}) => {
  const message = summary && JSON.stringify({ durationMs: 1, ...summary });
  return { name, state: { terminated: { exitCode, startedAt: at(0), finishedAt: at(40), message, ...rest } } };
};
const podWith = (main, status = {}) => ({
  metadata: stored("report-1-abcde"),
  spec: { activeDeadlineSeconds: 30 },
  status: { phase: "Failed", startTime: at(0), containerStatuses: [main], ...status },
});
const SKIPPING = jobSpecOf({ skipExitCodes: [137, 75, 2, 128, 75], retries: 3 });
const DISRUPTED = { conditions: [{ type: "DisruptionTarget", status: "True" }] };

test("the codes reach Kubernetes in order and once each, for the main container alone", () => {
  expect(SKIPPING.podFailurePolicy.rules).toEqual([
    { action: "Count", onPodConditions: DISRUPTED.conditions },
    { action: "FailJob", onExitCodes: { containerName: "job", operator: "In", values: [2, 75, 128, 137] } },
  ]);
  const podTemplate = { spec: { containers: [{ name: "dump" }, { name: "upload", image: "a" }] } };
  expect(jobSpecOf({ skipExitCodes: [3], podTemplate }).podFailurePolicy.rules[1].onExitCodes.containerName).toBe(
    "dump",
  );
});

test.for([{}, { skipExitCodes: [] }])("with %j there is no policy", (spec) => {
  expect(Object.keys(jobSpecOf(spec))).not.toContain("podFailurePolicy");
});

test.for([
  ["a listed code", podWith(exited("job", 75)), "Declined"],
  [
    "a listed result code",
    podWith(exited("job", 75, { summary: { error: "The job's result code is 75" } })),
    "Declined",
  ],
  ["another code", podWith(exited("job", 76)), "ExitCode"],
  ["a bundle that did not load", podWith(exited("job", 2, { summary: { error: "no job named a" } })), "ExitCode"],
  ["a kill that run-job saw", podWith(exited("job", 137, { summary: { signal: "SIGKILL" } })), "ExitCode"],
  ["an answer to SIGTERM", podWith(exited("job", 75, { summary: { stopped: true } })), "ExitCode"],
  ["a lost container", podWith(exited("job", 137, { reason: "ContainerStatusUnknown" })), "ExitCode"],
  ["an OOM kill", podWith(exited("job", 137, { reason: "OOMKilled" })), "OOMKilled"],
  ["an OOM kill of a child", podWith(exited("job", 75, { summary: { outOfMemory: true } })), "OOMKilled"],
  ["a failed start", podWith(exited("job", 128, { reason: "StartError" })), "NeverStarted"],
  ["a timeout or a stop", podWith(exited("job", 75), { reason: "DeadlineExceeded" }), "Timeout"],
  ["an eviction", podWith(exited("job", 75), DISRUPTED), "Evicted"],
  ["an init container's code", podWith({ name: "job" }, { initContainerStatuses: [exited("init", 75)] }), "ExitCode"],
])("%s", ([, pod, reason]) => {
  expect(verdictOf(endedJob(SKIPPING), [pod])).toMatchObject({
    verdict: reason === "Declined" ? "Skipped" : "Failed",
    reason,
  });
});

test("a Job is judged by its own policy, and only if that is ours", () => {
  const foreign = { ...SKIPPING, podFailurePolicy: { rules: SKIPPING.podFailurePolicy.rules.slice(1) } };
  const verdicts = [SKIPPING, jobSpecOf({}), foreign].map((spec) =>
    verdictOf(endedJob(spec), [podWith(exited("job", 75))]),
  );
  expect(verdicts.map(({ verdict, exitCode }) => `${verdict} ${exitCode}`)).toEqual([
    "Skipped 75",
    "Failed 75",
    "Failed 75",
  ]);
});

test.for([
  ["nothing to bill", "The job declined to run: nothing to bill"],
  ["", "The job declined to run."],
])("skip(%j) is told from a success", ([declined, message]) => {
  const pod = podWith(exited("job", 0, { summary: { declined } }), { phase: "Succeeded" });
  expect(verdictOf(endedJob(jobSpecOf({}), { type: "Complete" }), [pod])).toMatchObject({
    verdict: "Skipped",
    reason: "Declined",
    jobName: "report-1",
    message,
  });
});

test("no attempt follows one that declined, unless it was evicted", () => {
  const pods = [podWith(exited("job", 75)), podWith(exited("job", 1)), podWith(exited("job", 75), DISRUPTED)];
  expect(pods.map((pod) => isAboutToEnd({ metadata: {}, spec: SKIPPING }, [pod]))).toEqual([true, false, false]);
});

test("declined Jobs do not push out a failure's log", () => {
  const failed = endedJob(SKIPPING, { reason: "BackoffLimitExceeded", lastTransitionTime: at(1) });
  const declined = [2, 3].map((second) =>
    endedJob(SKIPPING, { reason: "PodFailurePolicy", lastTransitionTime: at(second) }),
  );
  const { spec } = scheduledJob({ keep: { successes: 1, failures: 1 } });
  expect(jobsBeyondKeep(spec, [failed, ...declined])).toEqual([declined[0]]);
});
