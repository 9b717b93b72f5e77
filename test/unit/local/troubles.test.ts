// One trouble at a time, at the worst moment. faults.test.ts has them at random ones.
import { once } from "node:events";
import { cpSync, mkdirSync, openSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { lockKeyOf } from "../../../core/job-options.js";
import { DAY } from "../../../core/time.js";
import { takeFileLock, takeLockAt } from "../../../runner/file-lock.js";
import { isAlive, ownIdentity } from "../../../runner/process-identity.js";
import { childrenOf, residentMemoryOf } from "../../../runner/process-tree.js";
import { HOLD, PATIENCE, Project } from "./project.js";
import { canMount, smallDisk } from "./small-disk.js";

const NOTES = { script: 'echo "$CRONWARD_NAME" >> notes' };
const MAILED = { emailOnFailure: ["oncall@example.com"] };
const FAILS_LATER = { ...MAILED, script: `echo $$ >> notes; ${HOLD}; echo the cause; exit 3` };

async function startHeld(project: Project, command: string) {
  project.write("hold", "");
  const scheduler = project.start(command);
  await expect.poll(() => project.notes, PATIENCE).toHaveLength(1);
  return scheduler;
}

describe.skipIf(!canMount())("the disk", () => {
  async function onSmallDisk(project: Project) {
    const disk = await smallDisk();
    cpSync(join(project.path, "var/state.json"), join(disk.path, "state.json"));
    project.environment.CRONWARD_STATE_DIR = disk.path;
    return disk;
  }

  it("with little room keeps the state as it was, and starts nothing that it cannot record", async () => {
    const resting = Array.from({ length: 60 }, (_, index) => [`job-${index}`, { ...NOTES, suspend: true }]);
    const project = Project.ofManifests({
      ...Object.fromEntries(resting),
      sync: { command: ["sh", "-c", NOTES.script] },
    });
    const disk = await onSmallDisk(project);
    for (const freeBytes of [0, 4096, 28 * 1024]) {
      disk.fill(freeBytes);
      expect(await project.local("run")).toMatchObject({ code: 1, stderr: expect.stringContaining("disk is full") });
      expect(readFileSync(join(disk.path, "state.json"), "utf8")).toBe(project.read("var/state.json"));
      disk.free();
    }
    expect([project.notes, (await project.local("run")).code, project.notes]).toEqual([[], 0, ["sync"]]);
  });

  it("that is full as a run ends costs neither the verdict, the log, the mail nor the lock", async () => {
    const project = Project.ofManifests({
      sync: { ...FAILS_LATER, script: FAILS_LATER.script.replace("echo the", "seq 2000; $&") },
    });
    const { mails } = await project.startMailServer();
    const disk = await onSmallDisk(project);
    const ticker = await startHeld(project, "ticker");
    disk.fill();
    project.remove("hold");
    await expect.poll(ticker.said, PATIENCE).toContain("disk is full");
    disk.free();
    await expect.poll(() => mails, PATIENCE).toMatchObject([{ text: expect.stringMatching(/2000\n +the cause/) }]);
    expect((await project.local("trigger", "sync", "--wait")).code).toBe(3);
    ticker.process.kill();
    expect((await ticker.finished).code).toBe(1);
  });

  it("that is read-only is named at once", async () => {
    const project = Project.ofManifests({ sync: NOTES });
    await (await onSmallDisk(project)).makeReadOnly();
    for (const command of [["run"], ["toggle", "disable"], ["trigger", "sync"]]) {
      expect((await project.local(...command)).stderr).toMatch(
        /^cronward: Cannot keep the state .*read-only.*--state-dir/,
      );
    }
  });

  it("of the temporary folder does not matter: a run that finds its lock held is skipped", async () => {
    const project = new Project({ sync: {} });
    const disk = await smallDisk();
    disk.fill();
    project.environment = { TMPDIR: disk.path };
    onTestFinished(takeFileLock(join(project.path, "var/locks"), lockKeyOf("sync", {}), "by hand").release);
    await project.local("run");
    expect(project.state.jobs.sync.runs).toMatchObject([
      { reason: "LockHeld", message: expect.stringContaining("by hand") },
    ]);
    expect(project.notes).toEqual([]);
  });
});

describe("the state's lock", () => {
  it("is waited for while its holder lives, however old it is", async () => {
    const project = Project.ofManifests({ sync: NOTES });
    const path = join(project.path, "var/state.json.lock");
    const lock = takeLockAt(path, "a slow scheduler");
    utimesSync(path, 1, 1);
    const ticker = project.start("ticker", "--max-jobs", "1");
    await expect.poll(ticker.said, PATIENCE).toContain("Scheduling 1 job");
    await sleep(500);
    expect(project.state.jobs.sync.watermark).toBeLessThan(project.minute);
    lock.release();
    expect([(await ticker.finished).code, project.notes]).toEqual([0, ["sync"]]);
  });

  it.each([
    ["dated ahead", undefined],
    ["of an earlier boot, though the process ID and its start are the same", ownIdentity().replace(/.$/, "x")],
  ])("is taken if it is a leftover %s", async (_, holder) => {
    const project = Project.ofManifests({ sync: NOTES });
    const [path, tomorrow] = [join(project.path, "var/state.json.lock"), new Date(Date.now() + DAY)];
    mkdirSync(path);
    if (holder) writeFileSync(join(path, holder), "");
    utimesSync(path, tomorrow, tomorrow);
    expect([(await project.local("run")).code, project.notes, isAlive(ownIdentity())]).toEqual([0, ["sync"], true]);
  });

  it("lets two schedulers share a month's outage", async () => {
    const minutely = Array.from({ length: 50 }, (_, index) => [
      `job-${index}`,
      { ...NOTES, schedule: "* * * * *", suspend: true },
    ]);
    const project = Project.ofManifests({ ...Object.fromEntries(minutely), daily: { ...NOTES, catchUp: "Latest" } });
    const { jobs } = project.state;
    for (const [name, record] of Object.entries(jobs)) {
      record.watermark -= 30 * DAY;
      if (name !== "daily") record.timing.schedule = "* * * * *";
    }
    project.write("var/state.json", JSON.stringify({ ...project.state, jobs }));
    expect(await Promise.all([project.local("run"), project.local("run")])).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(project.notes).toEqual(["daily"]);
    expect(project.state.jobs["job-7"].runs[0].count).toBeGreaterThan(30 * 1440);
  });
});

describe("the output", () => {
  it("on a full disk changes no verdict", async () => {
    const project = Project.ofManifests({ sync: { script: "seq 100000" } });
    const full = openSync("/dev/full", "w");
    expect(await once(project.spawn(["run"], ["ignore", full, full]), "exit")).toEqual([1, null]);
    expect(project.state.jobs.sync.runs).toMatchObject([{ verdict: "Succeeded" }]);
    expect((await project.local("logs", "sync")).stdout).toContain("\n100000\n");
  });

  it("waits for a reader that pauses, and does not pile up", async () => {
    const project = Project.ofManifests({
      sync: { script: "echo >> notes; head -c 30000000 /dev/zero; echo >> notes" },
    });
    const scheduler = project.spawn(["run"], ["ignore", "pipe", "ignore"]);
    await expect.poll(() => project.notes, PATIENCE).toHaveLength(1);
    await sleep(1000);
    expect(project.read("notes")).toBe("\n");
    expect((await text(scheduler.stdout)).length).toBe(30_000_000);
  });

  it("that nobody reads keeps no shim of a run that has ended", async () => {
    const project = Project.ofManifests({
      sync: { command: ["head", "-c", "100000", "/dev/zero"], schedule: "manual" },
    });
    const ticker = project.spawn(["ticker"], ["ignore", "pipe", "ignore"]);
    await expect.poll(() => project.state.jobs.sync.ticker, PATIENCE).toBeDefined();
    for (let run = 0; run < 5; run++) await project.local("trigger", "sync");
    await expect.poll(() => project.state.jobs.sync.runs, PATIENCE).toHaveLength(5);
    await expect.poll(() => childrenOf(ticker.pid), PATIENCE).toEqual([]);
    ticker.kill();
    expect(await once(ticker, "exit")).toEqual([0, null]);
  });

  it("reaches the log and the mail to its last line when a job exits", async () => {
    const execute = `for (let line = 0; line < 20000; line++) console.log("line", line, "-".repeat(30));
      console.log("the cause"); process.exit(3);`;
    const project = new Project({ sync: { execute, configure: `.emailOnFailure("oncall@example.com")` } });
    const { mails } = await project.startMailServer();
    expect((await project.local("run")).stdout).toMatch(/line 19999 -+\nthe cause\n$/);
    expect(mails).toMatchObject([{ text: expect.stringMatching(/line 19999 -+\n +the cause/) }]);
  });
});

describe("a mail", () => {
  it("that the server does not take is kept, and sent once by a later scheduler", async () => {
    const project = Project.ofManifests({ sync: FAILS_LATER });
    const server = await project.startMailServer();
    server.faults.sender = "421 Shutting down";
    expect((await project.local("run")).stderr).toMatch(
      /will be tried again[^]*next scheduler to send: 1 notification/,
    );
    expect((await project.local("list")).stderr).toBe("sync has 1 notification still to send.\n");
    server.faults.sender = undefined;
    await project.local("toggle", "disable");
    await Promise.all([project.local("run"), project.local("run")]);
    expect(server.mails).toMatchObject([{ text: expect.stringContaining("the cause") }]);
    expect(project.state.jobs.sync.outbox).toBeUndefined();
  });

  it("that is under way at SIGTERM is finished", async () => {
    const project = Project.ofManifests({ sync: FAILS_LATER });
    let greet;
    const { mails } = await project.startMailServer({ onConnect: (_session, done) => (greet = done) });
    const scheduler = project.start("run");
    await expect.poll(() => greet, PATIENCE).toBeDefined();
    scheduler.process.kill();
    await sleep(300);
    greet();
    expect([(await scheduler.finished).code, mails.length, project.state.jobs.sync.outbox]).toEqual([0, 1, undefined]);
  });
});

describe("kill -9", () => {
  it("of the scheduler leaves the run alone, and the next one gives its verdict", async () => {
    const project = Project.ofManifests({ sync: FAILS_LATER });
    const { mails } = await project.startMailServer();
    const ticker = await startHeld(project, "ticker");
    ticker.process.kill("SIGKILL");
    await ticker.finished;
    await project.local("run");
    expect(project.state.jobs.sync).toMatchObject({ running: [{}], runs: [] });
    project.remove("hold");
    await project.local("logs", "sync", "-f");
    expect((await project.local("run")).stderr).toContain("Failed (ExitCode)");
    expect([mails, project.notes.length]).toMatchObject([[{ text: expect.stringContaining("the cause") }], 1]);
  });

  it("of the shim ends the job, whose result is then unknown", async () => {
    // The job does it first thing, which is the hardest moment. Its parent is run-job.
    const killShim = "read -r _ _ _ shim _ < /proc/$PPID/stat; kill -9 $shim";
    const project = Project.ofManifests({ sync: { script: `echo $$ >> notes; ${killShim}; ${HOLD}` } });
    const scheduler = await startHeld(project, "run");
    expect((await scheduler.finished).stderr).toContain("Unknown (JobGone)");
    await expect.poll(() => residentMemoryOf(Number(project.notes[0])), PATIENCE).toBeUndefined();
  });
});
