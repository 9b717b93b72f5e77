// Calendars, and the fields that lean on the operator, in a manifest file.
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { render } from "../../../cli/manifests/render.js";
import { readScheduledJobs } from "../../../cli/manifests/scheduled-jobs.js";
import { readJobs } from "../../../cli/preview/read.js";
import { tell } from "../../../cli/output.js";
import { folderWith } from "../../support/cli.js";

vi.mock("../../../cli/output.js");

const object = (kind: string, metadata: string, spec: string) =>
  `apiVersion: cronward.dev/v1\nkind: ${kind}\nmetadata: { ${metadata} }\nspec:\n  ${spec}\n`;
const calendar = (days = "{ date: 2027-01-01 }", metadata = "name: days") =>
  object("Calendar", metadata, `days:\n  - ${days}`);
const job = (spec: string, metadata = "name: a-b") => object("ScheduledJob", metadata, `{ image: a, ${spec} }`);
const daily = (spec = "except: [calendar: days]", metadata?: string) => job(`schedule: "@daily", ${spec}`, metadata);

const fileOf = async (documents: string[]) => join(await folderWith({ "a.yaml": documents.join("---\n") }), "a.yaml");
const daysIn = async (...documents: string[]) =>
  readScheduledJobs(await fileOf(documents), (_job, find) => find("days")?.days);

async function notesOn(...documents: string[]) {
  vi.mocked(tell).mockClear();
  await render({ filename: await fileOf(documents), runnerImage: "runner", namespace: "default" });
  return vi.mocked(tell).mock.calls.flat();
}

test("a Calendar may follow its job, with unquoted dates and any text for a name", async () => {
  expect(await daysIn(daily(), calendar("{ date: 2027-01-01, to: 2027-01-02, name: “New Year” }"))).toEqual([
    [{ date: "2027-01-01", to: "2027-01-02", name: "“New Year”" }],
  ]);
});

test("a job finds the Calendar of its own namespace first", async () => {
  const calendars = ["x", "y"].map((name) =>
    calendar(`{ date: 2027-01-01, name: in-${name} }`, `name: days, namespace: ns-${name}`),
  );
  const jobs = ["y", "z"].map((name) => daily(undefined, `name: a, namespace: ns-${name}`));
  expect((await daysIn(...calendars, ...jobs)).map(([{ name }]) => name)).toEqual(["in-y", "in-x"]);
});

test("a preview takes the Calendars of several files as it does those of one", async () => {
  const [theirs, ours] = await Promise.all(
    ["theirs", "ours"].map((name) =>
      fileOf([calendar(`{ date: 2027-01-01, name: ${name} }`, `name: days, namespace: ${name}`)]),
    ),
  );
  const jobs = await fileOf([daily()]);
  const [{ agenda }] = await readJobs([theirs, ours, jobs], "ours");
  expect(agenda.exceptionAt(Date.parse("2027-01-01"))).toContain("(ours)");
  await expect(readJobs([ours, ours, jobs], "ours")).rejects.toThrow("an earlier Calendar has this name");
});

test("a preview asks for more files only if they could mend the chain", async () => {
  const cycle = await fileOf([job("after: [d]", "name: c"), job("after: [c]", "name: d")]);
  await expect(readJobs([cycle], "default")).rejects.toThrow(/Remove one of these links.$/);
  await expect(readJobs([await fileOf([job("after: [c]")])], "default")).rejects.toThrow("Give each file");
});

test("another group's Calendar is passed over", async () => {
  expect(await daysIn(calendar().replace("cronward.dev", "example.com"), daily())).toEqual([undefined]);
});

test.for([
  [[calendar("date: 2027-02-30")], /a.yaml:6: days.0.date: /],
  [[calendar("date: 20270101")], /a.yaml:6: days.0.date: /],
  [[calendar("{ date: 2027-02-02, to: 2027-02-01 }")], /a.yaml:6: days.0: the range is reversed/],
  [[calendar("{ date: 2027-02-02, until: 2027-02-03 }")], /days.0.until: a Calendar has no such field/],
  [[calendar().replace("Calendar", "calender")], /a.yaml:2: .*Write "kind: Calendar"/],
  [[calendar().replace("Calendar", "Holidays")], /a.yaml:2: .*Write "kind: Calendar"/],
  [[calendar().replace("cronward.dev", "cronward.de")], /a.yaml:1: apiVersion: /],
  [[calendar(), calendar()], /a.yaml:10: metadata.name: an earlier Calendar/],
  [[job("after: [a_b]")], /a.yaml:5: spec.after: a job cannot run after itself/],
  [[job("after: [d]", "name: c"), job("after: [c]", "name: d")], /Job "c": after: the chain has a cycle/],
  [[daily("retries: 1", "name: c"), job("after: [c, a-b]", "name: d")], /Job "d": after: the chain has 2 heads/],
  [[calendar(), calendar(undefined, "name: days, namespace: default")], /an earlier Calendar/],
  [[daily("except: [date: 2027-02-30]")], /a.yaml:5: except.0.date: /],
  [[daily("except: [during: '61 * * * *']")], /a.yaml:5: except.0.during: /],
  [[daily("except: [during: '* * * * *']")], /a.yaml:5: except: it leaves no occurrence/],
  [[daily("notBefore: 2027-02-02, notAfter: 2027-02-01")], /a.yaml:5: notAfter: .* before notBefore/],
  [[daily("pool: { name: a, size: 0 }")], /a.yaml:5: pool.size: it must be at least 1/],
])("render refuses case %#", async ([documents, message]) => {
  await expect(notesOn(...documents, daily("retries: 1"))).rejects.toThrow(message);
});

test("render says what the operator adds, and nothing of a plain job", async () => {
  expect(await notesOn(calendar(), daily("retries: 1"))).toEqual([]);
  expect(await notesOn(daily(), job("after: [c], pool: { name: db, size: 1 }"))).toEqual([
    expect.stringContaining("a-b: except: to skip"),
    expect.stringContaining('the Calendar "days" is not in the file'),
    expect.stringContaining("a-b: after: "),
    expect.stringContaining("a-b: pool: "),
  ]);
});
