import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { descriptionOf, tiesOf } from "../../../cli/cluster/describe.js";
import { checkCrds } from "../../../cli/cluster/installation-checks.js";
import { checkPools, checkRuns } from "../../../cli/cluster/job-checks.js";
import { viewOf } from "../../../cli/cluster/job-view.js";
import { tableLines } from "../../../cli/output.js";
import { chainTable } from "../../../cli/views/chain.js";
import { factRows } from "../../../cli/views/description.js";
import { historyTable } from "../../../cli/views/history.js";
import { listTable } from "../../../cli/views/list.js";
import { specSchema } from "../../../core/resource/spec.js";
import { zoneOfJob } from "../../../core/job-timing.js";
import { waitsAmong } from "../../../core/waits.js";
import { readTime } from "../../../core/written-time.js";
import { ROOT } from "../../harness/paths.js";
import { diamond, failed, MONDAY, ruledOut, step, succeeded, TUESDAY } from "../../support/chains.js";
import { NOON } from "../../support/objects.js";

const among = (jobs) => ({ waitsOf: waitsAmong(jobs) });
const lines = (rows) => rows.map((row) => row.map((cell) => cell?.text ?? cell ?? "-").join(" | "));
const chainOf = (job, jobs, at?: string) => tiesOf(job, jobs, among(jobs), at && readTime(at)).chain;
const factsOf = (job, jobs = [job]) =>
  lines(factRows({ ...descriptionOf(job, among(jobs)), ...tiesOf(job, jobs, among(jobs)) }, NOON));

function drawn(job, jobs, at?: string) {
  const layout = { name: job.metadata.name, zone: zoneOfJob(job), now: NOON };
  const { headings, rows } = chainTable(chainOf(job, jobs, at), layout);
  return tableLines(headings, rows);
}

describe("a chain's drawing", () => {
  const open = (more) => ({ scheduledTime: TUESDAY, trigger: "Schedule", jobName: "open", ...more });
  const took = (end: string) => succeeded(TUESDAY, { startTime: TUESDAY, endTime: `2027-06-01T${end}Z` });
  const jobs = diamond(
    [took("07:02:10"), succeeded(MONDAY)],
    { runs: [failed(MONDAY)], active: [open({ admitted: true, startTime: "2027-06-01T11:57:00Z" })] },
    [took("07:00:41"), succeeded(MONDAY)],
    { runs: [ruledOut(MONDAY)], active: [open({ waiting: { reason: "Upstream", message: "It runs after both." } })] },
  );

  test.for(jobs)("of a diamond is the same from $metadata.name, and of the newest occurrence", (job) => {
    expect(drawn(job, [step("other", []), ...jobs])).toEqual([
      "STEP           AFTER             VERDICT              DURATION   MESSAGE",
      "extract        -                 Succeeded            2m 10s     -",
      "├─ invoice     -                 Running              3m         -",
      "└─ ledger      -                 Succeeded            41s        -",
      "   └─ report   invoice, ledger   Waiting (Upstream)   -          It waits for invoice.",
    ]);
  });

  test("is as the manual shows it", () => {
    expect(readFileSync(join(ROOT, "docs/cli.md"), "utf8")).toContain(drawn(jobs[3], jobs).join("\n"));
  });

  test.for(["2027-05-31", "2027-05-31T09:00", "2027-05-31T07:00Z"])("reads --at %s in the head's zone", (at) => {
    const verdicts = chainOf(jobs[3], jobs, at).steps.map(({ run }) => run.verdict);
    expect(verdicts).toEqual(["Succeeded", "Failed", "Succeeded", "Skipped"]);
  });

  test("refuses a time that it cannot tell of", () => {
    const twice = diamond([succeeded(), succeeded("2027-06-01T05:00:00Z")]);
    const alone = step("alone", []);
    expect(() => drawn(jobs[0], jobs, "2027-05-31T07:00")).toThrow("The newest is of 2027-06-01T09:00:00+02:00");
    expect(() => drawn(twice[0], twice, "2027-06-01")).toThrow("That day has several occurrences");
    expect(() => drawn(alone, [alone], "2027-06-01")).toThrow("alone is in none");
    expect(chainOf(alone, [alone, ...jobs])).toBeUndefined();
  });

  test("finds a moved occurrence by its first time", () => {
    const moved = diamond([succeeded(TUESDAY, { movedFrom: MONDAY })]);
    expect(chainOf(moved[0], moved, "2027-05-31").scheduledTime).toBe(TUESDAY);
  });

  test("takes no entry for several occurrences for the verdict of a trigger", () => {
    const paused = succeeded(TUESDAY, { verdict: "Skipped", count: 2, firstScheduledTime: MONDAY });
    const triggered = diamond([paused], [succeeded("2027-05-31T12:00:00Z", { trigger: "Manual" })]);
    expect(chainOf(triggered[0], triggered, "2027-05-31T14:00").steps[0].run).toBeUndefined();
  });

  test("of a fan-out of 50 shares a row among those that fared alike", () => {
    const fan = Array.from({ length: 50 }, (_, index) => index + 1).flatMap((n) => [
      step(`bill-${n}`, ["extract"], { runs: [n === 17 ? failed() : succeeded()] }),
      step(`mail-${n}`, [`bill-${n}`], { runs: [n === 17 ? ruledOut() : n === 30 ? failed() : succeeded()] }),
    ]);
    const all = [
      step("extract", [], { runs: [succeeded()] }),
      step("undo", ["extract"], {}, { runIf: "Failed" }),
      ...fan,
    ];
    expect(drawn(fan[8], all).map((line) => line.replace(/(\w|-) {3,}/g, "$1 | "))).toEqual([
      "STEP | AFTER | VERDICT | DURATION | MESSAGE",
      "extract | - | Succeeded | - | -",
      "├─ bill-1, bill-2 and 46 more | - | Succeeded | - | -",
      "│  ├─ mail-1, mail-2 and 45 more | - | Succeeded | - | -",
      "│  └─ mail-30 | bill-30 | Failed (ExitCode)    - | It exited with 3.",
      "├─ bill-5 | - | Succeeded | - | -",
      "│  └─ mail-5 | - | Succeeded | - | -",
      "├─ bill-17 | - | Failed (ExitCode)    - | It exited with 3.",
      "│  └─ mail-17 | - | Skipped (Upstream)   - | Its parent failed.",
      "└─ undo | if Failed | - | - | -",
    ]);
  });

  test("has each step of a broken chain once", () => {
    const broken = [step("a", ["b"]), step("b", ["a", "gone"]), step("c", ["b"])];
    expect(drawn(broken[0], broken).map((line) => line.split(/(?<=\w) {3,}/)[0])).toEqual([
      "STEP",
      "a",
      "└─ b",
      "   └─ c",
    ]);
  });
});

