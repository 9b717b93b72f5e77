// Faults that once made a job overlap, stand still or spin, each told as one story.
import { expect, test } from "vitest";
import type { Action } from "./journal.js";
import { play } from "./scenario.js";
import type { Step } from "./steps.js";
import { REFUSALS } from "./world/admission.js";
import { READERS } from "./world/user.js";

const QUOTA = expect.stringContaining("exceeded quota");

test.for([0, 2, 20])("a Job that a pause keeps from being listed, %i s on, is not overlapped", async (seconds) => {
  const simulation = await play(
    ["create", "a"],
    ["pods", "a", "succeed", 200],
    ["splitSync", "a", 0, seconds + 0.5],
    ["until", "create jobs"],
    ["wait", seconds],
    ["disable"],
    ["toMinute", -0.5],
    ["enable"],
    ["wait", 0.3],
    ["crash", 100],
    ["wait", 100],
  );
  expect(simulation.starts).toHaveLength(1);
  expect(await simulation.finish()).toEqual([]);
});

test("a pod that is seen before its Job costs the CronJob no write", async () => {
  const simulation = await play(["create", "a"], ["toMinute", -1], ["lag", "jobs", 2], ["wait", 30]);
  expect(simulation.runs("a", "Succeeded")).toHaveLength(1);
  expect(simulation.writes("update cronjobs")).toEqual([]);
});

test("a refused Lease shows, costs a mail, and is forgotten when it ends", async () => {
  const simulation = await play(
    ["refuse", "create leases", "quota"],
    ["create", "a", { catchUp: "Latest" }],
    ["wait", 30],
  );
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "WriteRefused", message: QUOTA });
  expect(simulation.status("a").active).toMatchObject([{ waiting: { reason: "Refused", message: QUOTA } }]);
  await simulation.play(["wait", 60]);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ run: { verdict: "Missed", message: QUOTA } }]);
  await simulation.play(["mend"], ["wait", 45]);
  expect(simulation.condition("a").status).toBe("True");
  expect(simulation.runs("a", "Succeeded")).toHaveLength(1);
});

test.for(["None", "Latest"])(
  "with catchUp: %s, a quota of Jobs is named in the status and the mail",
  async (catchUp) => {
    const spec = { catchUp, startingDeadlineSeconds: 30 };
    const simulation = await play(["refuse", "create jobs", "quota"], ["create", "a", spec], ["wait", 40]);
    expect(simulation.condition("a")).toMatchObject({ reason: "JobRefused", message: QUOTA });
    await simulation.play(["wait", 90]);
    expect(simulation.mailTo(READERS.failures)[0].run).toMatchObject({ verdict: "Missed", message: QUOTA });
  },
);

test.for([
  [
    "made",
    [
      ["refuse", "create cronjobs", "quota"],
      ["create", "a", { startingDeadlineSeconds: 30 }],
    ],
  ],
  [
    "resumed",
    [
      ["disable"],
      ["create", "a", { startingDeadlineSeconds: 30 }],
      ["wait", 5],
      ["refuse", "update cronjobs", "quota"],
      ["enable"],
    ],
  ],
])("while the CronJob cannot be %s, its occurrences are missed", async ([, steps]) => {
  const simulation = await play(...steps, ["wait", 60]);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ run: { verdict: "Missed", message: QUOTA } }]);
  expect(await simulation.finish()).toEqual([]);
});

test("a tick that the controller does not get to shows as overdue", async () => {
  const simulation = await play(["stall", "cronjob-controller", 75], ["create", "a"], ["wait", 70]);
  expect(simulation.status("a").overdue).toMatchObject({ scheduledTime: "2027-06-01T12:01:00Z" });
  await simulation.play(["wait", 7]);
  expect(simulation.status("a").overdue).toBeUndefined();
});

