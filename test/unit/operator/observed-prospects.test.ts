// What the mail of an observed job suggests, and says of its log, for what the cluster has of the run.
import { expect, test } from "vitest";
import { formatTime, HOUR } from "../../../core/time.js";
import { composeMessage } from "../../../notify/message.js";
import { renderSlack } from "../../../notify/slack.js";
import { tellingAttemptOf } from "../../../operator/attempt.js";
import { prospectsOf } from "../../../operator/delivery/prospects.js";
import { NOON, stored } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";

const time = formatTime(NOON);
const open = { scheduledTime: time, trigger: "Schedule", jobName: "work-1" };
const failed = { ...open, verdict: "Failed", reason: "ExitCode" };
const exited = (exitCode) => ({
  phase: exitCode ? "Failed" : "Succeeded",
  containerStatuses: [{ name: "app", state: { terminated: { exitCode, startedAt: time, finishedAt: time } } }],
});

/** The Job work-1 has a pod for each status in `pods`. Without `pods` there is no Job. */
function tell({ run = failed, id = "1", notice, pods, cronJob, status, keep, completions }) {
  const scheduledJob = observedJob("work", cronJob, { runs: [run], ledger: { recorded: ["uid-work-1"] }, ...status });
  scheduledJob.spec.keep = keep;
  const spec = { containers: [{ name: "app" }] };
  const conditions = run.verdict ? [{ type: "Failed", status: "True", lastTransitionTime: time }] : [];
  const children = {
    jobs: pods
      ? [{ metadata: stored("work-1"), spec: { completions, template: { spec } }, status: { conditions } }]
      : [],
    pods: (pods ?? []).map((status, index) => ({
      metadata: stored(`work-1-pod0${index}`, NOON + index, { ownerReferences: [{ uid: "uid-work-1" }] }),
      spec,
      status,
    })),
  };
  const [caches, parcel] = [{ childrenOf: () => children }, { scheduledJob, notification: { id, run, notice } }];
  const attempt = tellingAttemptOf(caches, parcel.scheduledJob, parcel.notification.run.jobName);
  const message = composeMessage({
    job: scheduledJob.metadata,
    isObserved: true,
    notification: parcel.notification,
    prospects: prospectsOf(caches, parcel, NOON),
    log: attempt && { text: attempt.pod.metadata.name },
  });
  const linesOf = (commands) => commands.map(({ line }) => line.replace(" -n shop", ""));
  return { message, cronward: linesOf(message.commands.cronward), kubectl: linesOf(message.commands.kubectl) };
}

const CREATE = expect.stringMatching(/^kubectl create job work-r[0-9a-f]{8} --from=cronjob\/work$/);

test("a failure is said to be observed, and is run again by kubectl, also from a chat", () => {
  const { message, cronward, kubectl } = tell({ pods: [exited(1)], keep: { successes: 0, failures: 0 } });
  expect(cronward).toEqual([
    "cronward describe work",
    "cronward logs work --run work-1",
    CREATE,
    "cronward silence work --for 8h",
  ]);
  expect(kubectl).toEqual([
    "kubectl describe scheduledjob work",
    "kubectl logs work-1-pod00 -c app",
    CREATE,
    expect.stringContaining("silenced-until"),
  ]);
  expect(renderSlack(message)).toMatch(/Observed: cronward only reports.*--from=cronjob\/work/);
});

test("of several completions, the pod that failed gives the log", () => {
  const { message, kubectl } = tell({ pods: [exited(0), exited(1), exited(0)], completions: 3 });
  expect(message.log.lines).toBe("work-1-pod01");
  expect(kubectl).toContain("kubectl logs work-1-pod01 -c app");
});

test("all who hear of a failure make the same Job, and another failure makes another", () => {
  const creation = (situation) => tell(situation).kubectl.find((line) => line.includes("create"));
  expect(creation({ id: "mail" })).toBe(creation({ id: "chat" }));
  expect(creation({})).not.toBe(creation({ run: { ...failed, jobName: "work-2" } }));
});

const later = { scheduledTime: formatTime(NOON + HOUR), jobName: "work-2" };

test.for([
  ["a later success", { status: { runs: [{ ...later, verdict: "Succeeded" }, failed] } }, false],
  ["a later run under Forbid", { status: { active: [later] } }, false],
  ["a later run under Allow", { status: { active: [later] }, cronJob: { concurrencyPolicy: "Allow" } }, true],
  ["the CronJob's deletion", { status: { observed: undefined } }, false],
])("whether a new Job is offered after %s", ([, situation, isOffered]) => {
  expect(tell(situation).kubectl.some((line) => line.includes("create"))).toBe(isOffered);
});

test("a stuck run is stopped by deleting its Job, and a tick with no Job is explained by the CronJob", () => {
  const stuck = tell({ run: open, notice: "Stuck", pods: [{ phase: "Pending" }], status: { active: [open] } });
  expect(stuck.cronward).toEqual([
    "cronward describe work",
    "kubectl delete job work-1",
    "cronward silence work --for 8h",
  ]);
  expect(stuck.kubectl).toContain("kubectl describe pod work-1-pod00");

  const run = { ...open, jobName: undefined };
  expect(tell({ run, notice: "Stuck" }).cronward).toContain("kubectl describe cronjob work");
  expect(tell({ run, notice: "CronJobGone" }).kubectl.join()).not.toContain("cronjob");
});

test.for([
  ["ExitCode", undefined, /run's Job\. .*history limits and ttlSecondsAfterFinished/],
  ["ExitCode", [], /run's pod\. .*restartPolicy: OnFailure/],
  ["Timeout", [], /run's pod\. .*activeDeadlineSeconds/],
  ["Replaced", undefined, /^The log is gone with the run's Job\.$/],
  ["NeverStarted", [], /^No log is available\.$/],
])("why a run that ended with %s has no log, with the pods %j", ([reason, pods, why]) => {
  expect(tell({ run: { ...failed, reason }, pods }).message.log.absence).toMatch(why);
});
