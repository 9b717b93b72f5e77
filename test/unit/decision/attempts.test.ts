// What the state of a pod's containers means for its run.
import { expect, test } from "vitest";
import { superviseRuns } from "../../../core/decision/runs/supervise.js";
import { verdictOf } from "../../../core/decision/runs/verdict.js";
import { formatTime, SECOND } from "../../../core/time.js";
import { NOON, observationOf, scheduledJob, stored } from "../../support/objects.js";

const at = (second: number) => formatTime(NOON + second * SECOND);
const [running, initializing] = [{ running: {} }, { waiting: { reason: "PodInitializing" } }];
const pulling = { waiting: { reason: "ImagePullBackOff", message: "no such image" } };
const exited = (exitCode: number, second: number, message?: string) => ({
  terminated: { exitCode, startedAt: at(0), finishedAt: at(second), message },
});
const statusesOf = (states: object) => Object.entries(states).map(([name, state]) => ({ name, state }));

/** An init container named `proxy` is a sidecar. */
function attempt(containers: object, inits = {}) {
  const declared = Object.keys(containers).map((name) => ({ name }));
  const job = {
    metadata: stored("report-1"),
    spec: { template: { spec: { containers: declared } } },
    status: { startTime: at(0) },
  };
  const initContainers = Object.keys(inits).map((name) => ({
    name,
    restartPolicy: name === "proxy" ? "Always" : undefined,
  }));
  const pod = {
    metadata: stored("report-1-abcde", NOON, { ownerReferences: [job.metadata] }),
    spec: { containers: declared, initContainers },
    status: { containerStatuses: statusesOf(containers), initContainerStatuses: statusesOf(inits) },
  };
  return { job, pod };
}

function superviseAt(second: number, { job, pod }) {
  const lookedUp = { podsOf: new Set([job.metadata.uid]), warnings: new Map() };
  const input = { ...observationOf(undefined, { jobs: [job], pods: [pod], lookedUp }), spec: scheduledJob().spec };
  const { runs, writes } = superviseRuns({ ...input, now: NOON + second * SECOND }, [
    { state: "started", jobUid: job.metadata.uid },
  ]);
  return [runs[0].waiting?.reason, writes[0]?.kind].filter(Boolean).join(" ");
}

test.for([
  ["an init container that works for 11 minutes", attempt({ job: initializing }, { dump: running }), 660, ""],
  ["a main container that waits just after that", attempt({ job: pulling }, { dump: exited(0, 660) }), 700, "Pending"],
  ["one that goes on waiting", attempt({ job: pulling }, { dump: exited(0, 660) }), 1260, "Pending patchJob"],
  ["a sidecar, and nothing else", attempt({ job: pulling }, { proxy: running }), 600, "Pending patchJob"],
  ["an ordinary start", attempt({ job: initializing }), 5, ""],
  ["a slow start", attempt({ job: initializing }), 15, "Starting"],
  ["a container that has just failed", attempt({ data: exited(4, 20), progress: running }), 25, ""],
  ["one that failed a while ago", attempt({ data: exited(4, 20), progress: running }), 30, "patchPod"],
  ["one that failed beside one that never starts", attempt({ data: exited(4, 20), progress: pulling }), 30, "patchPod"],
  ["one of two that has succeeded", attempt({ data: exited(0, 20), progress: running }), 900, ""],
])("%s", ([, objects, second, expected]) => {
  expect(superviseAt(second, objects)).toBe(expected);
});

function verdictAfter({ job, pod }, { metadata = {}, ...rest } = {}) {
  const conditions = [{ type: "Failed", status: "True", lastTransitionTime: at(60) }];
  return verdictOf({ ...job, status: { conditions } }, [
    { ...pod, ...rest, metadata: { ...pod.metadata, ...metadata } },
  ]);
}

test("the container that failed first gives the exit code, not one that was stopped for it", () => {
  const metadata = { annotations: { "cronward.dev/sidecars-stopped": "true" } };
  const verdict = verdictAfter(attempt({ progress: exited(137, 31), data: exited(4, 20) }), { metadata });
  expect(verdict).toMatchObject({ reason: "ExitCode", exitCode: 4, message: expect.stringContaining('"data"') });
});

const summary = (stopped: boolean) => JSON.stringify({ durationMs: 1, stopped });

test.for([
  ["a second before", { job: exited(0, 19) }, undefined, undefined],
  ["in that second, as the watch had shown", { job: exited(0, 20) }, ["job"], undefined],
  ["in that second, and run-job was not told to stop", { job: exited(0, 20, summary(false)) }, [], undefined],
  ["in that second, and run-job was told to stop", { job: exited(0, 20, summary(true)) }, [], "Deleted"],
  ["in that second, with nothing to tell the order", { job: exited(0, 20) }, [], "Deleted"],
  ["before, but its fellow did not", { data: exited(0, 5), upload: exited(0, 21) }, ["data"], "Deleted"],
])("a pod is deleted, and its container exited with 0 %s", ([, containers, endedBeforeDeletion, reason]) => {
  const metadata = { deletionTimestamp: at(50), deletionGracePeriodSeconds: 30 };
  const verdict = verdictAfter(attempt(containers), { metadata, endedBeforeDeletion });
  expect([verdict.verdict, verdict.reason]).toEqual([reason ? "Failed" : "Succeeded", reason]);
});

test.for([
  [35, "Succeeded"],
  [41, "Failed"],
])("a job that exits with 0 at second %i, in a pod that times out at 40, has %s", ([second, verdict]) => {
  const objects = attempt({ job: exited(0, second) });
  const status = { ...objects.pod.status, phase: "Failed", reason: "DeadlineExceeded", startTime: at(10) };
  expect(verdictAfter(objects, { spec: { activeDeadlineSeconds: 30 }, status }).verdict).toBe(verdict);
});
