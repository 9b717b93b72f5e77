// What apply makes of a jobs file's Calendars and chains.
import { join } from "node:path";
import { expect, test } from "vitest";
import { planCalendars } from "../../../cli/shipping/calendars.js";
import { inChainOrder, notesOn } from "../../../cli/shipping/contents.js";
import { Origin } from "../../../cli/shipping/origin.js";
import { ApiError } from "../../../kube/api-error.js";
import { folderWith } from "../../support/cli.js";

const calendar = (name: string, dates: string[] = [], project = "shop") => ({
  metadata: { name, labels: { "cronward.dev/project": project }, annotations: { "cronward.dev/jobs-file": "jobs.ts" } },
  spec: { days: dates.map((date) => ({ date })) },
});

async function plan(existing, calendars, { others = [], prune = true } = {}) {
  const client = {
    list: () => (existing instanceof Error ? Promise.reject(existing) : Promise.resolve(existing)),
    apply: (_path, object) => Promise.resolve(object),
    delete: () => Promise.resolve(),
  };
  const origin = new Origin(join(await folderWith({}), "jobs.ts"));
  const release = { project: "shop", origin, calendars, scheduledJobs: [] };
  const { puts, removals, notes } = await planCalendars({ client, namespace: "shop" }, release, others, prune);
  const results = await Promise.all([...puts, ...removals].map((change) => change(true)));
  return [...results.flatMap(({ summary, details = [] }) => [summary, ...details]), ...notes];
}

test("Calendars are made, changed day by day, and pruned unless a job names them", async () => {
  const existing = [
    calendar("same"),
    calendar("edited", ["2027-02-01", "2027-03-01"]),
    calendar("old"),
    calendar("used"),
  ];
  const exported = [calendar("same"), calendar("edited", ["2027-01-01", "2027-02-01"]), calendar("new")];
  const others = [{ metadata: { name: "payroll" }, spec: { except: [{ calendar: "used" }] } }];
  expect(await plan([...existing, calendar("theirs", [], "blog")], exported, { others })).toEqual([
    "calendar/same unchanged",
    "calendar/edited configured",
    "spec.days: removed 2027-03-01",
    "spec.days: added 2027-01-01",
    "calendar/new created",
    "calendar/old pruned",
    "The Calendar used has left the file. --prune leaves it while jobs name it: payroll.",
  ]);
  expect(await plan([calendar("old")], [], { prune: false })).toEqual([expect.stringContaining("--prune deletes it")]);
});

test("another project's Calendar is not overwritten", async () => {
  await expect(plan([calendar("a", [], "blog")], [calendar("a")])).rejects.toThrow(
    /The Calendar a exists, and belongs to the project blog.* calendars.cronward.dev a /,
  );
});

test.for([
  [403, /refused/],
  [404, /no CRD/],
])("a %i for Calendars stops only a file that has some", async ([code, message]) => {
  expect(await plan(new ApiError(code, "refused"), [])).toEqual([]);
  await expect(plan(new ApiError(code, "refused"), [calendar("a")])).rejects.toThrow(message);
});

const jobsOf = (parents) => Object.entries(parents).map(([name, after]) => ({ name, options: { after } }));

test("parents are applied before their steps", () => {
  const jobs = jobsOf({ c: ["b-1", "a"], b_1: ["a"], a: undefined, z: ["elsewhere"] });
  expect(inChainOrder(jobs).map(({ name }) => name)).toEqual(["a", "z", "b_1", "c"]);
});

test.for([
  [{ c: ["a"], a: ["b"], b: ["a"] }, /^Job "a": after: .* cycle: a after b after a/],
  [{ a: undefined, b: undefined, c: ["a", "b", "elsewhere"] }, /^Job "c": after: .* 2 heads/],
])("the chain %j is refused", ([parents, message]) => {
  expect(() => inChainOrder(jobsOf(parents))).toThrow(message);
});

test("what is not in the file gets one note", () => {
  const head = { name: "a_1", options: { except: [{ calendar: "here" }, { calendar: "shared" }] } };
  const jobs = [head, ...jobsOf({ b: ["a-1", "x"], c: ["x"] })];
  expect(notesOn({ jobs, calendars: new Map([["here", {}]]) })).toEqual([
    expect.stringMatching(/Calendar "shared" is not in the file.*: a_1\.$/),
    expect.stringMatching(/job "x" is not in the file.*: b, c\.$/),
  ]);
});