test("a pod that cannot start says why, and warns as soon as it blocks a tick", async () => {
  const pulling = expect.stringContaining("pulling image");
  const simulation = await play(["badImage", "a"], ["create", "a"], ["toMinute", 20]);
  expect(simulation.status("a").active).toMatchObject([{ waiting: { reason: "Pending", message: pulling } }]);
  await simulation.play(["wait", 180]);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ notice: "Overrun", run: { message: pulling } }]);
});

test.for([
  ["timeZone", ["force", "timeZone", "Asia/Tokyo"], "Failed"],
  ["suspend", ["force", "suspend", true], "Missed"],
  ["lastFailure", ["prune", "lastFailure"], "Failed"],
  ["nextRunTime", ["prune", "nextRunTime"], "Failed"],
])("when %s is altered, the operator says so, backs off and gives verdicts", async ([field, alteration, verdict]) => {
  const simulation = await play(
    alteration,
    ["create", "a", { startingDeadlineSeconds: 30 }],
    ["pods", "a", "fail"],
    ["wait", 300],
  );
  expect(simulation.condition("a")).toMatchObject({ reason: "WriteAltered", message: expect.stringContaining(field) });
  const told = simulation.mailTo(READERS.failures).map(({ run }) => run.verdict);
  expect(told).toEqual(Array(5).fill(verdict));
  expect(simulation.journal.all("request").filter(({ method }) => method !== "GET").length).toBeLessThan(100);
  await simulation.play(["mend"], ["wait", 35]);
  expect(simulation.condition("a").status).toBe("True");
});

test("a backfill that succeeds leaves a failing job failing", async () => {
  const simulation = await play(
    ["create", "a", { schedule: "1 * * * *", alerts: { onRecovery: true } }],
    ["pods", "a", "fail"],
    ["wait", 40],
    ["pods", "a", "succeed"],
    ["backfill", "a", 2],
    ["wait", 60],
  );
  expect(simulation.status("a")).toMatchObject({
    consecutiveFailures: 1,
    runs: [{ verdict: "Failed" }, { trigger: "Backfill", verdict: "Succeeded" }],
  });
  expect(simulation.mailTo(READERS.failures)).toHaveLength(1);
});

test("jobs that are always due together take turns, even when the controller is seconds late with one", async () => {
  const simulation = await play(
    ...["a", "b", "c"].flatMap((job) => [
      ["create", job, { lockName: "ledger" }],
      ["pods", job, "succeed", 20],
    ]),
  );
  for (const late of "abcabc") await simulation.play(["splitSync", late, 2.9, 0], ["toMinute", 30]);
  const order = simulation.journal.all("containerStart").map(({ environment }) => environment.CRONWARD_NAME);
  expect(order.join("")).toBe("abcabc");
});

test.for([3, 30])("a run costs at most ten writes with %i jobs waiting for its lock", async (size) => {
  const jobs = Array.from({ length: size }, (_, index) => `job-${index}`);
  const simulation = await play(...jobs.map((job) => ["create", job, { schedule: "manual", lockName: "ledger" }]), [
    "wait",
    30,
  ]);
  const before = simulation.writes().length;
  await simulation.play(...jobs.map((job) => ["trigger", job]), ["wait", 280]);
  expect(jobs.flatMap((job) => simulation.runs(job, "Succeeded"))).toHaveLength(size);
  expect((simulation.writes().length - before) / size).toBeLessThanOrEqual(10);
});

test("an ordinary run costs five writes, its mail and the pruning of an old Job included", async () => {
  const simulation = await play(["create", "a"], ["wait", 300]);
  const before = simulation.writes().length;
  await simulation.play(["wait", 300]);
  expect(simulation.writes().length - before).toBe(5 * 5);
});

test.for([
  ["the CronJob controller", "* * * * *", ["cronjob-controller"], "NoJob"],
  ["both controllers", "*/10 * * * *", ["cronjob-controller", "job-controller"], "Stalled"],
])("an outage of %s is not coalesced in silence", async ([, schedule, controllers, reason]) => {
  const simulation = await play(
    ["create", "a", { schedule, catchUp: "Latest" }],
    ["wait", 5],
    ...controllers.map((controller) => ["stall", controller]),
    ["wait", 1640],
  );
  expect(simulation.status("a").active).toMatchObject([{ waiting: { reason } }]);
  expect(simulation.runs("a", "Skipped")).toEqual([]);
  expect(simulation.mailTo(READERS.failures)[0].run).toMatchObject({
    verdict: "Missed",
    message: expect.stringContaining("controller"),
  });
  expect(await simulation.finish()).toEqual([]);
});

