// What an observed job makes of each thing that Kubernetes does with a plain CronJob.
import { expect, test } from "vitest";
import type { Json } from "./journal.js";
import { play, Scenario } from "./scenario.js";
import type { Step } from "./steps.js";
import { READERS } from "./world/user.js";

const ONCE = "1 12 * * *";
const at = (time: string): Step => ["to", `2027-06-01T${time}Z`];

/** The CronJob "a" and its observer are both made at 12:00:40. */
function observe(fields: Json, ...steps: Step[]): Promise<Scenario> {
  return play(["mayObserve"], ["cronJob", "a", fields], ["observe", "a"], ...steps);
}

/** As in "12:01-12:03 Skipped LockHeld". */
function lineOf({ firstScheduledTime, scheduledTime, trigger, verdict, reason }: Json, notice?: string): string {
  const times = [firstScheduledTime, scheduledTime]
    .filter(Boolean)
    .map((time) => time.slice(11, 19).replace(/:00$/, ""));
  return [times.join("-"), trigger !== "Schedule" && trigger, notice ?? verdict, !notice && reason]
    .filter(Boolean)
    .join(" ");
}

function verdicts(simulation: Scenario, job = "a"): string[] {
  return (simulation.status(job).runs ?? []).map((run) => lineOf(run)).sort();
}

function alerts(simulation: Scenario): string[] {
  return simulation.mailTo(READERS.failures).map(({ run, notice }) => lineOf(run, notice));
}

interface Story {
  cronJob: Json;
  steps: Step[];
  verdicts: string[];
  alerts?: string[];
}

