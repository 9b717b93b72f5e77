import { describe, expect, test } from "vitest";
import { Activity } from "../../../core/audit/activity.js";
import { audit } from "../../../core/audit/audit.js";
import { readCronJob } from "../../../core/audit/objects.js";
import { jobOf, NO_IMAGE, NOW, plainCronJob, podOf, warningOn } from "../../support/cronjobs.js";
import { cronOracleRows, hasCronOracle } from "../../support/cron-oracle.js";

function findingsIn(...objects) {
  const ofKind = (wanted: string) => objects.filter(({ kind }) => kind === wanted);
  const cronJobs = ofKind("CronJob").map(readCronJob);
  const activity = new Activity(cronJobs);
  for (const job of ofKind("Job")) activity.addJob(job);
  for (const pod of ofKind("Pod")) activity.addPod(pod);
  for (const event of ofKind("Event")) activity.addEvent(event);
  return audit(cronJobs, activity, Date.parse(NOW));
}

const findingsOf = (spec: object) => findingsIn(plainCronJob(spec));
const brief = (findings) => findings.map(({ level, rule }) => `${level} ${rule}`);
const saying = (level: string, rule: string, message: string, fix = "") => [
  { level, rule, message: expect.stringContaining(message), fix: expect.stringContaining(fix) },
];

test.for([
  {},
  { schedule: "@daily", timeZone: "Europe/Berlin" },
  { schedule: "*/5 * * * *", timeZone: "America/New_York" },
  { schedule: "* 9-17 * * MON-FRI" },
  { schedule: "30 2 * * 1-5", timeZone: "Europe/Berlin" },
  { schedule: "0 0 28-31 * *" },
  { schedule: "0 0 31 1,3 *" },
  { schedule: "@every 5m", startingDeadlineSeconds: 300 },
  { schedule: "0 0 31 2 *", suspend: true },
  { concurrencyPolicy: "Forbid", pod: { activeDeadlineSeconds: 600 }, job: { activeDeadlineSeconds: 3600 } },
  { timeZone: null, job: { ttlSecondsAfterFinished: 86_400, backoffLimit: 0 } },
  { status: { lastScheduleTime: "2027-01-15T03:17:00Z", lastSuccessfulTime: "2027-01-15T03:20:00Z" } },
])("nothing is wrong with %j", (spec) => expect(findingsOf(spec)).toEqual([]));

describe("when the clocks change", () => {
  test.for([
    [
      "30 2 * * *",
      "Europe/Berlin",
      "02:30 on 2027-03-28 is lost, and the run at 02:30 on 2027-10-31 is started twice",
      "30 3",
    ],
    ["0 1 * * 0", "America/New_York", "the run at 01:00 on 2027-11-07 is started twice", "0 3"],
    ["@daily", "America/Santiago", "the run at 00:00 on 2027-09-05 is lost", "0 1"],
    ["0 9 * * *", "Australia/Lord_Howe", "the run at 09:00 on 2027-04-04 is lost", "timeZone: UTC"],
  ])("%s in %s has its dates", ([schedule, timeZone, message, fix]) => {
    expect(findingsOf({ schedule, timeZone })).toMatchObject(saying("serious", "clock-change", message, fix));
  });

  test("the schedule of the fix is safe", () => {
    const [{ fix }] = findingsOf({ schedule: "15 1 * * *", timeZone: "America/New_York" });
    expect(findingsOf({ schedule: /"(.*)"/.exec(fix)[1], timeZone: "America/New_York" })).toEqual([]);
  });

  test("it is only a warning if other runs follow soon, or if the CronJob is suspended", () => {
    expect(findingsOf({ schedule: "*/10 0-2 * * *", timeZone: "Europe/Berlin" })).toMatchObject(
      saying("warning", "clock-change", "6 runs from 02:00 to 02:50 on 2027-03-28 are lost"),
    );
    expect(brief(findingsOf({ schedule: "30 2 * * *", timeZone: "Europe/Berlin", suspend: true }))).toEqual([
      "warning clock-change",
    ]);
  });

  test("a schedule of any length is judged", () => {
    const schedule = `${"30,".repeat(500)}30 2 * * *`;
    expect(brief(findingsOf({ schedule, timeZone: "Europe/Berlin" }))).toEqual(["serious clock-change"]);
  });
});

