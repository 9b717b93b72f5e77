import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { newFolder } from "../../support/folders.js";
import { run, start } from "./run-job.js";

const shell = (script: string) => ["--", "sh", "-c", script];
const MiB = 2 ** 20;

describe("usage", () => {
  it("prints help", async () => {
    const { exitCode, stdout } = await run(["--help"]);
    expect(exitCode).toBe(0);
    expect(stdout.toString()).toContain("run-job -- COMMAND");
  });

  it.each([
    [[], "nothing to run"],
    [["--"], "a command must follow"],
    [["ls", "."], 'put "--" before it'],
    [["http", "extra"], "not arguments"],
    [["http", "--verbose"], "--verbose"],
  ])("refuses %j", async (args, problem) => {
    expect(await run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(problem) });
  });
});

describe("run-job -- COMMAND", () => {
  it("logs the start and the end, without the arguments", async () => {
    const { log, stderr } = await run(["--", "echo", "--help", "s3cret"], { CRONWARD_NAME: "cleanup" });

    const common = { channel: "scheduling", level: "info", name: "cleanup", command: "echo" };
    expect(log).toMatchObject([
      { ...common, msg: "Run started" },
      { ...common, msg: "Run ended", exitCode: 0, durationMs: expect.any(Number) },
    ]);
    expect(stderr).not.toContain("s3cret");
  });

  it("passes the standard streams through untouched", async () => {
    const input = randomBytes(MiB);
    const { child, result } = start(shell("cat; echo warning >&2"));
    child.stdin.end(input);

    const { stdout, stderr } = await result;
    expect(stdout.equals(input)).toBe(true);
    expect(stderr).toContain("\nwarning\n");
  });

  it.each([
    ["exit 3", { exitCode: 3 }],
    ["exit 255", { exitCode: 255 }],
    ["kill -KILL $$", { exitCode: 137, signal: "SIGKILL" }],
  ])("passes on the end of `%s`", async (script, end) => {
    expect(await run(shell(script))).toMatchObject({ exitCode: end.exitCode, end: { level: "error", ...end } });
  });

  it("exits 127 when the command does not exist", async () => {
    expect(await run(["--", "echo hi"])).toMatchObject({
      exitCode: 127,
      end: { error: expect.stringMatching(/not found: echo …;.*"sh", "-c"/) },
    });
  });

  it("exits 126 when the command is not executable", async () => {
    const script = join(newFolder(), "script");
    writeFileSync(script, "#!/bin/sh\n", { mode: 0o644 });
    expect(await run(["--", script])).toMatchObject({ exitCode: 126, end: { error: expect.stringMatching(/EACCES/) } });
  });
});

describe("the process group", () => {
  it.each(["SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1"] as const)("gets %s, down to a grandchild", async (signal) => {
    const grandchild = `process.on("${signal}", () => process.exit(7)); console.log("ready"); setTimeout(() => {}, 90e3)`;
    const { child, result } = start(shell(`trap : ${signal.slice(3)}; "$NODE" -e '${grandchild}'; exit $?`), {
      NODE: process.execPath,
    });
    await once(child.stdout, "data");
    child.kill(signal);

    expect(await result).toMatchObject({ exitCode: 7, end: { stopped: signal !== "SIGUSR1" } });
  });

  it("was not stopped by a signal that comes after the command has ended", async () => {
    const leftover = `(trap 'kill $PPID; echo signalled; sleep 1; exit' TERM; sleep 90 & echo ready; wait) &`;
    const { child, result } = start(shell(`${leftover} read line; exit 0`));
    await once(child.stdout, "data");
    child.stdin.end();

    const { exitCode, stdout, end } = await result;
    expect([exitCode, end.stopped, stdout.toString()]).toEqual([0, false, expect.stringContaining("signalled")]);
  });

  it("is asked to end when the command has", async () => {
    const leftover = `(trap 'echo cleaned up; exit' TERM; sleep 90 & echo ready; wait) &`;
    const { child, result } = start(shell(`${leftover} read line; exit 4`));
    await once(child.stdout, "data");
    child.stdin.end();

    const { exitCode, stdout } = await result;
    expect([exitCode, stdout.toString()]).toEqual([4, "ready\ncleaned up\n"]);
  });

  it("is killed when it ignores that", async () => {
    const { exitCode, log } = await run(shell("trap '' TERM; sleep 90 &"));
    expect(exitCode).toBe(0);
    expect(log).toContainEqual(expect.objectContaining({ level: "warn", msg: expect.stringContaining("Killed") }));
  });
});

describe.runIf(process.platform === "linux")("peak memory", () => {
  it("adds up the command's descendants", async () => {
    const hog = `"$NODE" -e 'const held = Buffer.alloc(${150 * MiB}, 1); setTimeout(() => held, 3000)'`;
    const { end } = await run(shell(`${hog} & ${hog}; wait`), { NODE: process.execPath });
    expect(end.peakMemoryBytes).toBeGreaterThan(300 * MiB);
  });

  it("leaves out run-job's own", async () => {
    const { end } = await run(["--", "sleep", "1"]);
    expect(end.peakMemoryBytes).toBeLessThan(20 * MiB);
  });
});
