import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { formatTime, HOUR, MINUTE } from "../../../core/time.js";
import { HOLD, PATIENCE, Project } from "./project.js";

const SLOW = { execute: "await untilAborted(context.signal);" };

describe("cronward local run", () => {
  it("runs a minute once, also when called twice at once, and lists the verdict", async () => {
    const project = new Project({ sync: { execute: "note(context.runId);" } });
    const results = await Promise.all([project.local("run"), project.local("run")]);
    expect(results).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(project.notes).toEqual(["sync", `sync-${project.minute / MINUTE}`]);
    expect((await project.local("list")).stdout).toMatch(/^sync .* Active +Succeeded +\w+ ago +\d{4}-/m);
  });

  it("retries, and sends one mail with the log", async () => {
    const configure = `.retries(1).emailOnFailure(["oncall@example.com"]).env([{ name: "WHO", value: "north" }])`;
    const project = new Project({ sync: { configure, execute: `throw new Error(process.env.WHO + " is closed");` } });
    const { mails } = await project.startMailServer();
    await project.local("run");
    expect(project.notes).toEqual(["sync", "sync"]);
    expect(mails).toMatchObject([
      {
        subject: "[cronward] sync: Failed (ExitCode) - exit code 1: north is closed",
        recipients: ["oncall@example.com"],
      },
    ]);
    expect(mails[0]?.text).toMatch(/End of the log:[^]*north is closed/);
  });

  it("logs and mails the runs that an outage took", async () => {
    const project = new Project({ sync: { configure: `.emailOnFailure(["oncall@example.com"])` } });
    project.lastSeen(["sync"], project.minute - 4 * HOUR);
    const { mails } = await project.startMailServer();
    expect((await project.local("run")).stderr).toContain(`3 runs up to ${formatTime(project.minute - HOUR)}: Missed`);
    expect(project.notes).toEqual(["sync"]);
    expect(mails).toMatchObject([
      { subject: expect.stringContaining("[cronward] sync: 3 runs Missed (DeadlinePassed) - No scheduler") },
    ]);
    expect(mails[0]?.text).not.toMatch(/\blog\b/);
  });

  it("logs a failed mail and an option that needs a cluster, and gives a timeout its reason", async () => {
    const configure = `.email(["oncall@example.com"]).timeoutSeconds(1).serviceAccountName("shop")`;
    const project = new Project({ sync: { ...SLOW, configure } });
    (await project.startMailServer()).faults.message = "451 Try later";
    const { stderr } = await project.local("run");
    expect(stderr).toContain("only applies on a cluster: serviceAccountName");
    expect(stderr).toContain("Failed (Timeout)");
    expect(stderr).toMatch(/The mail about sync did not reach everyone.*Try later/);
  });

  it("runs nothing while disabled, and does not even load the jobs", async () => {
    const project = new Project({ sync: {} });
    await project.local("toggle", "disable", "--reason", "migration");
    const paused = await project.local("run", "--jobs", "absent.ts");
    expect(paused).toMatchObject({ code: 0, stderr: expect.stringMatching(/disabled: migration \(by .+\)/) });
    await project.local("toggle", "enable");
    await project.local("run");
    expect(project.notes).toEqual(["sync"]);
  });

  it("lists a suspended job as Suspended while scheduling is disabled", async () => {
    const project = new Project({ resting: { configure: ".suspend()" }, sync: {} });
    await project.local("toggle", "disable");
    const listed = JSON.parse((await project.local("list", "-o", "json")).stdout);
    expect(listed).toMatchObject([{ state: "Suspended" }, { state: "Disabled" }]);
  });

  it("reports and keeps a damaged state, and does not risk the minute again", async () => {
    const project = new Project({ sync: {} });
    project.write("var/state.json", '{"version": 1, "jo');
    expect(await project.local("run")).toMatchObject({ code: 1, stderr: expect.stringContaining("is damaged") });
    const copy = readdirSync(join(project.path, "var")).find((file) => file.includes("damaged"));
    expect(project.read(`var/${copy}`)).toBe('{"version": 1, "jo');
    expect(project.notes).toEqual([]);
  });

  it("leaves the state of a later release alone", async () => {
    const project = new Project({ sync: {} });
    project.write("var/state.json", '{"version": 2}');
    expect(await project.local("run")).toMatchObject({ code: 1, stderr: expect.stringContaining("Upgrade cronward") });
    expect(project.read("var/state.json")).toBe('{"version": 2}');
  });

  it("runs no job of a file that has a faulty one", async () => {
    const project = new Project({ good: {}, bad: { configure: `.timeZone("Mars/Olympus")` } });
    const { code, stderr } = await project.local("run");
    expect(stderr).toMatch(/^cronward: job bad: timeZone: .*\n$/);
    expect([code, project.notes]).toEqual([1, []]);
  });
});

