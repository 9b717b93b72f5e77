// How the dashboard shows a job that only observes its CronJob.
import { toChildArray, type ComponentChildren } from "preact";
import { expect, test, vi } from "vitest";
import { Banners } from "../../../dashboard/page/banners.js";
import { diagnosisOf } from "../../../dashboard/page/health.js";
import { NOON, scheduledJob } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";
import { detailOf } from "../../../dashboard/job/detail.js";
import { summaryOf } from "../../../dashboard/summary.js";
import { runLogOf } from "../../../dashboard/job/run-log.js";

// The page reads its token from the URL as it loads.
vi.hoisted(() => vi.stubGlobal("location", new URL("http://127.0.0.1/")));

const textOf = (children: ComponentChildren): string =>
  toChildArray(children)
    .map((child) => (typeof child === "object" ? textOf(child.props.children) : child))
    .join("");

test("it has its CronJob's schedule, zone and concurrency, and shares no lock", () => {
  const job = observedJob("work", { schedule: "30 2 * * *", timeZone: "Asia/Tokyo" });
  const namesake = scheduledJob({ lockName: "work" });
  expect(detailOf(job, [job, namesake], [])).toMatchObject({
    isObserved: true,
    inWords: "At 02:30",
    timeZone: "Asia/Tokyo",
    cronJob: { concurrencyPolicy: "Forbid" },
    lock: undefined,
  });
  expect(detailOf(namesake, [job, namesake], []).lock.sharedWith).toEqual([]);
});

test("neither @every nor a missing CronJob is taken for a manual job", () => {
  const [every, missing] = [
    observedJob("a", { schedule: "@every 90m" }),
    observedJob("b", {}, { observed: undefined }),
  ];
  expect(summaryOf(every).schedule).toBe("@every 90m");
  expect(summaryOf(every).inWords ?? "").not.toContain("triggered");
  expect(summaryOf(missing)).toMatchObject({ schedule: "", inWords: undefined });
});

test("its page offers kubectl's commands, and none that cronward would refuse", () => {
  const commandsOf = (status) => {
    const job = observedJob("work", {}, status);
    return detailOf(job, [job], ["--context", "prod"]).commands.map(({ command }) => command);
  };
  expect(commandsOf({ active: [{ jobName: "work-1" }], consecutiveFailures: 1, lastFailure: {} })).toEqual([
    "kubectl delete job work-1 -n shop --context prod",
    "kubectl create job work-$(date +%s) --from=cronjob/work -n shop --context prod",
    `kubectl patch cronjob work -n shop --context prod --type merge -p '{"spec":{"suspend":true}}'`,
    "cronward silence work -n shop --context prod --for 2h",
  ]);
  expect(commandsOf({ state: "Suspended" }).at(-1)).toContain('"suspend":false');
  expect(commandsOf({ observed: undefined })).toEqual([]);
});

test("a suspension is the CronJob's", () => {
  const job = summaryOf(observedJob("work", {}, { state: "Suspended" }));
  expect(diagnosisOf(job, NOON)).toEqual({ health: "paused", cause: "Its CronJob is suspended." });
});

test.for([
  ["cluster", "2 observed CronJobs"],
  ["namespace", "1 observed CronJob"],
  ["job", undefined],
])("the banner of a pause of the %s counts the observed jobs that go on", ([level, count]) => {
  const paused = summaryOf({ ...scheduledJob(), status: { disabled: { level, reason: "true" } } });
  const jobs = [paused, summaryOf(observedJob()), { ...summaryOf(observedJob()), namespace: "mail" }];
  const text = textOf(Banners({ live: { jobs: new Map(jobs.entries()) } }));
  expect(/still runs (.*) there/.exec(text)?.[1]).toBe(count);
});

test("a lost log is put down to the CronJob's settings, and not to keep", async () => {
  const job = observedJob("work", {}, { runs: [{ jobName: "work-1", verdict: "Failed", reason: "ExitCode" }] });
  const absenceOf = async (jobName, ...names) => {
    const source = {
      jobsOf: async () => names.map((name) => ({ metadata: { name } })),
      lastPodWithLog: async () => {},
    };
    return (await runLogOf(source, job, jobName)).absence;
  };
  expect(await absenceOf("work-1")).toContain("history limits");
  expect(await absenceOf("work-1", "work-1")).toContain("OnFailure");
  expect(await absenceOf("work-2", "work-2")).toBe("This run has no pod that has started.");
});