test.for([
  [{ schedule: "0 0 31 2 *" }, "serious", "never-fires", "never comes", "suspend: true"],
  [{ schedule: "@every 1h", startingDeadlineSeconds: 600 }, "serious", "never-fires", "never up", "3600"],
  [{ startingDeadlineSeconds: 0 }, "serious", "never-fires", "too late", "300"],
  [{ startingDeadlineSeconds: 9 }, "serious", "short-deadline", "dropped", "300"],
  [{ schedule: "0 0 * * 7" }, "serious", "refused", "Sunday is only 0", '"0 0 * * 0"'],
  [{ schedule: "0 0 L * *" }, "serious", "refused", "no L", "check the date"],
  [{ schedule: "0 24 * * *" }, "serious", "refused", "hour 24 does not exist", "0 to 23"],
  [{ schedule: "0 0 3 * * *" }, "serious", "refused", "6 fields", "Write five"],
  [{ schedule: "@reboot" }, "serious", "refused", "is not a schedule", "or @daily."],
  [{ schedule: "manual" }, "serious", "refused", "is not a schedule", "or @daily."],
  [{ schedule: "@every 1d" }, "serious", "refused", "not a duration", "90m"],
  [{ schedule: "CRON_TZ=Asia/Tokyo 0 9 * * *" }, "serious", "refused", "zone", "timeZone: Asia/Tokyo"],
  [{ timeZone: "europe/berlin" }, "serious", "refused", "exactly", "Europe/Berlin"],
  [{ timeZone: "PST" }, "serious", "refused", "not a known time zone", "America/Los_Angeles"],
  [{ name: "a".repeat(53) }, "serious", "refused", "at most 52", "Rename"],
  [{ pod: { restartPolicy: undefined } }, "serious", "refused", "missing", "restartPolicy: Never"],
  [{ timezone: "Asia/Tokyo" }, "warning", "unknown-field", "spec.timezone", "spec.timeZone"],
  [{ backoffLimit: 0 }, "warning", "unknown-field", "spec.backoffLimit", "spec.jobTemplate.spec.backoffLimit"],
  [{ schedule: "*/60 * * * *" }, "note", "surprising-schedule", "just minute 0", '"0 * * * *"'],
  [{ schedule: "*/45 * * * *" }, "warning", "surprising-schedule", "does not divide", "@every 45m"],
  [{ schedule: "0 0 */2 * *" }, "note", "surprising-schedule", "each month", "1,3,5"],
  [{ schedule: "* 3 * * *" }, "warning", "surprising-schedule", "60 times", '"0 3 * * *"'],
  [{ schedule: "0 0 1-7 * MON" }, "warning", "surprising-schedule", "either", '"0 0 1-7 * *"'],
  [
    { schedule: "0 0 31 * *" },
    "warning",
    "surprising-schedule",
    "February, April, June, September, November.",
    "28-31",
  ],
  [{ schedule: "0 0 29 * *" }, "warning", "surprising-schedule", "February, except in a leap year", "28"],
  [{ schedule: "@every 30s" }, "warning", "surprising-schedule", "one a minute", "* * * * *"],
  [{ concurrencyPolicy: "Forbid" }, "warning", "forbid-without-timeout", "for good", "activeDeadlineSeconds"],
  [{ failedJobsHistoryLimit: 0 }, "warning", "logs-discarded", "at once", "1 or more"],
  [{ job: { ttlSecondsAfterFinished: 60 } }, "warning", "logs-discarded", "ttlSecondsAfterFinished: 60", "86400"],
  [{ successfulJobsHistoryLimit: 0 }, "note", "logs-discarded", "good run", "1 or more"],
  [{ pod: { restartPolicy: "OnFailure" } }, "note", "logs-discarded", "gives up", "Never"],
  [{ job: { activeDeadlineSeconds: 60 } }, "note", "logs-discarded", "pod is deleted", "template.spec.active"],
  [{ suspend: true, status: {} }, "note", "suspended", "never fired", "suspend: false"],
])("%j is a %s finding of %s", ([spec, level, rule, message, fix]) => {
  expect(findingsOf(spec)).toMatchObject(saying(level, rule, message, fix));
});

