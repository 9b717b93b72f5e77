// How the dashboard shows a job that only observes its CronJob.
import { toChildArray, type ComponentChildren } from "preact";
import { expect, test, vi } from "vitest";
import { Banners } from "../../../dashboard/page/banners.js";
import { diagnosisOf } from "../../../dashboard/page/health.js";
import { NOON, scheduledJob } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";
import { summaryOf } from "../../../dashboard/summary.js";

// The page reads its token from the URL as it loads.
vi.hoisted(() => vi.stubGlobal("location", new URL("http://127.0.0.1/")));

const textOf = (children: ComponentChildren): string =>
  toChildArray(children)
    .map((child) => (typeof child === "object" ? textOf(child.props.children) : child))
    .join("");

test("neither @every nor a missing CronJob is taken for a manual job", () => {
  const [every, missing] = [
    observedJob("a", { schedule: "@every 90m" }),
    observedJob("b", {}, { observed: undefined }),
  ];
  expect(summaryOf(every).schedule).toBe("@every 90m");
  expect(summaryOf(every).inWords ?? "").not.toContain("triggered");
  expect(summaryOf(missing)).toMatchObject({ schedule: "", inWords: undefined });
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