const STORIES: Record<string, Story> = {
  "Allow: runs overlap, and each has its verdict": {
    cronJob: {},
    steps: [["pods", "a", "succeed", 100], at("12:03:50")],
    verdicts: ["12:01 Succeeded", "12:02 Succeeded"],
  },
  "Forbid: a late start is one run": {
    cronJob: { concurrencyPolicy: "Forbid" },
    steps: [["pods", "a", "succeed", 80], at("12:01:30"), ["pods", "a", "succeed"], at("12:03:30")],
    verdicts: ["12:01 Succeeded", "12:02 Succeeded", "12:03 Succeeded"],
  },
  "Forbid: the ticks that a later one overtakes are skipped": {
    cronJob: { concurrencyPolicy: "Forbid" },
    steps: [["pods", "a", "succeed", 200], at("12:01:30"), ["pods", "a", "succeed"], at("12:04:50")],
    verdicts: ["12:01 Succeeded", "12:02-12:03 Skipped LockHeld", "12:04 Succeeded"],
  },
  "Forbid: a tick that is held past its deadline is skipped": {
    cronJob: { concurrencyPolicy: "Forbid", startingDeadlineSeconds: 20 },
    steps: [["pods", "a", "succeed", 100], at("12:01:30"), ["pods", "a", "succeed"], at("12:03:30")],
    verdicts: ["12:01 Succeeded", "12:02 Skipped LockHeld", "12:03 Succeeded"],
  },
  "Replace: the older run fails": {
    cronJob: { concurrencyPolicy: "Replace" },
    steps: [["pods", "a", "succeed", 100], at("12:01:30"), ["pods", "a", "succeed", 30], at("12:02:50")],
    verdicts: ["12:01 Failed Replaced", "12:02 Succeeded"],
    alerts: ["12:01 Failed Replaced"],
  },
  "a resume runs the newest tick, and skips the others": {
    cronJob: { suspend: true },
    steps: [at("12:03:30"), ["cronJob", "a", { suspend: false }], at("12:03:50")],
    verdicts: ["12:01-12:02 Skipped Suspended", "12:03 Succeeded"],
  },
  "a resume after the deadline runs nothing": {
    cronJob: { suspend: true, startingDeadlineSeconds: 20 },
    steps: [at("12:03:30"), ["cronJob", "a", { suspend: false }], at("12:03:55")],
    verdicts: ["12:01-12:03 Skipped Suspended"],
  },
  "a resume that the operator did not see is dated by the CronJob": {
    cronJob: { suspend: true },
    steps: [
      at("12:00:50"),
      ["crash"],
      at("12:03:30"),
      ["cronJob", "a", { suspend: false }],
      at("12:04:20"),
      ["mend"],
      at("12:04:50"),
    ],
    verdicts: ["12:01-12:02 Skipped Suspended", "12:03 Succeeded", "12:04 Succeeded"],
  },
  "a tick that a resume started in an outage, and whose Job is gone, is unknown": {
    cronJob: { suspend: true, failedJobsHistoryLimit: 0 },
    steps: [
      ["pods", "a", "fail"],
      at("12:02:20"),
      ["crash", 50],
      at("12:02:30"),
      ["cronJob", "a", { suspend: false }],
      at("12:02:50"),
      ["pods", "a", "succeed"],
      at("12:03:50"),
    ],
    verdicts: ["12:01 Skipped Suspended", "12:02 Unknown JobGone", "12:03 Succeeded"],
    alerts: ["12:02 Unknown JobGone"],
  },
  "with no deadline, a tick is missed only once the next has come": {
    cronJob: {},
    steps: [at("12:00:50"), ["stall", "cronjob-controller"], at("12:02:40"), ["mend"], at("12:02:55")],
    verdicts: ["12:01 Missed DeadlinePassed", "12:02 Succeeded"],
    alerts: ["12:01 Missed DeadlinePassed"],
  },
  "with a deadline, a tick is missed once that has passed": {
    cronJob: { schedule: ONCE, startingDeadlineSeconds: 30 },
    steps: [at("12:00:50"), ["stall", "cronjob-controller"], at("12:02:30")],
    verdicts: ["12:01 Missed DeadlinePassed"],
    alerts: ["12:01 Missed DeadlinePassed"],
  },
  "@every counts from the CronJob's creation": {
    cronJob: { schedule: "@every 90s" },
    steps: [at("12:05:30")],
    verdicts: ["12:02:10 Succeeded", "12:03:40 Succeeded", "12:05:10 Succeeded"],
  },
  "@every counts from the last tick of the schedule before it": {
    cronJob: {},
    steps: [at("12:01:20"), ["cronJob", "a", { schedule: "@every 90s" }], at("12:04:30")],
    verdicts: ["12:01 Succeeded", "12:02:30 Succeeded", "12:04 Succeeded"],
  },
  "@every with a deadline below its interval never fires": {
    cronJob: { schedule: "@every 2m", startingDeadlineSeconds: 30 },
    steps: [at("12:04:30")],
    verdicts: ["12:02:40 Missed DeadlinePassed"],
    alerts: ["12:02:40 Missed DeadlinePassed"],
  },
  "@every 30s makes one Job a minute, and alerts nobody of the other tick": {
    cronJob: { schedule: "@every 30s" },
    steps: [at("12:03:08")],
    verdicts: ["12:01:10 Succeeded", "12:01:40 Skipped Coalesced", "12:02:10 Succeeded", "12:02:40 Skipped Coalesced"],
  },
  "@every 30s misses the ticks of a minute that gets no Job": {
    cronJob: { schedule: "@every 30s" },
    steps: [at("12:01:50"), ["stall", "cronjob-controller", 85], at("12:04:08")],
    verdicts: [
      "12:01:10 Succeeded",
      "12:01:40 Skipped Coalesced",
      "12:02:10-12:02:40 Missed DeadlinePassed",
      "12:03:10 Succeeded",
      "12:03:40 Skipped Coalesced",
    ],
    alerts: ["12:02:10 Missed DeadlinePassed", "12:02:40 Missed DeadlinePassed"],
  },
  "@every 30s: a Job that is removed frees its name, so the minute's other tick is unknown in an outage": {
    cronJob: { schedule: "@every 30s", successfulJobsHistoryLimit: 0 },
    steps: [at("12:01:30"), ["crash", 25], at("12:02:08")],
    verdicts: ["12:01:10 Succeeded", "12:01:40 Unknown JobGone"],
    alerts: ["12:01:40 Unknown JobGone"],
  },
  "a history limit of 0 loses no success": {
    cronJob: { schedule: ONCE, successfulJobsHistoryLimit: 0 },
    steps: [at("12:01:30")],
    verdicts: ["12:01 Succeeded"],
  },
  "a history limit of 0 loses no failure": {
    cronJob: { schedule: ONCE, failedJobsHistoryLimit: 0 },
    steps: [["pods", "a", "fail"], at("12:01:30")],
    verdicts: ["12:01 Failed ExitCode"],
    alerts: ["12:01 Failed ExitCode"],
  },
  "a TTL of 0 loses no cause": {
    cronJob: { schedule: ONCE, ttlSecondsAfterFinished: 0 },
    steps: [["pods", "a", "runOutOfMemory"], at("12:01:30")],
    verdicts: ["12:01 Failed OOMKilled"],
    alerts: ["12:01 Failed OOMKilled"],
  },
  "a Job that came and went in an outage is unknown": {
    cronJob: { schedule: ONCE, failedJobsHistoryLimit: 0 },
    steps: [["pods", "a", "fail"], at("12:00:50"), ["crash", 60], at("12:03:30")],
    verdicts: ["12:01 Unknown JobGone"],
    alerts: ["12:01 Unknown JobGone"],
  },
  "a Job's activeDeadlineSeconds is a timeout": {
    cronJob: { schedule: ONCE, activeDeadlineSeconds: 15 },
    steps: [["pods", "a", "succeed", 100], at("12:01:50")],
    verdicts: ["12:01 Failed Timeout"],
    alerts: ["12:01 Failed Timeout"],
  },
  "OnFailure: a restart that succeeds is a success": {
    cronJob: { schedule: ONCE, restartPolicy: "OnFailure", backoffLimit: 3 },
    steps: [["pods", "a", "fail"], at("12:01:08"), ["pods", "a", "succeed"], at("12:01:50")],
    verdicts: ["12:01 Succeeded"],
  },
  "OnFailure: the cause outlasts the pod, which goes at the backoff limit": {
    cronJob: { schedule: ONCE, restartPolicy: "OnFailure", backoffLimit: 2 },
    steps: [["pods", "a", "fail"], at("12:01:50")],
    verdicts: ["12:01 Failed ExitCode"],
    alerts: ["12:01 Failed ExitCode"],
  },
  "several completions are one run": {
    cronJob: { schedule: ONCE, completions: 3, parallelism: 2 },
    steps: [at("12:01:30")],
    verdicts: ["12:01 Succeeded"],
  },
  "one completion of several is no success": {
    cronJob: { schedule: ONCE, completions: 2 },
    steps: [at("12:01:03"), ["pods", "a", "fail"], at("12:01:30")],
    verdicts: ["12:01 Failed ExitCode"],
    alerts: ["12:01 Failed ExitCode"],
  },
  "of pods side by side, the one that ran out of memory is blamed, not the one deleted for it": {
    cronJob: { schedule: ONCE, completions: 2, parallelism: 2 },
    // Without jitter, both would run out in the same instant.
    steps: [["jitter", 63], ["pods", "a", "runOutOfMemory", 1], at("12:01:30")],
    verdicts: ["12:01 Failed OOMKilled"],
    alerts: ["12:01 Failed OOMKilled"],
  },
  "a Job made by hand is a manual run, and holds no tick": {
    cronJob: { schedule: ONCE, concurrencyPolicy: "Forbid" },
    steps: [["pods", "a", "succeed", 30], at("12:00:50"), ["jobByHand", "a"], at("12:01:40")],
    verdicts: ["12:00:50 Manual Succeeded", "12:01 Succeeded"],
  },
  "a Job that is deleted under way has failed": {
    cronJob: { schedule: ONCE },
    steps: [["pods", "a", "succeed", 100], at("12:01:10"), ["deleteJob", "a"], at("12:01:40")],
    verdicts: ["12:01 Failed Deleted"],
    alerts: ["12:01 Failed Deleted"],
  },
  "after an edit, the new schedule counts": {
    cronJob: {},
    steps: [at("12:01:30"), ["cronJob", "a", { schedule: "*/3 * * * *" }], at("12:06:30")],
    verdicts: ["12:01 Succeeded", "12:03 Succeeded", "12:06 Succeeded"],
  },
  "a tick from the past that an edit starts is a run": {
    cronJob: { schedule: "30 * * * *" },
    steps: [
      at("12:02:30"),
      ["cronJob", "a", { schedule: "2 * * * *" }],
      ["wait", 1],
      ["cronJob", "a", { backoffLimit: 1 }],
      at("12:02:50"),
    ],
    verdicts: ["12:02 Succeeded"],
  },
  "a tick that an edit overtakes is skipped": {
    cronJob: {},
    steps: [
      at("12:00:50"),
      ["stall", "cronjob-controller", 40],
      at("12:01:20"),
      ["cronJob", "a", { schedule: "30 * * * *" }],
      at("12:02:30"),
    ],
    verdicts: ["12:01 Skipped ScheduleChanged"],
  },
  "the history goes on when the CronJob is deleted and made again": {
    cronJob: {},
    steps: [at("12:01:30"), ["deleteCronJob", "a"], at("12:04:30"), ["cronJob", "a"], at("12:05:30")],
    verdicts: ["12:01 Succeeded", "12:05 Succeeded"],
    alerts: ["12:02 CronJobGone"],
  },
  "a CronJob that is made again before its tick alerts nobody": {
    cronJob: {},
    steps: [at("12:01:20"), ["deleteCronJob", "a"], at("12:01:40"), ["cronJob", "a"], at("12:02:30")],
    verdicts: ["12:01 Succeeded", "12:02 Succeeded"],
  },
  "a held tick is not missed if the CronJob goes just before its verdict": {
    cronJob: { concurrencyPolicy: "Forbid" },
    steps: [["pods", "a", "succeed", 300], at("12:03:02"), ["orphanJobs", "a"], at("12:03:30")],
    verdicts: ["12:02-12:03 Skipped LockHeld"],
  },
  "the next CronJob's Forbid explains no tick of the one before it": {
    cronJob: {},
    steps: [
      ["pods", "a", "succeed", 300],
      at("12:01:50"),
      ["stall", "cronjob-controller", 40],
      at("12:02:20"),
      ["orphanJobs", "a"],
      ["cronJob", "a", { concurrencyPolicy: "Forbid" }],
      at("12:02:50"),
    ],
    verdicts: ["12:02 Skipped ScheduleChanged"],
  },
  "an orphan holds no tick of the next CronJob": {
    cronJob: {},
    steps: [
      ["pods", "a", "succeed", 300],
      at("12:01:10"),
      ["orphanJobs", "a"],
      ["cronJob", "a", { concurrencyPolicy: "Forbid" }],
      ["refuse", "create jobs", "quota"],
      at("12:03:30"),
    ],
    verdicts: ["12:02 Missed DeadlinePassed"],
    alerts: ["12:02 Missed DeadlinePassed"],
  },
  "a run that is orphaned still gets its verdict": {
    cronJob: { schedule: ONCE },
    steps: [["pods", "a", "fail", 30], at("12:01:10"), ["orphanJobs", "a"], at("12:01:50")],
    verdicts: ["12:01 Failed ExitCode"],
    alerts: ["12:01 Failed ExitCode"],
  },
};

