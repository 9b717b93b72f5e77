// Which pauses a view's banner tells of.
import { expect, test } from "vitest";
import { keyOf } from "../../../dashboard/page/live.js";
import { describeSubjects, pausesInView } from "../../../dashboard/page/pauses.js";
import { summaryOf } from "../../../dashboard/summary.js";
import { scheduledJob } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";

const job = (namespace: string, name: string, ...levels: string[]) => {
  const [widest, ...others] = levels.map((level) => ({ level, reason: "by its status" }));
  return {
    ...summaryOf({ ...scheduledJob({}, name), status: { disabled: widest && { ...widest, others } } }),
    namespace,
  };
};
const observed = (namespace: string) => ({ ...summaryOf(observedJob("legacy")), namespace });
const annotated = (namespace?: string) => ({
  level: namespace ? "namespace" : "cluster",
  namespace,
  reason: "by its annotation",
});
const liveWith = (jobs, pauses = []) => ({ jobs: new Map(jobs.map((job) => [keyOf(job), job])), pauses });

const live = liveWith(
  [
    job("shop", "a", "job"),
    job("shop", "b", "job"),
    job("shop", "c"),
    job("mail", "a", "namespace", "job"),
    job("mail", "b", "namespace"),
    observed("mail"),
  ],
  [annotated("mail"), annotated("empty")],
);

test.for([
  [{}, "2 namespaces and 3 jobs"],
  [{ view: "day" }, "2 namespaces and 3 jobs"],
  [{ namespace: "shop" }, "2 jobs"],
  [{ namespace: "mail" }, "the namespace mail and the job mail/a"],
  [{ namespace: "empty" }, "the namespace empty"],
  [{ job: "shop/c" }, ""],
  // Its page tells of these itself.
  [{ job: "mail/a" }, ""],
  [{ job: "mail/legacy" }, "the namespace mail"],
])("at %j the banner speaks of %j", ([place, subjects]) => {
  expect(describeSubjects(pausesInView(live, place).pauses)).toBe(subjects);
});

test("a place's annotation speaks only where no job's status does", () => {
  expect(pausesInView(live, {}).pauses.slice(0, 3)).toMatchObject([
    { subject: "the namespace mail", reason: "by its status" },
    { subject: "the namespace empty", reason: "by its annotation" },
    { level: "job" },
  ]);
});

test("the cluster's pause shows once, under any filter", () => {
  const paused = liveWith([job("shop", "a", "cluster"), job("mail", "a", "cluster")], [annotated()]);
  for (const place of [{}, { namespace: "shop" }, { namespace: "empty" }])
    expect(pausesInView(paused, place).pauses).toMatchObject([{ subject: "the whole cluster" }]);
});

test.for([
  ["cluster", {}, 2],
  ["cluster", { namespace: "mail" }, 1],
  ["cluster", { job: "mail/legacy" }, 1],
  ["namespace", {}, 1],
  ["job", {}, 0],
])("a pause of the %s, at %j, lets %i observed jobs go on", ([level, place, count]) => {
  const jobs = [job("shop", "a", level), observed("shop"), observed("mail")];
  expect(pausesInView(liveWith(jobs), place).observed).toBe(count);
});
