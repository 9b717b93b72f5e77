import { beforeAll, describe, expect, test } from "vitest";
import { job, useProjects } from "./project.js";

const project = useProjects();

const BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);";
const SPAWN = 'spawn("sleep", ["600"], { stdio: "inherit" });';
const UNTIL_ABORTED = 'await new Promise((resolve) => context.signal.onabort = resolve); console.log("aborted");';
const JOBS = `import { spawn } from "node:child_process";
import { register } from "cronward";
const echo = ${job("echo", "const { payload, tenant, scheduledTime } = context; console.log(JSON.stringify({ payload, tenant, scheduledTime }));")};
export default [
  register(echo, { name: "sync_north", payload: { n: 1 }, tenant: "north" }),
  ${job("result", "context.setResultCode(context.payload);")},
  ${job("exits", "process.exit(256);")},
  ${job("throws", "throw undefined;")},
  ${job("rejects", 'void Promise.reject(new Error("stray"));')},
  ${job("stranded", "await new Promise(() => {});")},
  ${job("untidy", `setInterval(() => {}, 1000); ${SPAWN} process.stdout.write("x".repeat(1e6));`)},
  ${job("waits", `${SPAWN} console.log("ready"); ${UNTIL_ABORTED}`)},
  ${job("quits", `context.signal.addEventListener("abort", () => process.exit(0)); setInterval(() => {}, 1000); console.log("ready"); ${UNTIL_ABORTED}`)},
  ${job("slow", UNTIL_ABORTED, ".timeoutSeconds(1)")},
  ${job("stuck", SPAWN + BLOCK, ".timeoutSeconds(1)")},
  ${job("holder", `console.log("ready"); ${BLOCK}`, '.lockName("shared")')},
  ${job("sharer", 'console.log("ran");', '.lockName("shared")')},
  ${job("unlocked", 'console.log("ran");', '.lockName("shared").lock(false)')},
];`;

describe.each(["source", "bundle"])("from %s", (format) => {
  let shop: ReturnType<typeof project>;
  let jobs: string[];
  beforeAll(async () => {
    shop = project({ "jobs.ts": JOBS });
    jobs = format === "bundle" ? await shop.bundle() : [];
  });

  test("a job gets what was registered, and the time in its run ID", async () => {
    const { stdout, exitCode } = await shop.run(["sync-north", ...jobs], { CRONWARD_RUN_ID: "sync-north-30000000" });
    expect(JSON.parse(stdout)).toEqual({
      payload: { n: 1 },
      tenant: "north",
      scheduledTime: "2027-01-15T08:00:00.000Z",
    });
    expect(exitCode).toBe(0);
    expect(shop.summary()).toEqual({
      exitCode: 0,
      stopped: false,
      durationMs: expect.any(Number),
      peakMemoryBytes: expect.any(Number),
    });
  });

  test.each([
    [["result", "--payload=7"], 7, "result code is 7"],
    [["result", "--payload=256"], 1, "result code is 256"],
    [["exits"], 1, "result code is 256"],
    [["throws"], 1, "The job failed"],
    [["rejects"], 1, "stray"],
    [["stranded"], 1, "nothing is left to settle"],
    [["result", "--payload={"], 2, "not valid JSON"],
    [["sync_nroth"], 2, "the nearest: sync_north,"],
  ])("%j exits %i", async (args, exitCode, message) => {
    expect(await shop.run([...args, ...jobs])).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
    expect(shop.summary()).toMatchObject({ exitCode, stopped: false });
  });

  test("handles and processes do not outlast the job, and its output is complete", async () => {
    const { exitCode, stdout } = await shop.run(["untidy", ...jobs]);
    expect([exitCode, stdout.length]).toEqual([0, 1e6]);
  });

  test("SIGTERM aborts the signal, then ends the tree", async () => {
    const { child, printed, result } = shop.start(["waits", ...jobs]);
    await printed;
    child.kill();
    expect(await result).toMatchObject({ exitCode: 143, stdout: "ready\naborted\n" });
    expect(shop.summary().stopped).toBe(true);
  });

  test("a job that answers SIGTERM by exiting with 0 was still stopped", async () => {
    const { child, printed, result } = shop.start(["quits", ...jobs]);
    await printed;
    child.kill();
    await result;
    expect(shop.summary().stopped).toBe(true);
  });

  test("the timeout aborts the signal", async () => {
    expect(await shop.run(["slow", ...jobs])).toMatchObject({ exitCode: 124, stdout: "aborted\n" });
    expect(shop.summary().timedOut).toBe(true);
  });
});

test("the timeout ends a job that blocks its event loop", async () => {
  expect((await project({ "jobs.ts": JOBS }).run(["stuck"])).exitCode).toBe(124);
});

test("a lock holds while its job blocks, and frees itself when that is killed", async () => {
  const shop = project({ "jobs.ts": JOBS });
  const jobs = await shop.bundle();
  const holder = shop.start(["holder", ...jobs], { CRONWARD_RUN_ID: "holder-1" });
  try {
    await holder.printed;
    expect(await shop.run(["sharer", ...jobs])).toMatchObject({ exitCode: 0, stdout: "" });
    expect(shop.summary().lockHeldBy).toContain(`holder-1 (process ${holder.child.pid}`);
    expect((await shop.run(["unlocked", ...jobs])).stdout).toBe("ran\n");
    expect((await shop.run(["sharer", ...jobs], { CRONWARD_TENANT: "other" })).stdout).toBe("ran\n");
  } finally {
    holder.child.kill("SIGKILL");
  }
  await holder.result;
  expect((await shop.run(["sharer", ...jobs])).stdout).toBe("ran\n");
});

test("killing run-job ends the job's process too", async () => {
  const { child, printed, result } = project({ "jobs.ts": JOBS }).start(["waits"]);
  await printed;
  child.kill("SIGKILL");
  expect((await result).stdout).toBe("ready\n");
});

test("a CommonJS project works, and the flag and the environment outrank the registration", async () => {
  const env = { CRONWARD_PAYLOAD: "1", CRONWARD_TENANT: "b", CRONWARD_SCHEDULED_TIME: "2030-01-31T08:00:00Z" };
  const { stdout } = await project({ "package.json": "{}", "jobs.ts": JOBS }).run(
    ["sync_north", "--payload=null"],
    env,
  );
  expect(JSON.parse(stdout)).toEqual({ payload: null, tenant: "b", scheduledTime: "2030-01-31T08:00:00.000Z" });
});