test.for(Object.keys(STORIES))("%s", async (title) => {
  const story = STORIES[title];
  const simulation = await observe(story.cronJob, ...story.steps);
  expect({ verdicts: verdicts(simulation), alerts: alerts(simulation) }).toEqual({
    verdicts: story.verdicts,
    alerts: story.alerts ?? [],
  });
  expect(await simulation.finish()).toEqual([]);
});

test.for([
  ["lost has no verdict", "2027-03-27", "2027-03-29", ["03-27T01:30", "03-29T00:30"]],
  ["doubled is two runs", "2027-10-30", "2027-11-01", ["10-30T00:30", "10-31T00:30", "10-31T01:30", "11-01T01:30"]],
] as const)("when the clocks change, a 02:30 that is %s", async ([, first, last, times]) => {
  const simulation = await new Scenario({ start: `${first}T00:00:00Z` }).play(
    ["mayObserve"],
    ["cronJob", "a", { schedule: "30 2 * * *", timeZone: "Europe/Berlin" }],
    ["observe", "a"],
    ["to", `${last}T03:00:00Z`],
  );
  const runs = times.map((time) => ({ scheduledTime: `2027-${time}:00Z`, verdict: "Succeeded" }));
  expect(simulation.status("a").runs.toReversed()).toMatchObject(runs);
  expect(alerts(simulation)).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});

