// What the caches keep of plain CronJobs' Jobs and pods, and what the decision makes of it.
import { expect, test } from "vitest";
import { decide } from "../../../core/decision/decide.js";
import { parseSpec } from "../../../core/resource/parse.js";
import { formatTime, MINUTE, SECOND } from "../../../core/time.js";
import { Caches } from "../../../operator/caches.js";
import { NOON, observationOf, RUNNER, stored } from "../../support/objects.js";

const TICK = NOON + 60 * MINUTE;
const JOB = `backup-${TICK / MINUTE}`;
const installation = { runner: RUNNER, channels: {}, mayObserve: true };
const at = (seconds: number) => formatTime(TICK + seconds * SECOND);
const ownedBy = (kind: string, name: string) => [{ apiVersion: "batch/v1", kind, name, uid: `uid-${name}` }];
const ended = (exitCode: number, more = {}) => ({
  terminated: { exitCode, startedAt: at(2), finishedAt: at(9), ...more },
});
const failed = (reason: string) => ({
  startTime: at(0),
  failed: 1,
  conditions: [{ type: "Failed", status: "True", reason, lastTransitionTime: at(20) }],
});

function world() {
  const caches = new Caches({ namespace: "cronward", instance: "cronward", watchNamespaces: [], installation });
  let version = 1;
  const put = (store, object) =>
    store.watched("MODIFIED", { ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } });
  const spec = parseSpec({ observe: true, emailOnFailure: ["oncall@example.com"] });
  let job = { metadata: stored("backup"), spec };
  put(caches.scheduledJobs, job);
  put(caches.cronJobs, { metadata: stored("backup"), spec: { schedule: "0 13 * * *", jobTemplate: {} } });
  const containers = [{ name: "job" }, { name: "upload" }];
  const everything = { has: () => true };
  return {
    caches,
    putJob: (status = {}, more = {}, name = JOB, ownerReferences = ownedBy("CronJob", "backup")) => {
      const annotations = { "batch.kubernetes.io/cronjob-scheduled-timestamp": at(0) };
      const metadata = stored(name, TICK, { ownerReferences, annotations });
      put(caches.jobs, { metadata, spec: { template: { spec: { containers } }, ...more }, status });
    },
    putPod: (name: string, phase: string, statuses: object, { restartPolicy = "Never", ...more } = {}) =>
      put(caches.pods, {
        metadata: stored(name, TICK, { ownerReferences: ownedBy("Job", JOB), ...more }),
        spec: { containers, restartPolicy },
        status: { phase, containerStatuses: Object.entries(statuses).map(([name, rest]) => ({ name, ...rest })) },
      }),
    /** Decides until nothing is to be written, and returns the status. */
    statusAt(seconds: number) {
      const lookedUp = { jobs: everything, podsOf: everything, vanishedPods: new Set(), warnings: new Map() };
      for (;;) {
        const observation = observationOf(job, {
          ...caches.childrenOf(job),
          installation,
          lookedUp,
          postponedSince: 0,
        });
        const { write } = decide(observation, TICK + seconds * SECOND);
        if (!write) return job.status;
        expect(write.kind).toBe("writeStatus");
        job = { ...job, status: JSON.parse(JSON.stringify(write.status)) };
      }
    },
  };
}

test("only the Jobs and pods of an observed CronJob are kept, even if the pod comes first or the Job is orphaned", () => {
  const { caches, putJob, putPod } = world();
  putPod(`${JOB}-aaaaa`, "Pending", {});
  putPod("other-aaaaa", "Pending", {}, { ownerReferences: ownedBy("Job", `other-${TICK / MINUTE}`) });
  putJob({}, {}, "by-hand");
  putJob({}, {}, "by-hand", []);
  putJob({}, {}, "migration", []);
  putJob({}, {}, "backup-20270601", []);
  putPod("backup-20270601-aaaaa", "Running", {}, { ownerReferences: ownedBy("Job", "backup-20270601") });
  putJob({}, {}, `backup-old-${TICK / MINUTE}`, ownedBy("CronJob", "backup-old"));
  const names = (store) => store.all().map(({ metadata }) => metadata.name);
  expect([names(caches.jobs), names(caches.pods)]).toEqual([["by-hand"], [`${JOB}-aaaaa`]]);
});

