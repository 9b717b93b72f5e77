import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { transition } from "../../../core/decision/runs/run.js";
import { fromStatus, toStatus } from "../../../core/decision/runs/stored.js";
import { NOON, stored } from "../../support/objects.js";

const identity = { scheduledTime: "2027-06-01T12:00:00Z", trigger: "Schedule", jobName: "report-1" };
const jobUid = "uid-report-1";
const RUNS = [
  { ...identity, state: "awaitingParents" },
  { ...identity, state: "queued", payload: "7" },
  ...["atGate", "admitted", "started"].map((state) => ({ ...identity, state, jobUid })),
  { ...identity, state: "withdrawn", jobUid, cause: "Too late." },
];
const outcome = { verdict: "Missed", reason: "DeadlinePassed", message: "Too late." };
const EVENTS = ["parentsEnded", "jobMade", "jobStarted", "jobEnded", "jobLost", "wait", "admit", "drop", "stop"];

test("the architecture's diagram has exactly the transitions that there are", () => {
  const real = RUNS.flatMap((run) =>
    EVENTS.map((type) => [run.state, transition(run, { type, jobUid, outcome, now: NOON, time: NOON }).state, type]),
  ).filter(([from, to]) => from !== to);
  const arrows = readFileSync("docs/architecture.md", "utf8").matchAll(/^ +(\w+) --> (\w+): ([\w, ]+)/gm);
  const drawn = [...arrows].flatMap(([, from, to, types]) => types.split(",").map((type) => [from, to, type.trim()]));
  expect(drawn.sort()).toEqual(real.sort());
});

test.for(RUNS)("a $state run is the same once it has been stored", (run) => {
  const metadata = stored("report-1", NOON, { annotations: { "cronward.dev/gate": "waiting" } });
  const job = { metadata, spec: { suspend: run.state !== "started" } };
  expect(fromStatus(JSON.parse(JSON.stringify(toStatus(run))), [job])).toEqual(run);
});

test.for([
  ["atGate", "Deleted"],
  ["admitted", "JobGone"],
  ["started", "JobGone"],
  ["withdrawn", "DeadlinePassed"],
])("a %s run whose Job is lost ends as %s", ([state, reason]) => {
  const run = RUNS.find((run) => run.state === state);
  expect(transition(run, { type: "jobLost" }).outcome.reason).toBe(reason);
});

test.for(RUNS)("a $state run that is stopped ends as Stopped, under the name of who stopped it", (run) => {
  const asked = transition({ ...run, by: "ann" }, { type: "stop", by: "bob", now: NOON });
  const ended = transition(asked, { type: "jobEnded", outcome: { verdict: "Failed", reason: "Timeout" } });
  expect(ended.outcome).toMatchObject({ verdict: "Failed", reason: "Stopped", by: "bob" });
});

test("a run that finishes its work before a stop takes hold has succeeded", () => {
  const asked = transition({ ...identity, state: "started", jobUid }, { type: "stop", by: "bob", now: NOON });
  expect(transition(asked, { type: "jobEnded", outcome: { verdict: "Succeeded" } }).outcome).toEqual({
    verdict: "Succeeded",
  });
});