test("a stuck run is warned of once, also over a restart, and left alone", async () => {
  const simulation = await observe({ schedule: ONCE }, ["badImage", "a"], at("12:10:50"));
  expect(simulation.status("a").active).toMatchObject([
    { waiting: { message: expect.stringContaining("Back-off pulling") } },
  ]);
  expect(alerts(simulation)).toEqual([]);
  await simulation.play(at("12:20:00"), ["crash", 10], at("13:00:00"));
  expect(alerts(simulation)).toEqual(["12:01 Stuck"]);
  expect(verdicts(simulation)).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded"]);
});

test("a stuck run that blocks a tick is warned of at once, and once", async () => {
  const simulation = await observe(
    { schedule: "1,6 * * * *", concurrencyPolicy: "Forbid" },
    ["badImage", "a"],
    at("12:06:40"),
  );
  expect(alerts(simulation)).toEqual(["12:06 Overrun"]);
  await simulation.play(at("14:30:00"));
  expect(alerts(simulation)).toEqual(["12:06 Overrun"]);
  expect(verdicts(simulation)).toEqual(["12:06-14:01 Skipped LockHeld"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a tick whose Job is refused shows in Kubernetes' words, and is warned of once", async () => {
  const quota = expect.stringContaining("exceeded quota");
  const simulation = await observe({ schedule: ONCE }, ["refuse", "create jobs", "quota"], at("12:30:00"));
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "JobRefused", message: quota });
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ notice: "Stuck", run: { message: quota } }]);
  await simulation.play(["mend"], at("12:50:00"));
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded"]);
  expect(await simulation.finish()).toEqual([]);
});