test("a Job that gets no pod is a fault within a minute, and warns as soon as it blocks a tick", async () => {
  const simulation = await play(["stall", "job-controller"], ["create", "a"], ["toMinute", 0], ["wait", 55]);
  expect(simulation.status("a").active).toMatchObject([{ waiting: { reason: "Stalled" } }]);
  await simulation.play(["wait", 20]);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ notice: "Overrun" }]);
});

test("a status that a webhook refuses as a conflict is reported", async () => {
  const simulation = await play(["refuse", "update scheduledjobs/status", "clash"], ["create", "a"], ["wait", 30]);
  expect(simulation.events("StatusRefused")).toMatchObject([{ message: expect.stringContaining("change freeze") }]);
  expect(await simulation.finish()).toEqual([]);
});

test("an event that cannot be stored is counted", async () => {
  const simulation = await play(["refuse", "create events", "quota"], ["create", "a"], ["wait", 40]);
  expect(simulation.journal.all("droppedEventCounted")).toHaveLength(["Scheduled", "Succeeded"].length);
});

test("a Job that someone resumes and then suspends again keeps its run and its lock", async () => {
  const simulation = await play(
    ["create", "a", { schedule: "1 12 * * *", lockName: "ledger", startingDeadlineSeconds: 30 }],
    ["create", "b", { schedule: "manual", lockName: "ledger" }],
    ["pods", "a", "succeed", 200],
    ["until", "create jobs"],
    ["unsuspendJob", "a"],
    ["wait", 60],
    ["suspendJob", "a"],
    ["trigger", "b"],
    ["wait", 170],
  );
  expect(simulation.status("a").active).toMatchObject([{ bypassedGate: true, waiting: { reason: "JobSuspended" } }]);
  expect(simulation.status("b").active).toMatchObject([{ waiting: { reason: "Lock" } }]);
});

test("a forced zone that shifts the ticks does not double a job that catches up", async () => {
  const simulation = await play(
    ["force", "timeZone", "Asia/Kolkata"],
    ["create", "a", { schedule: "5 * * * *", catchUp: "Latest" }],
    ["wait", 2 * 3600],
  );
  expect(simulation.starts).toEqual(["2027-06-01T12:05:00Z", "2027-06-01T13:05:00Z"]);
  expect(await simulation.finish()).toEqual([]);
});

test("catch-up runs that fail after a later manual run has succeeded are a streak", async () => {
  const simulation = await play(
    ["create", "a", { schedule: "1-3 12 * * *", catchUp: "All", alerts: { afterFailures: 2 } }],
    ["wait", 5],
    ["disable"],
    ["wait", 200],
    ["trigger", "a"],
    ["wait", 20],
    ["pods", "a", "fail", 1],
    ["enable"],
    ["wait", 60],
  );
  expect(simulation.status("a").consecutiveFailures).toBe(3);
  expect(simulation.mailTo(READERS.failures)).toHaveLength(2);
});

test.for(["jobs", "pods"] as const)(
  "a tick is not skipped for a holder whose end the %s' watch is behind on",
  async (kind) => {
    const simulation = await play(
      ["create", "holder", { schedule: "manual", lockName: "ledger" }],
      ["create", "a", { lockName: "ledger" }],
      ["toMinute", -10],
      ["trigger", "holder"],
      ["wait", 2],
      ["lag", kind, 40],
      ["wait", 60],
    );
    expect(simulation.runs("a", "Skipped")).toEqual([]);
    expect(simulation.starts).toContain("2027-06-01T12:01:00Z");
    expect(await simulation.finish()).toEqual([]);
  },
);