test("a step has `after` for its schedule and its head's zone, and a move is shown", () => {
  const job = step("report", ["invoice", "ledger"], { runs: [succeeded(TUESDAY, { movedFrom: MONDAY })] });
  const view = viewOf(job, among([job]));
  expect(lines(listTable([view], { now: NOON, isWide: true }).rows)[0]).toMatch(
    "report | after invoice, ledger | Europe/Berlin",
  );
  const { headings, rows } = historyTable([view], { now: NOON, idHeading: "JOB" });
  expect(lines([headings, ...rows].map((row) => row.slice(0, 2)))).toEqual([
    "SCHEDULED | MOVED FROM",
    "2027-06-01T09:00:00+02:00 | 2027-05-31T09:00:00+02:00",
  ]);
  expect(factsOf(job)).toContain("Schedule: | after invoice, ledger, in Europe/Berlin");
});

test("describe shows exceptions, bounds and the end", () => {
  const except = [{ calendar: "holidays" }, { during: "* * * * SAT" }, { date: "2027-05-01", to: "2027-05-03" }];
  const spec = { except, whenExcepted: "NextDay", notAfter: "2027-05-31" };
  expect(factsOf(step("payroll", [], { state: "Ended" }, spec)).slice(3, 11)).toEqual([
    "Except: | The Calendar holidays",
    " | During * * * * SAT",
    " | 2027-05-01 to 2027-05-03",
    "When excepted: | The run moves to the next allowed day.",
    "Not after: | 2027-05-31",
    "Lock: | payroll",
    "State: | Ended",
    "Next run: | None: its schedule has ended.",
  ]);
});

describe("a pool", () => {
  const member = (name: string, run: object, size = 2) =>
    step(name, [], { active: [{ jobName: `${name}-1`, ...run }] }, { pool: { name: "tenants", size } });
  const since = (inLineSince: string) => ({ inLineSince, waiting: { reason: "Pool", message: "It is full." } });
  const jobs = [
    member("a", since(TUESDAY)),
    member("b", { admitted: true }),
    member("c", since(MONDAY)),
    member("d", { waiting: { reason: "Lock", message: "" } }),
    member("e", { admitted: true }, 3),
  ];

  test("shows its size, its holders and the run's place", () => {
    expect(factsOf(jobs[0], jobs).slice(4, 8)).toEqual([
      "Pool: | tenants: 2 of 2 slots taken, 2 waiting",
      " | Held by b-1, e-1.",
      " | This job's run is number 2 in line.",
      expect.stringContaining("disagree on its size"),
    ]);
  });

  test("is a warning in doctor only if its jobs disagree, and a wait for it is no problem", () => {
    const levels = (findings) => findings.map(({ level }) => level);
    expect([jobs, jobs.slice(0, 4), [step("alone", [])]].map(checkPools).map(levels)).toEqual([
      ["warning"],
      ["ok"],
      [],
    ]);
    expect(levels(checkRuns(jobs))).toEqual(["ok"]);
  });

  test("has a line in each namespace, and no place is told unless all jobs are known", () => {
    const elsewhere = member("f", since(MONDAY));
    elsewhere.metadata.namespace = "other";
    expect(waitsAmong([elsewhere, ...jobs])(jobs[0])).toMatchObject([{ position: 2 }]);
    expect(waitsAmong([jobs[0]], false)(jobs[0])).toMatchObject([{ position: undefined }]);
  });
});

test("doctor notices that the CRD of Calendars is missing", async () => {
  const schema = { openAPIV3Schema: { properties: { spec: { properties: specSchema.shape } } } };
  const client = { get: async () => ({ spec: { versions: [{ schema }] } }), find: async () => undefined };
  expect(await checkCrds({ client })).toEqual([
    { level: "problem", message: "The CRD calendars.cronward.dev is missing. Upgrade the chart." },
  ]);
});