test.for(["cluster", "namespace", "job"] as const)("the toggle of the %s passes it by, and says so", async (level) => {
  const simulation = await observe({}, ["disable", level, "a"], at("12:02:30"));
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Succeeded"]);
  expect(simulation.status("a").state).toBe("Active");
  expect(simulation.status("a").disabled).toBeUndefined();
  expect(simulation.condition("a")).toMatchObject({ reason: "Observed", message: expect.stringMatching(/pause/) });
  expect(await simulation.finish()).toEqual([]);
});

test("a trigger, a stop, a rerun and a backfill are each refused once", async () => {
  const simulation = await observe(
    { schedule: "1,2 12 * * *" },
    ["pods", "a", "succeed", 30],
    at("12:02:10"),
    ["trigger", "a"],
    ["stop", "a"],
    ["rerun", "a"],
    ["backfill", "a", 2],
    ["wait", 5],
    ["crash", 5],
    at("12:05:00"),
  );
  for (const reason of ["TriggerRefused", "StopRefused", "RerunRefused", "BackfillRefused"])
    expect(simulation.events(reason)).toMatchObject([{ message: expect.stringContaining("only observed") }]);
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Succeeded"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a silence holds its alerts", async () => {
  const simulation = await observe(
    { schedule: ONCE },
    ["pods", "a", "fail"],
    ["silence", "a", { minute: 3 }],
    at("12:02:50"),
  );
  expect(alerts(simulation)).toEqual([]);
  await simulation.play(at("12:03:10"));
  expect(alerts(simulation)).toEqual(["12:01 StillFailing"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a CronJob that is missing is observed once it comes", async () => {
  const simulation = await play(["mayObserve"], ["observe", "a"], at("12:03:30"));
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "CronJobMissing" });
  await simulation.play(["cronJob", "a"], at("12:04:30"));
  expect(verdicts(simulation)).toEqual(["12:04 Succeeded"]);
  expect(alerts(simulation)).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});

test("an installation without observe says so, and owes nothing for that time", async () => {
  const simulation = await play(["cronJob", "a", { successfulJobsHistoryLimit: 0 }], ["observe", "a"], at("12:03:30"));
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "ObserveDisabled" });
  await simulation.play(["mayObserve"], at("12:04:30"));
  expect(simulation.condition("a").reason).toBe("Observed");
  expect(verdicts(simulation)).toEqual(["12:04 Succeeded"]);
  expect(alerts(simulation)).toEqual([]);
});