const DELETION: Step = ["deleteCronJob", "a"];

test.for<[string, ...Step[]]>([
  ["its name is taken", DELETION, ["foreignCronJob", "a"]],
  ["its spec is invalid", ["edit", "a", { schedule: "61 * * * *" }], DELETION],
])("a job whose pause ends while it has no CronJob, as %s, misses its runs aloud", async ([, ...steps]) => {
  const simulation = await play(["create", "a"], ["disable"], ["wait", 5], ...steps, ["wait", 5], ["enable"]);
  await simulation.play(["wait", 600]);
  expect(simulation.runs("a", "Skipped")).toEqual([]);
  const { run } = simulation.mailTo("oncall@example.com")[0];
  expect(run).toMatchObject({ scheduledTime: "2027-06-01T12:01:00Z", verdict: "Missed" });
});

test("a tick that is refused once its holder has ended is overdue, and then missed for that cause", async () => {
  const simulation = await play(
    ["create", "a", { startingDeadlineSeconds: 50 }],
    ["pods", "a", "succeed", 70],
    ["until", "create jobs"],
    ["refuse", "create jobs", "quota"],
    ["toMinute", -5],
    ["crash", 20],
    ["wait", 40],
  );
  expect(simulation.status("a").overdue).toEqual({ scheduledTime: "2027-06-01T12:02:00Z", message: QUOTA });
  await simulation.play(["wait", 22]);
  expect(simulation.runs("a", "Missed")).toMatchObject([{ scheduledTime: "2027-06-01T12:02:00Z", message: QUOTA }]);
  expect(await simulation.finish()).toEqual([]);
});

test("more Jobs without a pod than a visit has writes all show as stalled, and then fail", async () => {
  const triggers = Array.from({ length: 25 }, (): Step[] => [
    ["trigger", "a"],
    ["wait", 0.2],
  ]).flat();
  const simulation = await play(
    ["create", "a", { schedule: "manual", lock: false, pendingTimeoutSeconds: 120 }],
    ["stall", "job-controller"],
    ...triggers,
    ["wait", 60],
  );
  expect(simulation.status("a").active.map(({ waiting }) => waiting.reason)).toEqual(Array(25).fill("Stalled"));

  const podLists = () => simulation.timeline.match(/GET pods /g).length;
  const listsWhenStalled = podLists();
  await simulation.play(["wait", 40]);
  expect(podLists()).toBe(listsWhenStalled);

  await simulation.play(["crash", 40], ["wait", 45]);
  const givenUp = simulation.list("jobs").filter(({ spec }) => spec.activeDeadlineSeconds === 1);
  expect(givenUp).toHaveLength(25);
  expect(await simulation.finish()).toEqual([]);
});

test("without a lock, a tick that a pause meets is not blamed on an earlier run's image", async () => {
  const simulation = await play(
    ["create", "a", { lock: false }],
    ["badImage", "a"],
    ["wait", 60],
    ["stall", "cronjob-controller", 30],
    ["toMinute", 1],
    ["edit", "a", { suspend: true }],
    ["wait", 20],
  );
  expect(simulation.runs("a", "Missed")).toEqual([]);
  expect(simulation.runs("a", "Skipped")).toMatchObject([
    { scheduledTime: "2027-06-01T12:02:00Z", reason: "Suspended" },
  ]);
  expect(await simulation.finish()).toEqual([]);
});

test.for<Action>(["create jobs", "create leases", "update jobs"])(
  "a server's error that lasts shows within a minute, when it meets %s",
  async (action) => {
    const simulation = await play(
      ["create", "a", { schedule: "manual" }],
      ["refuse", action, "storage"],
      ["trigger", "a"],
      ["wait", 60],
    );
    const waiting = { reason: "Refused", message: expect.stringContaining(REFUSALS.storage.words) };
    expect(simulation.status("a").active).toMatchObject([{ waiting }]);
    expect(await simulation.finish()).toEqual([]);
  },
);
