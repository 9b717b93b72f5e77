import { describe, expect, test } from "vitest";
import { WaveProgress } from "../../../cli/cluster/wave-progress.js";
import { exitCodeOf, exitCodeOfStep } from "../../../cli/verdicts.js";
import { Relatives } from "../../../core/relatives.js";
import { runJobName } from "../../../core/names.js";
import { isOnly, requestHash, requestOn } from "../../../core/requests.js";
import { diamond, failed, ruledOut, step, succeeded, TUESDAY } from "../../support/chains.js";
import { cronward } from "../../support/cli.js";
import { startScriptedCluster } from "../../support/scripted-cluster.js";

describe("a wave's progress", () => {
  const first = succeeded(TUESDAY, { trigger: "Manual", jobName: "first" });
  const ofWave = { scheduledTime: TUESDAY, trigger: "Manual", origin: "first" };
  const [ended, running] = [[succeeded(TUESDAY, ofWave)], { active: [{ ...ofWave, admitted: true }] }];
  const awaiting = { active: [{ ...ofWave, awaitsParents: true }] };
  const owing = { runs: [first], ledger: { owed: [{ ...ofWave, verdict: "Succeeded", time: TUESDAY }] } };

  /** What is told at each moment, until a step has to be waited for. */
  function told(moments, scheduledTime?: string) {
    const progress = new WaveProgress([{ job: moments[0][0], jobName: "first", scheduledTime }]);
    return moments.map((jobs) => {
      const lines = [];
      for (let next; next?.is !== "waiting"; lines.push(`${next.job.metadata.name} ${next.is}`)) {
        next = progress.next(new Relatives(jobs));
        if (!next) return [...lines, "over"].join(", ");
      }
      return lines.join(", ");
    });
  }

  test("goes down the chain, and outlasts the moment at which no step has it", () => {
    expect(
      told([diamond(owing), diamond([first], awaiting, running, awaiting), diamond([first], ended, ended, ended)]),
    ).toEqual([
      "extract ended, invoice waiting",
      "ledger running, invoice waiting",
      "invoice ended, report ended, over",
    ]);
  });

  test("tells of a step after its parents, in whatever order they are listed", () => {
    const [head, ...rest] = diamond([first], ended, ended, ended);
    expect(told([[head, ...rest.reverse()]])).toEqual([
      "extract ended, ledger ended, invoice ended, report ended, over",
    ]);
  });

  test("does not wait for a job that is newer, is being deleted, or is beside it", () => {
    const [newer, leaving] = [step("newer", ["extract"]), step("leaving", ["extract"])];
    newer.metadata.creationTimestamp = "2027-06-01T07:00:01Z";
    leaving.metadata.deletionTimestamp = TUESDAY;
    const jobs = [step("extract", [], owing), newer, leaving, step("beside", ["other"]), step("other", [])];
    expect(told([jobs])).toEqual(["extract ended, over"]);
  });

  test("tells of a step that was deleted, or whose verdict is gone", () => {
    const later = diamond([first]).filter(({ metadata }) => metadata.name !== "invoice");
    expect(told([diamond([first], awaiting, awaiting), later])[1]).toBe("invoice deleted, ledger forgotten, over");
  });

  test("knows a step that a rerun has passed", () => {
    const jobs = diamond([first], [succeeded()]);
    jobs[1].status.ledger.waves.origins = ["first"];
    expect(told([jobs], TUESDAY)).toEqual(["extract ended, invoice passed, over"]);
  });
});

test("a skip fails the command only at the job that was asked for, and never if the job declined", () => {
  const runs = [succeeded(), failed(), ruledOut(), ruledOut(TUESDAY, { reason: "Declined", exitCode: 75 })];
  expect([runs.map(exitCodeOf), runs.map(exitCodeOfStep)]).toEqual([
    [0, 3, 1, 0],
    [0, 3, 0, 0],
  ]);
});

