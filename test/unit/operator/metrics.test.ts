import { expect, test } from "vitest";
import { Metrics } from "../../../operator/metrics.js";
import { step, succeeded, TUESDAY } from "../../support/chains.js";
import { incidentAt } from "../../support/incident.js";
import { NOON, stored } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";

/** A cache with these objects. */
const holding = (...objects: object[]) => ({ all: () => objects, onChange() {} });

test("the metrics tell a stop from a failure, and a pause that ends from one that does not", async () => {
  const { failed, hung, stopped } = incidentAt(NOON);
  const timed = { "cronward.dev/scheduling-disabled-until": "2100-01-01T00:00:00Z" };
  const namespaces = holding(
    { metadata: stored("timed", NOON, { annotations: timed }) },
    { metadata: stored("both", NOON, { annotations: { ...timed, "cronward.dev/scheduling-disabled": "true" } }) },
  );
  const metrics = new Metrics(true, () => true);
  metrics.follow({ scheduledJobs: holding(failed, hung, stopped), namespaces, configMaps: holding() }, { depths: [] });
  metrics.countRuns(stopped, stopped.status.runs);

  const lines = (await metrics.registry.metrics()).split("\n");
  expect(lines.filter((line) => /^cronward_(runs_total.*(Failed|Stopped)|.*(until|since))/.test(line))).toEqual([
    'cronward_runs_total{verdict="Failed"} 0',
    'cronward_runs_total{verdict="Stopped"} 1',
    'cronward_scheduling_disabled_until_timestamp_seconds{level="namespace",namespace="timed"} 4102444800',
    `cronward_job_running_since_timestamp_seconds{namespace="shop",scheduledjob="billing"} ${NOON / 1000 - 192 * 60}`,
    `cronward_job_silenced_until_timestamp_seconds{namespace="shop",scheduledjob="backup"} ${NOON / 1000 + 7200}`,
  ]);
});

test("a step is not late for having waited for its parents, and a job that has ended is Ready", async () => {
  const runs = [succeeded(TUESDAY, { startTime: "2027-06-01T07:00:02Z" })];
  const scheduledJobs = holding(step("extract", [], { runs, state: "Ended" }), step("invoice", ["extract"], { runs }));
  const metrics = new Metrics(true, () => true);
  metrics.follow({ scheduledJobs, namespaces: holding(), configMaps: holding() }, { depths: [] });

  expect((await metrics.registry.metrics()).match(/^cronward_job_(last_lateness|ready.*extract).*/gm)).toEqual([
    'cronward_job_ready{namespace="shop",scheduledjob="extract"} 1',
    'cronward_job_last_lateness_seconds{namespace="shop",scheduledjob="extract"} 2',
  ]);
});

test("only observed jobs have the series that say so, and whether a run is stuck", async () => {
  const waiting = (reason) => ({ active: [{ waiting: { reason } }] });
  const scheduledJobs = holding(
    step("managed", [], waiting("Pending")),
    observedJob("starting", {}, waiting("Starting")),
    observedJob("pulling", {}, waiting("Pending")),
    observedJob("refused", {}, { overdue: {} }),
  );
  const metrics = new Metrics(true, () => true);
  metrics.follow({ scheduledJobs, namespaces: holding(), configMaps: holding() }, { depths: [] });

  const lines = (await metrics.registry.metrics()).match(/^cronward_job_(observed|stuck).*/gm);
  expect(lines.map((line) => line.replace(/cronward_job_|namespace="shop",scheduledjob=/g, ""))).toEqual([
    'observed{"starting"} 1',
    'observed{"pulling"} 1',
    'observed{"refused"} 1',
    'stuck{"starting"} 0',
    'stuck{"pulling"} 1',
    'stuck{"refused"} 1',
  ]);
});