describe("cronward local ticker", () => {
  it("stops after --max-jobs, and the next scheduler takes over what waits", async () => {
    const project = new Project({ a: { execute: `note("a ends");` }, b: {}, c: {} });
    const { stderr } = await project.local("ticker", "--workers", "1", "--max-jobs", "2");
    expect(project.notes).toEqual(["a", "a ends", "b"]);
    expect(stderr).toContain("wait for the next scheduler: c.");
    expect(await project.local("ticker", "--max-runtime", "1")).toMatchObject({ code: 0 });
    expect(project.notes).toEqual(["a", "a ends", "b", "c"]);
  });

  it("holds up no other scheduler with a slow job, and ends it after --stop-timeout", async () => {
    const project = new Project({ slow: SLOW, quick: {} });
    const ticker = project.start("ticker", "--workers", "1", "--stop-timeout", "1");
    await expect.poll(() => project.notes, PATIENCE).toContain("waiting");
    await project.local("run");
    expect(project.notes).toEqual(["slow", "waiting", "quick"]);
    ticker.process.kill("SIGTERM");
    expect(await ticker.finished).toMatchObject({ code: 0 });
    expect(project.state.jobs.slow).toMatchObject({ running: [], runs: [{ verdict: "Failed", reason: "Evicted" }] });
  });

  it("starts nothing after SIGTERM, and lets a running job finish", async () => {
    const project = Project.ofManifests({
      first: { script: `echo first >> notes; ${HOLD}` },
      second: { command: ["true"] },
    });
    project.write("hold", "");
    const ticker = project.start("ticker", "--workers", "1");
    await expect.poll(() => project.notes, PATIENCE).toContain("first");
    ticker.process.kill("SIGTERM");
    await expect.poll(ticker.said, PATIENCE).toContain("have 60 s to finish");
    project.remove("hold");
    expect(await ticker.finished).toMatchObject({ code: 0 });
    expect(project.state.jobs).toMatchObject({ first: { runs: [{ verdict: "Succeeded" }] }, second: { runs: [] } });
  });

  it("picks up an edited file, and keeps its jobs while the file is faulty", async () => {
    const project = Project.ofManifests({ leaving: { script: `echo leaving >> notes; ${HOLD}` } });
    project.write("hold", "");
    const ticker = project.start("ticker");
    await expect.poll(() => project.notes, PATIENCE).toContain("leaving");
    project.writeManifests({ leaving: { command: ["true"], retries: "many" } });
    await expect.poll(ticker.said, PATIENCE).toMatch(/The jobs stay as they were.*jobs.yaml:\d+: retries/);
    project.writeManifests({ coming: { schedule: "* * * * *", script: "echo coming >> notes" } });
    await expect.poll(() => project.notes, PATIENCE).toContain("coming");
    project.remove("hold");
    await expect.poll(() => project.state.jobs.leaving.runs, PATIENCE).toMatchObject([{ verdict: "Succeeded" }]);
    ticker.process.kill();
    expect(await ticker.finished).toMatchObject({ code: 0 });
  });
});