test("a zone in the schedule of a stored CronJob still works, and is judged", () => {
  const status = { lastSuccessfulTime: NOW };
  expect(brief(findingsOf({ schedule: "TZ=Europe/Berlin 30 2 * * *", status }))).toEqual([
    "serious clock-change",
    "warning outdated",
  ]);
});

test.skipIf(!hasCronOracle)("a schedule is refused just if Kubernetes' cron library refuses it", () => {
  const rows = cronOracleRows();
  const findings = findingsIn(...rows.map(({ schedule }) => plainCronJob({ schedule, suspend: true })));
  expect(findings.filter(({ rule }) => rule === "refused").map(({ cronJob }) => cronJob.spec.schedule)).toEqual(
    rows.filter(({ error }) => error).map(({ schedule }) => schedule),
  );
});

describe("a Job", () => {
  const status = { lastScheduleTime: "2027-01-15T03:17:00Z", lastSuccessfulTime: "2027-01-14T03:20:00Z", active: [{}] };
  const cronJob = plainCronJob({ status });
  const job = jobOf(cronJob, "backup-1", "2027-01-15T03:17:00Z");

  test("whose pod does not start is stuck, with Kubernetes' cause", () => {
    expect(findingsIn(cronJob, job, podOf(job, NO_IMAGE))).toMatchObject(
      saying("serious", "stuck", "stuck for 9h 3m. ImagePullBackOff: Back-off", "delete job backup-1 -n shop"),
    );
  });

  test("has the cause of its pod's newest warning, if the pod shows none", () => {
    const pod = podOf(job, { waiting: { reason: "ContainerCreating" } });
    const events = [warningOn(pod, "FailedMount", "no secret"), warningOn(pod, "Old", "gone", "2027-01-15T04:00:00Z")];
    expect(findingsIn(cronJob, job, pod, ...events)).toMatchObject(
      saying("serious", "stuck", "FailedMount: no secret."),
    );
  });

  test("that gets no pod is stuck, and later ones are counted", () => {
    const [first, second] = ["03:17", "09:00"].map((time, n) => jobOf(cronJob, `j${n}`, `2027-01-15T${time}:00Z`, {}));
    expect(findingsIn(cronJob, second, first, warningOn(first, "FailedCreate", "exceeded quota"))).toMatchObject(
      saying("serious", "stuck", "FailedCreate: exceeded quota. 1 later Job is stuck too."),
    );
  });

  test("that an injected sidecar keeps alive is stuck", () => {
    const pod = podOf(job, { terminated: { exitCode: 0, finishedAt: "2027-01-15T04:20:00Z" } });
    pod.status.containerStatuses.push({ name: "proxy", state: { running: {} } });
    expect(findingsIn(cronJob, job, pod)).toMatchObject(
      saying("serious", "stuck", 'stuck for 8h. Its own containers have succeeded, but "proxy" still runs'),
    );
  });

  const initialised = podOf(job, { waiting: { reason: "PodInitializing" } });
  const state = { terminated: { exitCode: 0, finishedAt: "2027-01-15T12:19:55Z" } };
  Object.assign(initialised.status, { initContainerStatuses: [{ name: "dump", state }] });
  const young = jobOf(cronJob, "young", "2027-01-15T12:11:00Z");
  const retried = { ...job, status: { failed: 1, active: 1 } };
  const foreign = jobOf(
    { ...cronJob, metadata: { ...cronJob.metadata, uid: "earlier" } },
    "old",
    "2027-01-01T00:00:00Z",
    {},
  );
  test.for([
    ["runs", job, podOf(job, { running: {} })],
    ["is under ten minutes old", young, podOf(young, NO_IMAGE)],
    ["has just finished a long init container", job, initialised],
    ["waits for a retry", { ...job, status: { failed: 1 } }],
    ["has just begun a retry", retried, podOf(retried, { waiting: {} }, "2027-01-15T12:19:00Z")],
    ["has pods that were not seen", job],
    ["is another CronJob's", foreign],
  ])("that %s is not stuck", ([, ...objects]) => expect(findingsIn(cronJob, ...objects)).toEqual([]));

  test("that runs on under Forbid is a warning, and serious after a day", () => {
    const holding = (since: string) =>
      findingsOf({
        schedule: "0 * * * *",
        concurrencyPolicy: "Forbid",
        pod: { activeDeadlineSeconds: 999_999 },
        status: { lastScheduleTime: since, lastSuccessfulTime: since, active: [{ name: "backup-1" }] },
      });
    expect(holding("2027-01-15T11:00:00Z")).toEqual([]);
    expect(holding("2027-01-15T09:00:00Z")).toMatchObject(saying("warning", "overrun", "held back 3 runs", "backup-1"));
    expect(brief(holding("2027-01-14T09:00:00Z"))).toEqual(["serious overrun"]);
  });
});

