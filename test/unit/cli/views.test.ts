import { describe, expect, test } from "vitest";
import { checkAlerts, checkAnnotations, checkToggle } from "../../../cli/cluster/job-checks.js";
import { waitsAmong } from "../../../core/waits.js";
import { descriptionOf } from "../../../cli/cluster/describe.js";
import { viewOf } from "../../../cli/cluster/job-view.js";
import { factRows } from "../../../cli/views/description.js";
import { historyTable } from "../../../cli/views/history.js";
import { isFailing, listTable, stateCell } from "../../../cli/views/list.js";
import { incidentAt } from "../../support/incident.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";

const jobs = incidentAt(NOON);
const { failed, hung, waiting, stopped } = jobs;
const surroundings = { waitsOf: waitsAmong(Object.values(jobs)) };
const view = (job) => viewOf(job, surroundings);
const withStatus = (job, status: object) => ({ ...job, status: { ...job.status, ...status } });
const lines = (rows) => rows.map((row) => row.map((cell) => cell?.text ?? cell ?? "-").join(" | "));

describe("list", () => {
  test("shows what runs, what waits and why, with times in each job's zone", () => {
    const { headings, rows } = listTable(Object.values(jobs).map(view), { now: NOON });
    expect(lines([headings, ...rows])).toEqual([
      "NAME | SCHEDULE | STATE | LAST VERDICT | LAST SUCCESS | NEXT RUN | WHY",
      "backup | 0 3 * * * | Active | Failed (ExitCode) | 1d 8h ago | 2027-06-02T05:00:00+02:00 | Alerts are silenced until 2027-06-01T16:00:00+02:00: disk on order (by bob)",
      "billing | 0 3 * * * | Running 3h 12m (usually 2m) | Succeeded | 1d 3h ago | 2027-06-02T03:00:00Z | -",
      "export | 0 3 * * * | Waiting | - | - | 2027-06-02T03:00:00Z | Waiting (Lock): It waits for the lock ledger. It is held by billing-2.",
      "report | 0 3 * * * | Disabled | Failed (Stopped) | - | - | Scheduling is disabled for the namespace: migration (by dave)",
    ]);
  });

  const run = (more: object) => ({ admitted: true, startTime: "2027-06-01T11:57:00Z", ...more });
  test.for([
    [{ active: [run({})] }, "Running 3m"],
    [{ active: [run({ isSlow: true })] }, { text: "Running 3m (slow)", color: "red" }],
    [{ active: [run({ startTime: undefined })] }, "Running"],
    [{ active: [run({ startTime: "2027-06-01T12:00:09Z" })] }, "Running 0s"],
    [{ active: [run({ stopping: {} })] }, "Stopping 3m"],
    [{ active: [run({ waiting: { reason: "Pending", message: "" } })] }, "Waiting"],
    [{ active: [{}, run({ startTime: "2027-06-01T11:59:00Z" }), run({})] }, "Running 3m +2"],
    [{ active: [run({})], state: "Disabled" }, "Disabled, Running 3m"],
  ])("gives %j the state %j", ([status, cell]) => {
    expect(stateCell(view(withStatus(hung, status)), NOON)).toEqual(cell);
  });

  test.for([
    [undefined, "this job: mine"],
    ["2027-06-01T15:00:00Z", "this job until 2027-06-01T15:00:00Z"],
    ["2027-06-01T14:00:00Z", "the cluster until 2027-06-01T14:00:00Z"],
    ["2027-06-01T13:00:00Z", "the cluster until 2027-06-01T14:00:00Z"],
  ])("tells of the pause that ends last, where the job's own ends at %s", ([until, text]) => {
    const others = [{ level: "job", reason: "mine", until }];
    const disabled = { level: "cluster", reason: "upgrade", until: "2027-06-01T14:00:00Z", others };
    expect(lines(listTable([view(withStatus(hung, { disabled }))], { now: NOON }).rows)[0]).toContain(text);
  });

  test("takes a stop for no failure", () => {
    expect([failed, hung, stopped, withStatus(hung, { state: "NotReady" })].map(view).map(isFailing)).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect(listTable([view(stopped)], { now: NOON }).rows[0]).toContainEqual({
      text: "Failed (Stopped)",
      color: "yellow",
    });
  });
});

test("history has the open runs first, and names who asked or stopped", () => {
  const rowsOf = (job) => lines(historyTable([view(job)], { now: NOON, idHeading: "JOB" }).rows);
  expect([hung, waiting, stopped].flatMap(rowsOf)).toEqual([
    "2027-06-01T08:48:00Z | Schedule | Running | - | 3h 12m | billing-2 | It started at 2027-06-01T08:48:00Z (usually 2m).",
    "2027-05-31T08:48:00Z | Schedule | Succeeded | - | 2m | billing-1 | -",
    "2027-06-01T11:55:00Z | Manual | Waiting | Lock | - | export-m1 | carol | Waiting (Lock): It waits for the lock ledger. It is held by billing-2.",
    "2027-06-01T20:00:00+09:00 | Schedule | Failed | Stopped | 2m | report-1 | alice | It was stopped.",
  ]);
});