test("a managed job that is edited to observe says that it is managed, and its CronJob goes on", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["create", "a"],
    at("12:01:30"),
    ["edit", "a", { observe: true, schedule: null, image: null }],
    at("12:03:30"),
  );
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "AlreadyManaged" });
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Succeeded", "12:03 Succeeded"]);
  expect(alerts(simulation)).toEqual([]);
});

test("runs from before the watch send no mail", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["pods", "a", "fail", 40],
    ["cronJob", "a"],
    at("12:02:20"),
    ["observe", "a"],
    at("12:02:55"),
  );
  expect(verdicts(simulation)).toEqual(["12:02 Failed ExitCode"]);
  expect(simulation.journal.all("mail")).toEqual([]);
  await simulation.play(at("12:03:55"));
  expect(alerts(simulation)).toEqual(["12:03 Failed ExitCode"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a run is told of, though a Job from before the watch had its name", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["pods", "a", "fail", 10],
    ["cronJob", "a", { schedule: "@every 30s", failedJobsHistoryLimit: 0 }],
    at("12:01:15"),
    ["observe", "a"],
    at("12:02:05"),
  );
  expect(verdicts(simulation)).toEqual(["12:01:10 Failed ExitCode", "12:01:40 Failed ExitCode"]);
  expect(alerts(simulation)).toEqual(["12:01:40 Failed ExitCode"]);
  expect(await simulation.finish()).toEqual([]);
});

test("a managed step runs after an observed job", async () => {
  const simulation = await observe(
    {},
    ["create", "b", { after: ["a"] }],
    at("12:01:30"),
    ["pods", "a", "fail"],
    at("12:02:30"),
  );
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Failed ExitCode"]);
  expect(verdicts(simulation, "b")).toEqual(["12:01 Succeeded", "12:02 Skipped Upstream"]);
  expect(simulation.startsOf("b")).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("adoption keeps the history and the run under way, and starts nothing twice", async () => {
  const simulation = await observe(
    { concurrencyPolicy: "Forbid" },
    at("12:01:30"),
    ["pods", "a", "succeed", 90],
    at("12:02:20"),
    ["pods", "a", "succeed"],
    ["adopt", "a"],
    at("12:04:30"),
  );
  expect(verdicts(simulation)).toEqual([
    "12:01 Succeeded",
    "12:02 Succeeded",
    "12:03 Skipped LockHeld",
    "12:04 Succeeded",
  ]);
  expect(simulation.journal.all("containerStart")).toHaveLength(3);
  expect(simulation.mailTo(READERS.all).map(({ run }) => lineOf(run))).toEqual([
    "12:01 Succeeded",
    "12:02 Succeeded",
    "12:04 Succeeded",
  ]);
  expect(simulation.condition("a").status).toBe("True");
  expect(simulation.status("a").observed).toBeUndefined();
});

test("a skipped tick that an edit fires after all leaves the other skips as they were", async () => {
  const simulation = await observe(
    { suspend: true },
    at("12:05:10"),
    ["cronJob", "a", { schedule: "1 12 * * *" }],
    at("12:06:30"),
    ["cronJob", "a", { suspend: false }],
    at("12:07:30"),
  );
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02-12:05 Skipped Suspended"]);
});

test("an earlier tick that starts after the watch began is told of, even if its Job is removed unseen", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["cronJob", "a", { schedule: ONCE, suspend: true, successfulJobsHistoryLimit: 0 }],
    at("12:02:00"),
    ["observe", "a"],
    ["pods", "a", "succeed", 30],
    at("12:02:10"),
    ["cronJob", "a", { suspend: false }],
    at("12:02:20"),
    ["expire", "jobs", 60],
    at("12:05:00"),
  );
  expect(alerts(simulation)).toEqual(["12:01 Unknown JobGone"]);
});

test("a job that drops observe without adopting has no right to the Jobs that it saw", async () => {
  const simulation = await observe(
    { successfulJobsHistoryLimit: 10 },
    at("12:06:30"),
    ["pods", "a", "succeed", 300],
    at("12:07:20"),
    ["edit", "a", { observe: false, schedule: "* * * * *", image: "work" }],
    ["wait", 5],
    ["stop", "a"],
    at("12:13:00"),
  );
  expect(simulation.condition("a").reason).toBe("NameConflict");
  const writes = simulation.journal.all("change").filter(({ actor }) => actor === "operator");
  expect(new Set(writes.map(({ resource }) => resource))).toEqual(new Set(["scheduledjobs", "events"]));
  expect([verdicts(simulation).length, alerts(simulation)]).toEqual([6, []]);
});

