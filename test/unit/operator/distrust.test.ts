import { expect, test } from "vitest";
import { podsOf } from "../../../core/cronjob/jobs.js";
import { wasMadeFor } from "../../../core/decision/cronjob/ownership.js";
import { slimScheduledJob } from "../../../operator/slim.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";

const ours = { containers: [{ name: "job", env: [{ name: "CRONWARD_NAME", value: "report" }] }] };
const foreign = { containers: [{ name: "job" }] };
const jobNamed = (name: string, spec: object) => ({ metadata: stored(name), spec: { template: { spec } } });

test("a Job that is named like a ReplicaSet gets none of its pods", () => {
  const job = jobNamed("web-7d9f8c6b5", ours);
  const pod = (spec: object, created: number) => ({
    metadata: stored("web-7d9f8c6b5-x2k9p", created, { ownerReferences: [job.metadata] }),
    spec,
  });
  expect(podsOf(job, [pod(foreign, NOON), pod(ours, NOON - 1000), pod(ours, NOON)])).toEqual([pod(ours, NOON)]);
});

test.for([
  [`report-${NOON / 60_000}`, true],
  ["report-20270601", false],
  ["report-m0123456789", false],
])("without our variable, the Job %s is a run: %s", ([name, isRun]) => {
  expect(wasMadeFor(jobNamed(name, foreign), scheduledJob())).toBe(isRun);
});

test.for([{ payload: Array(400_000).fill({}) }, { podTemplate: { spec: { volumes: Array(400_000).fill({}) } } }])(
  "the cache does not keep oversized spec %#",
  (spec) => {
    const kept = slimScheduledJob(scheduledJob(spec));
    expect(kept).toMatchObject({
      spec: { schedule: "everyMinute" },
      refusal: expect.stringContaining("over the limit"),
    });
    expect(JSON.stringify(kept).length).toBeLessThan(1000);
  },
);