describe.concurrent("against a scripted API server", () => {
  /** Its operator takes each request, and gives the job and those in `below` their verdicts at once. */
  async function open(jobs, onTestFinished, below = {}) {
    const cluster = await startScriptedCluster(jobs);
    onTestFinished(cluster.close);
    const requests = [];
    cluster.onPatch = (job, annotations) => {
      const [key, value] = Object.entries(annotations)[0];
      requests.push([job.metadata.name, requestOn({ ...job.metadata, annotations }, key)]);
      job.status.ledger.requests = [requestHash(key, value)];
      const origin = runJobName(job.metadata, key.endsWith("rerun") ? "Rerun" : "Manual", value);
      (job.status.runs ??= []).unshift(succeeded(TUESDAY, { jobName: origin }));
      for (const { metadata, status } of jobs) {
        if (below[metadata.name]) (status.runs ??= []).unshift({ ...below[metadata.name], origin });
      }
    };
    return { cluster, requests, ask: (...args: string[]) => cronward(args, { env: cluster.env }) };
  }

  test("trigger --wait exits as the step that failed", async ({ expect, onTestFinished }) => {
    const below = { invoice: failed(), ledger: succeeded(), report: ruledOut() };
    const { code, stderr } = await (await open(diamond(), onTestFinished, below)).ask("trigger", "extract", "--wait");
    expect(code).toBe(3);
    expect(stderr.trim().split("\n").slice(-4)).toEqual([
      "extract: Succeeded.",
      "invoice: Failed (ExitCode). It exited with 3.",
      "ledger: Succeeded.",
      "report: Skipped (Upstream). Its parent failed.",
    ]);
  });

  test("--only marks the request, which still holds for its job", async ({ expect, onTestFinished }) => {
    const { ask, requests } = await open(diamond(), onTestFinished);
    expect(await ask("trigger", "extract", "--only")).toMatchObject({ code: 0 });
    expect(isOnly(requests[0][1])).toBe(true);
  });

  test("rerun of the head resumes at each side that failed", async ({ expect, onTestFinished }) => {
    const { ask, requests } = await open(diamond([succeeded()], [failed()], [failed()], [ruledOut()]), onTestFinished);
    const { code, stdout } = await ask("rerun", "extract");
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^Resuming the chain of extract at invoice, ledger.*\nRerunning invoice for 2027-06-01T09:00/,
    );
    expect(requests.map(([name, value]) => [name, value.split("/")[0], isOnly(value)])).toEqual([
      ["invoice", TUESDAY, false],
      ["ledger", TUESDAY, false],
    ]);
  });

  const holidays = { spec: { days: [{ date: "2026-06-02" }] } };
  const withHolidays = () => [
    step("extract", [], {}, { except: [{ calendar: "holidays" }] }),
    step("invoice", ["extract"]),
  ];
  const BACKFILL = ["backfill", "invoice", "--from", "2026-06-01", "--to", "2026-06-03"];

  test("a step's backfill goes by its head's agenda", async ({ expect, onTestFinished }) => {
    const { ask, cluster } = await open(withHolidays(), onTestFinished);
    cluster.others["/apis/cronward.dev/v1/namespaces/shop/calendars/holidays"] = 404;
    cluster.others["/apis/cronward.dev/v1/namespaces/cronward/calendars/holidays"] = holidays;
    expect(await ask(...BACKFILL, "--dry-run")).toMatchObject({
      stdout: "2026-06-01T07:00:00Z\n2026-06-03T07:00:00Z\n",
    });
  });

  test("a backfill is made without the right to read its Calendar", async ({ expect, onTestFinished }) => {
    const { ask, requests } = await open(withHolidays(), onTestFinished);
    expect(await ask(...BACKFILL, "--only")).toMatchObject({ code: 0, stderr: expect.stringContaining("cannot read") });
    expect(JSON.parse(requests[0][1])).toMatchObject({
      id: expect.stringMatching(/@only$/),
      from: "2026-05-31T22:00:00Z",
    });
  });

  test("a rerun that its parents rule out is not asked for", async ({ expect, onTestFinished }) => {
    const { ask, requests } = await open(
      diamond([succeeded()], [failed()], [succeeded()], [ruledOut()]),
      onTestFinished,
    );
    const { code, stderr } = await ask("rerun", "report", "--at", "2027-06-01");
    expect([code, stderr, requests]).toEqual([1, expect.stringContaining("invoice is Failed"), []]);
  });
});
