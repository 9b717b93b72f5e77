// The overview's order, search and counts.
import { expect, test, vi } from "vitest";
import { select, troubleFirst } from "../../../dashboard/page/entries.js";
import { headlineOf } from "../../../dashboard/page/overview.js";
import { showTime } from "../../../dashboard/page/times.js";
import { summaryOf } from "../../../dashboard/summary.js";
import { incidentAt } from "../../support/incident.js";
import { NOON } from "../../support/objects.js";
import { observedJob } from "../../support/observed-job.js";

// The page reads its token from the URL as it loads.
vi.hoisted(() => vi.stubGlobal("location", new URL("http://127.0.0.1/")));

const { failed, hung, waiting, stopped } = incidentAt(NOON);
const pausedAndFailing = {
  metadata: { namespace: "mail", name: "digest" },
  spec: { schedule: "manual", timeZone: "UTC" },
  status: {
    ...failed.status,
    nextRunTime: "2031-05-06T12:00:00Z",
    silenced: undefined,
    disabled: { level: "job", reason: "vendor outage" },
    conditions: [{ type: "Ready", status: "False", message: "The Calendar holidays is missing." }],
  },
};
const legacy = observedJob("legacy", {}, { nextRunTime: undefined });
const jobs = [waiting, stopped, hung, failed, pausedAndFailing, legacy].map(summaryOf);
const entries = troubleFirst(NOON)(jobs);
const found = (place) => select(entries, place).found.map(({ job }) => job.name);

test("trouble comes first, and then the order is by name", () => {
  expect(found({})).toEqual(["digest", "backup", "report", "billing", "export", "legacy"]);
});

test("a job is found under each state that it is in", () => {
  expect(["failing", "not-ready", "paused", "trouble"].map((state) => found({ state }))).toEqual([
    ["digest", "backup"],
    ["digest"],
    ["digest", "report"],
    ["digest", "backup"],
  ]);
});

test.for([
  ["MAIL/dig", ["digest"]],
  ["exited with", ["digest", "backup"]],
  ["holidays", ["digest"]],
  ["vendor  paused", ["digest"]],
  ["silenced bob", ["backup"]],
  ["lock ledger", ["export"]],
  ["running", ["billing"]],
  ["observed", ["legacy"]],
  ["tokyo 03:00", ["report"]],
  ["stopped", ["report"]],
  ["when triggered", ["digest"]],
  [showTime("2031-05-06T12:00:00Z"), ["digest"]],
  ["undefined", []],
])("a search for %j finds %j", ([q, names]) => expect(found({ q })).toEqual(names));

test("each count is what its choice would find, with the other filters as they are", () => {
  for (const place of [{}, { namespace: "mail" }, { state: "paused" }, { namespace: "shop", q: "exited" }]) {
    const { byState, byNamespace } = select(entries, place);
    for (const state of ["", "trouble", "failing", "paused", "active"])
      expect(byState.get(state) ?? 0).toBe(found({ ...place, state }).length);
    for (const namespace of ["", "mail", "shop"])
      expect(byNamespace.get(namespace) ?? 0).toBe(found({ ...place, namespace }).length);
  }
  expect(select(entries, { namespace: "mail" }).byState.get("failing")).toBe(1);
});

test("the headline follows the namespace", () => {
  expect([undefined, "shop", "gone"].map((namespace) => headlineOf(entries, namespace))).toEqual([
    "2 of 6 jobs need a look",
    "1 of 5 jobs in shop needs a look",
    "0 jobs in gone",
  ]);
});

test("an update does no work for the jobs that it leaves as they were", () => {
  const order = troubleFirst(NOON);
  const [before, after] = [order(jobs), order(jobs.with(3, summaryOf(failed)))];
  expect(after.filter((entry) => !before.includes(entry)).map(({ key }) => key)).toEqual(["shop/backup"]);
});