test("a container named job is no more than the others", () => {
  const { putJob, putPod, statusAt } = world();
  putJob(failed("BackoffLimitExceeded"));
  putPod(`${JOB}-aaaaa`, "Failed", { job: { state: ended(0) }, upload: { state: ended(3) } });
  expect(statusAt(30).runs).toMatchObject([
    { verdict: "Failed", reason: "ExitCode", exitCode: 3, message: 'Container "upload" exited with code 3.' },
  ]);
});

test("under OnFailure the cause is the container's own failure, not the deletion at the backoffLimit", () => {
  const { putJob, putPod, statusAt } = world();
  const pod = (phase: string, job: object, more = {}) =>
    putPod(`${JOB}-aaaaa`, phase, { job, upload: { state: ended(0) } }, { restartPolicy: "OnFailure", ...more });
  putJob({ startTime: at(0) });
  pod("Running", { state: { running: {} }, lastState: ended(137, { reason: "OOMKilled" }) });
  const lost = ended(137, { reason: "ContainerStatusUnknown" });
  pod("Failed", { state: ended(143), lastState: lost }, { deletionTimestamp: at(50) });
  putJob(failed("BackoffLimitExceeded"));
  expect(statusAt(60).runs).toMatchObject([{ verdict: "Failed", reason: "OOMKilled", startTime: at(0) }]);
});

test("of an indexed Job's pods, the one that failed by itself gives the cause", () => {
  const { putJob, putPod, statusAt } = world();
  putJob(failed("BackoffLimitExceeded"), { completions: 3, completionMode: "Indexed" });
  const endedWith = (code: number) => ({ job: { state: ended(code) }, upload: { state: ended(0) } });
  putPod(`${JOB}-0-aaaaa`, "Failed", endedWith(4));
  putPod(`${JOB}-1-aaaaa`, "Failed", endedWith(137), { deletionTimestamp: at(9) });
  putPod(`${JOB}-2-aaaaa`, "Succeeded", endedWith(0));
  expect(statusAt(30).runs).toMatchObject([{ verdict: "Failed", exitCode: 4, endTime: at(20) }]);
});

test("a sidecar that outlives the work is shown, warned of once after ten minutes, and left alone", () => {
  const { putJob, putPod, statusAt } = world();
  putJob({ startTime: at(0) });
  const done = { state: ended(0) };
  putPod(`${JOB}-aaaaa`, "Running", { job: done, upload: done, proxy: { state: { running: {} } } });
  expect(statusAt(20).active[0].waiting).toBeUndefined();
  expect(statusAt(608)).toMatchObject({ active: [{ waiting: { message: expect.stringContaining('"proxy"') } }] });
  expect(statusAt(608).outbox).toEqual([]);
  expect(statusAt(609).outbox).toMatchObject([{ notice: "Stuck", run: { jobName: JOB } }]);
  expect(statusAt(7200).outbox).toHaveLength(1);
});

test.each([
  [{ schedule: "@daily" }, "schedule and observe exclude each other"],
  [{ after: ["extract"] }, "after and observe exclude each other"],
  [{ retries: 1 }, "retries does not go with observe"],
  [{ lock: false }, "lock does not go with observe"],
  [{ payload: null }, "payload does not go with observe"],
  [{ observe: false }, "there is nothing to run"],
])("observe with %j is refused", (fields, message) => {
  expect(() => parseSpec({ observe: true, ...fields })).toThrow(message);
});

test("observe goes with defaults that are written out, and with the fields about notifications", () => {
  const fields = {
    lock: true,
    timeZone: "UTC",
    whenLocked: "Skip",
    alerts: { afterFailures: 2 },
    keep: { verdicts: 5 },
  };
  expect(parseSpec({ observe: true, ...fields })).toMatchObject(fields);
});
