// The commands that a notification suggests, for what the cluster has of its run.
import { expect, test } from "vitest";
import { labelsOf } from "../../../core/cronjob/labels.js";
import { jobNamedIn, timeNamedIn } from "../../../core/stops-and-reruns.js";
import { formatTime, HOUR } from "../../../core/time.js";
import { commandsFor } from "../../../notify/commands.js";
import { Caches } from "../../../operator/caches.js";
import { prospectsOf } from "../../../operator/delivery/prospects.js";
import { diamond, failed as failure, ruledOut, succeeded, TUESDAY } from "../../support/chains.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";

const time = formatTime(NOON);
const failed = { scheduledTime: time, trigger: "Schedule", jobName: "work-1", verdict: "Failed", reason: "ExitCode" };
const ended = (name, exitCode) => ({ name, state: { terminated: { exitCode, startedAt: time, finishedAt: time } } });
const exited = { phase: "Failed", containerStatuses: [ended("job", 1)] };

/** The Job work-1 is `owner`'s, and has a pod for each status in `pods`. Without `pods` there is no Job. */
function suggest({ run = failed, notice, pods, spec = {}, status = { runs: [run] }, owner, log = { text: "" } }) {
  const caches = new Caches({ namespace: "cronward", instance: "test", watchNamespaces: [] });
  const job = { ...scheduledJob({ lockName: "shared", ...spec }, "work"), status };
  for (const each of [job, owner ?? job]) caches.scheduledJobs.written(each);
  const labels = labelsOf((owner ?? job).metadata.name, job.spec);
  const template = { spec: { containers: [{ name: "job" }] } };
  const conditions = run.verdict ? [{ type: "Failed", status: "True", lastTransitionTime: time }] : [];
  if (pods)
    caches.jobs.written({ metadata: stored("work-1", NOON, { labels }), spec: { template }, status: { conditions } });
  for (const [index, status] of pods?.entries() ?? []) {
    const metadata = stored(`work-1-pod0${index}`, NOON + index * HOUR, {
      labels,
      ownerReferences: [{ uid: "uid-work-1" }],
    });
    caches.pods.written({ metadata, spec: template.spec, status });
  }
  const notification = { id: "0123456789", to: [], run, notice };
  const prospects = prospectsOf(caches, { scheduledJob: caches.scheduledJobs.get("shop/work"), notification }, NOON);
  const { cronward, kubectl } = commandsFor({ job: job.metadata, notification, prospects, log });
  return [...cronward, ...kubectl].map(({ line }) => line.replace(" -n shop", ""));
}

const about = (pattern, situation) => suggest(situation).filter((line) => pattern.test(line));
const LOGS = "cronward logs work --run work-1";

test.for([
  ["a retry", { pods: [exited, exited] }, [LOGS, "kubectl logs work-1-pod01 -c job"]],
  [
    "a failed init container",
    { pods: [{ phase: "Failed", initContainerStatuses: [ended("dump", 4)] }] },
    [LOGS, "kubectl logs work-1-pod00 -c dump"],
  ],
  ["a pod that never started", { pods: [{ phase: "Pending" }] }, ["kubectl describe pod work-1-pod00"]],
  ["an evicted pod", { pods: [{ ...exited, reason: "Evicted" }] }, ["kubectl describe pod work-1-pod00"]],
  ["a log that could not be read", { pods: [exited], log: null }, ["kubectl describe pod work-1-pod00"]],
  ["a Job with no pod", { pods: [] }, ["kubectl describe job work-1"]],
  ["a deleted Job", {}, []],
  ["a Job that is about to be pruned", { pods: [exited], spec: { keep: { successes: 0, failures: 0 } } }, []],
])("where to look after %s", ([, situation, commands]) => {
  expect(about(/ logs | describe (pod|job) /, situation)).toEqual(commands);
});

test.for([
  ["a failure", {}, true],
  ["a missed run", { run: { ...failed, jobName: undefined, verdict: "Missed", reason: "DeadlinePassed" } }, true],
  ["a manual run", { run: { ...failed, trigger: "Manual", hasOwnPayload: false } }, true],
  ["a manual run with its own payload", { run: { ...failed, trigger: "Manual", hasOwnPayload: true } }, false],
  ["a Job that was made by hand", { run: { ...failed, trigger: "Manual" } }, false],
  ["one that is being rerun", { status: { runs: [failed], active: [{ ...failed, jobName: "work-r1" }] } }, false],
  ["one that has succeeded since", { status: { runs: [{ ...failed, verdict: "Succeeded" }, failed] } }, false],
  ["a success", { run: { ...failed, verdict: "Succeeded" } }, false],
])("whether a rerun is offered for %s", ([, situation, isOffered]) => {
  const times = about(/rerun/, situation).map((line) => timeNamedIn(line.split(/[ =]/).at(-1)).asUtc);
  expect(times).toEqual(isOffered ? [NOON, NOON] : []);
});

const open = { scheduledTime: time, trigger: "Schedule", jobName: "work-1" };
const running = { phase: "Running", containerStatuses: [{ name: "job", state: { running: { startedAt: time } } }] };

test("a slow run can be stopped, unless it has ended or is being stopped", () => {
  const stops = (active) => about(/stop/, { run: open, notice: "Slow", pods: [running], status: { active } });
  expect(stops([open])).toHaveLength(2);
  expect(stops([])).toEqual([]);
  expect(stops([{ ...open, stopping: { since: time } }])).toEqual([]);
});

test("the overrun of another job with the lock is read and stopped under that job's name", () => {
  const name = `${"long.name-".repeat(20)}end`;
  const owner = { ...scheduledJob({ lockName: "shared" }, name), status: { active: [open] } };
  const commands = suggest({ run: open, notice: "Overrun", pods: [running], status: {}, owner });
  expect(commands).toEqual(
    expect.arrayContaining([
      `cronward logs ${name} --run work-1`,
      `cronward stop ${name} --run work-1`,
      "cronward silence work --for 8h",
      `kubectl annotate --overwrite scheduledjob ${name} cronward.dev/stop=work-1/01234567`,
    ]),
  );
  expect(jobNamedIn(owner, "work-1/01234567")).toBe("work-1");
});

test.for([
  [[ruledOut()], true],
  [[], false],
])("a step's rerun is offered only if the operator would take it: %j below", ([below, mayRerun]) => {
  const caches = new Caches({ namespace: "cronward", instance: "test", watchNamespaces: [] });
  for (const job of diamond([succeeded()], [failure()], [succeeded()], below)) caches.scheduledJobs.written(job);
  const parcel = { scheduledJob: caches.scheduledJobs.get("shop/invoice"), notification: { run: failure(TUESDAY) } };
  expect(prospectsOf(caches, parcel, NOON).mayRerun).toBe(mayRerun);
});