describe("the last success", () => {
  const lastScheduleTime = "2027-01-15T03:17:00Z";

  test("is judged by the schedule", () => {
    const status = { lastScheduleTime, lastSuccessfulTime: "2027-01-01T03:20:00Z" };
    expect(findingsOf({ status })).toMatchObject(saying("serious", "no-recent-success", "14 runs were due"));
    expect(findingsOf({ status, schedule: "17 3 1 * *" })).toEqual([]);
  });

  test("one run ago is a warning, which names the Job that failed", () => {
    const cronJob = plainCronJob({ status: { lastScheduleTime, lastSuccessfulTime: "2027-01-14T03:20:00Z" } });
    const conditions = [{ type: "Failed", status: "True", reason: "BackoffLimitExceeded", lastTransitionTime: NOW }];
    expect(findingsIn(cronJob, jobOf(cronJob, "backup-1", lastScheduleTime, { conditions }))).toMatchObject(
      saying("warning", "no-recent-success", "backup-1 failed with BackoffLimitExceeded", "logs job/backup-1"),
    );
  });

  test("that never was is serious, with the reason why no Job is made", () => {
    const cronJob = plainCronJob({ status: {} });
    expect(findingsIn(cronJob, warningOn(cronJob, "FailedCreate", "exceeded quota"))).toMatchObject(
      saying("serious", "no-recent-success", "Kubernetes has started none. FailedCreate: exceeded quota."),
    );
  });

  test("may have gone unrecorded with a TTL of 0", () => {
    expect(brief(findingsOf({ status: { lastScheduleTime }, job: { ttlSecondsAfterFinished: 0 } }))).toEqual([
      "warning no-recent-success",
      "warning logs-discarded",
    ]);
  });

  test("is not judged in a manifest, whose status is empty", () => {
    expect(findingsIn({ ...plainCronJob(), status: {} })).toEqual([]);
  });
});

describe("a pile-up", () => {
  const many = (count: number, spec: object) =>
    Array.from({ length: count }, (_, index) => plainCronJob({ name: `job-${index}`, ...spec }));

  test("counts CronJobs of any schedule and zone that meet in one minute", () => {
    const findings = findingsIn(
      ...many(5, { schedule: "@hourly" }),
      ...many(5, { schedule: "0 9 * * *", timeZone: "Asia/Tokyo" }),
    );
    expect(findings).toHaveLength(10);
    expect(findings.slice(0, 1)).toMatchObject(saying("note", "pile-up", "10 CronJobs start together at 00:00 UTC"));
    expect(brief(findingsIn(...many(50, {})))).toEqual(Array(50).fill("warning pile-up"));
  });

  test("leaves out those that are suspended, and those that run every minute anyway", () => {
    expect(findingsIn(...many(9, {}), ...many(9, { suspend: true }), ...many(20, { schedule: "* * * * *" }))).toEqual(
      [],
    );
  });
});
