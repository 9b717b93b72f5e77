import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { livingProcess } from "../../../runner/process-tree.js";
import { job, useProjects } from "./project.js";

const project = useProjects();
const onLinux = process.platform === "linux";

const LINES = Array.from({ length: 20_000 }, (_, line) => `line ${line} ${"x".repeat(40)}\n`).join("");
const PRINT = `for (let line = 0; line < 20000; line++) for (const to of ["log", "error"]) console[to]("line", line, "x".repeat(40));`;
const BODIES = {
  exits: `${PRINT} process.stdout.cork(); console.log("the cause"); process.exit(3);`,
  crashes: `${PRINT} console.log("the cause"); setImmediate(() => { throw new Error("late"); }); await new Promise(() => {});`,
  floods: `console.error("ready"); for (let i = 0; i < 64; i++) process.stdout.write(Buffer.alloc(2 ** 20)); writeFileSync("done", "");`,
  pipes: `await pipeline(["a", "b"], process.stdout, { end: false }); await new Promise((done, fail) => process.stdout.write("c", (error) => error ? fail(error) : done())); context.logger.info("d");`,
  tidy: `execSync("true");`,
  abandons: `spawn("sleep", ["600"], { stdio: "inherit" }); execSync("sleep 601 &", { stdio: "inherit", env: {} }); process.exit(0);`,
  blocks: `spawn("sleep", ["600"], { stdio: "inherit", detached: true }); execSync("(sleep 600 &); echo $PPID; sleep 600", { stdio: "inherit", env: {} });`,
  daemon: `execSync("setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' &", { stdio: ["ignore", "pipe", "ignore"] }).forEach((byte) => process.stdout.write(Buffer.of(byte)));`,
};
// Outside a pod, a timeout moves a bundled job to a child process, where source runs too.
const jobsWith = (options) => `import { execSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
export default [${Object.entries(BODIES).map(([name, body]) => job(name, body, options))}];`;

const leftoversIn = (stderr: string) =>
  (stderr.match(/^.*leftover processes.*$/gm) ?? []).map((line) => JSON.parse(line));

describe.each([
  ["inside run-job", ""],
  ["in a child process", ".timeoutSeconds(600)"],
])("a job %s", (_mode, options) => {
  let shop: ReturnType<typeof project>;
  let jobs: string[];
  beforeAll(async () => {
    shop = project({ "jobs.ts": jobsWith(options) });
    jobs = await shop.bundle();
  });

  test.each([
    ["exits", 3],
    ["crashes", 1],
  ])("loses no output when it %s", async (name, code) => {
    const { exitCode, stdout, stderr } = await shop.run([name, ...jobs]);
    expect([exitCode, stdout === `${LINES}the cause\n`, stderr.includes(LINES)]).toEqual([code, true, true]);
    expect(stderr).toMatch(/^.*Run started[^]*Run ended.*\n$/);
  });

  test("waits for a reader that has paused", async () => {
    const { child, result } = shop.start(["floods", ...jobs]);
    child.stdout.pause();
    await once(child.stderr, "data");
    await sleep(300);
    const ranAhead = existsSync(shop.path("done"));
    child.stdout.destroy();
    expect([ranAhead, (await result).exitCode, existsSync(shop.path("done"))]).toEqual([false, 0, true]);
  });

  test.runIf(onLinux)("keeps its result on a full disk, and the loss is logged once", () => {
    const full = openSync("/dev/full", "w");
    const run = (stderr) =>
      spawnSync(process.execPath, [shop.path("../node_modules/cronward/dist/run-job.cjs"), "pipes", ...jobs], {
        cwd: shop.path("."),
        stdio: ["ignore", full, stderr],
      });
    const [logged, unlogged] = [run("pipe"), run(full)];
    closeSync(full);
    expect([logged.status, unlogged.status]).toEqual([0, 0]);
    expect(String(logged.stderr).match(/Output is being lost.*ENOSPC/g)).toHaveLength(1);
  });

  // A result comes only once every process that holds the output has gone.
  test.runIf(onLinux)("takes its children and orphans along in process.exit(), and names them", async () => {
    const { exitCode, stderr } = await shop.run(["abandons", ...jobs]);
    expect(exitCode).toBe(0);
    expect(leftoversIn(stderr)).toMatchObject([{ count: 2, programs: expect.arrayContaining(["sleep"]) }]);
  });

  test.runIf(onLinux).each(["run-job", "its own process"])("takes them along when %s is killed", async (victim) => {
    const bystander = spawn("sleep", ["600"]);
    const { child, printed, result } = shop.start(["blocks", ...jobs]);
    const [jobPid] = (await printed) as [Buffer];
    process.kill(victim === "run-job" ? child.pid : Number(jobPid), "SIGKILL");
    await result;
    const survivor = livingProcess(bystander.pid);
    bystander.kill();
    expect(survivor).toBeDefined();
  });

  test.runIf(onLinux)("leaves a daemon alone", async () => {
    const { stdout, stderr } = await shop.run(["daemon", ...jobs]);
    expect(livingProcess(Number(stdout))).toBeDefined();
    process.kill(Number(stdout));
    expect(leftoversIn(stderr)).toEqual([]);
  });
});

test("neither a guard nor the compiler of source counts as a leftover", async () => {
  const { exitCode, stderr } = await project({ "jobs.ts": jobsWith("") }).run(["tidy"]);
  expect([exitCode, leftoversIn(stderr)]).toEqual([0, []]);
});

describe("a command", () => {
  test("ends when run-job is killed", async () => {
    const { child, printed, result } = project({}).start(["--", "sh", "-c", "trap '' TERM; sleep 600 & cat; wait"]);
    child.stdin.write("ready");
    await printed;
    // The guard starts just after the command.
    await sleep(200);
    child.kill("SIGKILL");
    expect((await result).stdout).toBe("ready");
  });

  test.runIf(onLinux)("has its leftovers counted, without their arguments", async () => {
    const { stderr } = await project({}).run(["--", "sh", "-c", "sleep 600 & sleep 600 &"]);
    expect(leftoversIn(stderr)).toEqual([
      expect.objectContaining({ count: 2, programs: expect.not.arrayContaining([expect.stringContaining("600")]) }),
    ]);
    expect(leftoversIn((await project({}).run(["--", "true"])).stderr)).toEqual([]);
  });
});