test("turning observe off and on during a run alerts nobody, and leaves one verdict", async () => {
  const simulation = await observe(
    { schedule: ONCE },
    ["pods", "a", "succeed", 300],
    at("12:01:30"),
    ["mayObserve", false],
    at("12:03:00"),
    ["mayObserve"],
    at("12:07:00"),
  );
  expect([verdicts(simulation), alerts(simulation)]).toEqual([["12:01 Succeeded"], []]);
});

test("runs that hang side by side under Allow are warned of once, and runs that only overlap never", async () => {
  const hourly = (...pods: Step[]) => observe({ schedule: "1 * * * *" }, ...pods, at("17:30:00"));
  const overlapping = await hourly(["pods", "a", "succeed", 5400]);
  expect(alerts(overlapping)).toEqual([]);
  const hanging = await hourly(at("12:30:00"), ["pods", "a", "hang"]);
  expect(alerts(hanging)).toEqual(["13:01 Stuck"]);
});

test("a run that restarts through its adoption fails with its own cause", async () => {
  const simulation = await observe(
    { schedule: ONCE, restartPolicy: "OnFailure", backoffLimit: 2 },
    ["pods", "a", "fail", 20],
    at("12:01:10"),
    ["adopt", "a", { schedule: ONCE }],
    at("12:06:00"),
  );
  expect(alerts(simulation)).toEqual(["12:01 Failed ExitCode"]);
});

test("a refused tick is no longer overdue once the CronJob is suspended", async () => {
  const simulation = await observe({ schedule: ONCE }, ["refuse", "create jobs", "quota"], at("12:03:00"));
  expect(simulation.condition("a").reason).toBe("JobRefused");
  await simulation.play(["cronJob", "a", { suspend: true }], at("12:04:00"));
  expect([simulation.status("a").state, simulation.status("a").overdue]).toEqual(["Suspended", undefined]);
});

test("a held tick is judged by the concurrencyPolicy of its own time", async () => {
  const simulation = await observe(
    { concurrencyPolicy: "Forbid" },
    ["pods", "a", "hang"],
    at("12:03:02"),
    ["cronJob", "a", { concurrencyPolicy: "Allow" }],
    at("12:03:30"),
  );
  expect([verdicts(simulation), alerts(simulation)]).toEqual([["12:02 Skipped LockHeld"], []]);
});

test("of the Jobs that overlap when Forbid is set, the last to end holds the tick", async () => {
  const simulation = await observe(
    {},
    ["pods", "a", "succeed", 125],
    at("12:02:10"),
    ["cronJob", "a", { concurrencyPolicy: "Forbid" }],
    at("12:04:20"),
  );
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Succeeded", "12:03 Skipped LockHeld"]);
});

test("a Job keeps its verdict when a fresh read finds the next one under its name", async () => {
  const simulation = await observe(
    { schedule: "@every 30s", ttlSecondsAfterFinished: 0 },
    at("12:01:12"),
    ["lag", "jobs", 55],
    at("12:03:00"),
  );
  expect(verdicts(simulation).slice(0, 2)).toEqual(["12:01:10 Succeeded", "12:01:40 Succeeded"]);
});

test("a held tick that may have started late and been removed unseen is not called skipped", async () => {
  const simulation = await observe(
    { concurrencyPolicy: "Forbid" },
    ["pods", "a", "succeed", 150],
    at("12:02:10"),
    ["crash", 150],
    at("12:03:40"),
    ["deleteJob", "a"],
    at("12:04:50"),
  );
  expect(verdicts(simulation)).toEqual(["12:01 Succeeded", "12:02 Skipped LockHeld", "12:03 Unknown JobGone"]);
});

test("a Job from the second in which the watch began has its verdict, though it ended before the operator came", async () => {
  const simulation = await observe({ schedule: ONCE }, ["crash", 15], ["jobByHand", "a"], at("12:00:59"));
  expect(verdicts(simulation)).toEqual(["12:00:40 Manual Succeeded"]);
});