test.for([
  ["Missed", "2027-06-01T20:00:00+09:00"],
  ["Failed", "2027-06-01T11:00:00Z"],
])("a time in the message of a %s run is shown as %s", ([verdict, time]) => {
  const run = { ...stopped.status.runs[0], verdict, message: "It was to end at 2027-06-01T11:00:00Z." };
  const job = descriptionOf(withStatus(stopped, { runs: [run], lastFailure: run }), surroundings);
  for (const rows of [historyTable([job], { now: NOON, idHeading: "JOB" }).rows, factRows(job, NOON)])
    expect(lines(rows).join("\n")).toContain(`It was to end at ${time}.`);
});

const MALFORMED = { type: "AnnotationsValid", status: "False", reason: "Malformed", message: "It is no time." };

test.for([
  [failed, "Schedule: | At 03:00 (0 3 * * *), in Europe/Berlin"],
  [
    failed,
    "Told: | Of failures: team@example.com\n | Channels: pager\n | The job names nobody, so these come from its namespace",
  ],
  [failed, "Silenced: | Alerts are silenced until 2027-06-01T16:00:00+02:00: disk on order (by bob)"],
  [failed, "Runbook: | https://wiki.example.com/backup"],
  [failed, "Last failure: | 2027-06-01T05:00:00+02:00: Failed (ExitCode). It exited with 3.\n | 1 failure in a row"],
  [
    stopped,
    "migration (by dave)\n | Scheduling is disabled for this job until 2027-06-01T22:00:00+09:00: no reason given (by alice)",
  ],
  [stopped, "Told: | Nobody."],
  [withStatus(hung, { conditions: [MALFORMED] }), "Problems: | AnnotationsValid is False (Malformed): It is no time."],
  [scheduledJob({ schedule: "61 * * * *", timeZone: "Mars" }), "Schedule: | 61 * * * *, in Mars"],
])("describe says what it knows, case %#", ([job, text]) => {
  expect(lines(factRows(descriptionOf(job, surroundings), NOON)).join("\n")).toContain(text);
});

describe("doctor", () => {
  const settings = (data: object, annotations = {}) => ({ metadata: stored("cronward", NOON, { annotations }), data });
  const SMTP = { SMTP_HOST: "mail" };
  const unsilenced = withStatus(failed, { silenced: undefined });

  test.for([
    [settings(SMTP), [hung, unsilenced], "ok", "somebody"],
    [undefined, [hung], "ok", "somebody"],
    [settings({}), [unsilenced], "ok", "somebody"],
    [settings({ ...SMTP, CRONWARD_ALLOWED_DOMAINS: "a.test,Example.com" }), [hung], "ok", "somebody"],
    [undefined, [hung, waiting, stopped], "warning", "of shop/export, shop/report would reach nobody"],
    [settings({}), [hung], "warning", "shop/billing would reach nobody. No mail is sent"],
    [settings({ ...SMTP, CRONWARD_ALLOWED_DOMAINS: "a.test" }), [hung], "warning", "only to a.test"],
    [settings(SMTP), [failed], "warning", "shop/backup: Alerts are silenced until"],
  ])("tells whose failures would reach nobody, case %#", ([settings, jobs, level, text]) => {
    expect(checkAlerts(settings, jobs)).toEqual([{ level, message: expect.stringContaining(text) }]);
  });

  test.for([
    ["2027-06-01T14:00:00Z", "warning", "disabled for the cluster until 2027-06-01T14:00:00Z"],
    ["2027-06-01T11:00:00Z", "ok", "enabled"],
    ["soon", "problem", '"soon" is no time'],
  ])("reads the cluster's pause until %s", ([until, level, text]) => {
    const paused = settings({}, { "cronward.dev/scheduling-disabled-until": until });
    expect(checkToggle(paused, [], NOON)).toEqual([{ level, message: expect.stringContaining(text) }]);
  });

  test("names a job's own pause behind a wider one", () => {
    expect(checkToggle(settings({}), [stopped], NOON).map(({ message }) => message.split(":")[0])).toEqual([
      "shop",
      "shop/report",
    ]);
  });

  test("says a malformed annotation once for all its jobs", () => {
    expect(checkAnnotations([failed, hung].map((job) => withStatus(job, { conditions: [MALFORMED] })))).toEqual([
      { level: "problem", message: "shop/backup, shop/billing: It is no time." },
    ]);
  });
});