test("a CronJob that is made anew lends no deadline to the tick that the one before held", async () => {
  const simulation = await observe(
    { concurrencyPolicy: "Forbid" },
    ["pods", "a", "hang"],
    at("12:02:55"),
    ["orphanJobs", "a"],
    ["cronJob", "a", { startingDeadlineSeconds: 45 }],
    at("12:03:30"),
  );
  expect([verdicts(simulation), alerts(simulation)]).toEqual([["12:02 Skipped LockHeld"], []]);
});

test("an earlier run that is slow, or has failed, by the operator's first look notifies nobody", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["pods", "a", "fail", 30],
    ["cronJob", "a", { schedule: ONCE, backoffLimit: 0 }],
    at("12:01:05"),
    ["pods", "a", "succeed", 100],
    ["jobByHand", "a"],
    at("12:01:20"),
    ["crash", 15],
    ["observe", "a", { alerts: { slowAfterSeconds: 5 } }],
    at("12:04:00"),
  );
  expect([verdicts(simulation), alerts(simulation)]).toEqual([
    ["12:01 Failed ExitCode", "12:01:05 Manual Succeeded"],
    [],
  ]);
});

test("a held tick is skipped though its CronJob has long gone by the time that a status is accepted", async () => {
  const simulation = await observe(
    { concurrencyPolicy: "Forbid" },
    ["pods", "a", "hang"],
    at("12:02:30"),
    ["refuse", "update scheduledjobs/status", "webhook", 70],
    ["orphanJobs", "a"],
    at("12:04:30"),
  );
  expect(verdicts(simulation).map((line) => line.replace(/^\S+ /, ""))).toEqual(["Skipped LockHeld"]);
});

test("a Job that is made just after it was looked for is not taken for removed", async () => {
  const simulation = await play(
    ["mayObserve"],
    // The controller wakes between the operator's look for the Job and its look at the CronJob.
    ["jitter", 773],
    ["observe", "a", { keep: { verdicts: 100 } }],
    ["cronJob", "a", { schedule: "@every 30s", ttlSecondsAfterFinished: 0, completions: 2, parallelism: 2 }],
    ["wait", 1],
    ["crash", 150],
    ["wait", 4],
    ["requests", 1],
    ["stall", "cronjob-controller", 130],
    ["requests", 6],
    ["wait", 0.01],
    ["stall", "cronjob-controller", 130],
    ["wait", 130],
  );
  expect(await simulation.finish()).toEqual([]);
  expect(verdicts(simulation)).toContain("12:04:40 Succeeded");
  expect(alerts(simulation)).not.toContain("12:04:40 Unknown JobGone");
});

test("of two edits while no status is accepted, only the last is dated, and each Job has its verdict", async () => {
  const simulation = await observe(
    { schedule: "@every 30s" },
    at("12:01:25"),
    ["cronJob", "a", { schedule: "* * * * *" }],
    ["refuse", "update scheduledjobs/status", "webhook", 70],
    at("12:02:00"),
    ["cronJob", "a", { parallelism: 2 }],
    at("12:03:30"),
  );
  const ran = ["12:02 Succeeded", "12:03 Succeeded"];
  expect(verdicts(simulation)).toEqual(["12:01:10 Succeeded", "12:01:40 Skipped Coalesced", ...ran]);
  expect(await simulation.finish()).toEqual([]);
});

test("of two Jobs for a tick in the second in which the watch began, only the later one is told of", async () => {
  const simulation = await play(
    ["mayObserve"],
    ["cronJob", "a", { schedule: "@every 30s", completions: 2 }],
    ["wait", 30],
    ["observe", "a"],
    ["until", "create jobs"],
    ["deleteJob", "a"],
    ["cronJob", "a", { suspend: true }],
    ["wait", 5],
    ["cronJob", "a", { suspend: false }],
    ["wait", 5],
    ["deleteCronJob", "a"],
  );
  expect(await simulation.finish()).toEqual([]);
  expect(alerts(simulation)).toEqual(["12:01:10 Failed Deleted", "12:01:40 CronJobGone"]);
});
