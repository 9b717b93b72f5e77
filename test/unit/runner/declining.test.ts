import { beforeAll, describe, expect, test } from "vitest";
import { TERMINATION_MESSAGE_BYTES } from "../../../core/runner-contract.js";
import { job, useProjects } from "./project.js";

const project = useProjects();

const SKIP = 'context.skip("idle")';
const BODIES = {
  plain: `${SKIP}; console.log("went on");`,
  caught: `try { ${SKIP}; } catch { context.setResultCode(3); context.signal.throwIfAborted(); } console.log("went on");`,
  wrapped: `try { ${SKIP}; } catch { throw new Error("wrapped"); }`,
  exits: `try { ${SKIP}; } catch { process.exit(1); }`,
  callback: `setImmediate(() => ${SKIP}); await new Promise((done) => setTimeout(done, 60_000));`,
};
const OTHERS = {
  failed: `context.setResultCode(3); ${SKIP};`,
  wordy: 'context.skip("\\0".repeat(1e5));',
  stopped: `console.log("up"); setInterval(() => {}, 1000); await new Promise((done) => (context.signal.onabort = done)); ${SKIP};`,
};

describe.each([
  ["inside run-job", "", Object.keys(BODIES)],
  ["in a child process", ".timeoutSeconds(600)", ["plain", "exits"]],
])("a job %s", (_mode, options, names) => {
  let shop: ReturnType<typeof project>;
  let jobs: string[];
  beforeAll(async () => {
    const sources = Object.entries({ ...BODIES, ...OTHERS }).map(([name, body]) => job(name, body, options));
    shop = project({ "jobs.ts": `export default [${sources}];` });
    jobs = await shop.bundle();
  });

  test.each(names)("declines: %s", async (name) => {
    const { exitCode, stdout, stderr } = await shop.run([name, ...jobs]);
    expect([exitCode, stdout]).toEqual([0, ""]);
    expect(shop.summary()).toMatchObject({ exitCode: 0, declined: "idle", stopped: false });
    expect([stderr.includes("The job failed"), stderr.includes("An error followed")]).toEqual([
      false,
      name === "wrapped",
    ]);
  });

  if (options) return;

  test("cannot decline once it has failed, or been told to stop", async () => {
    expect([(await shop.run(["failed", ...jobs])).exitCode, shop.summary().declined]).toEqual([3, undefined]);
    const { child, printed, result } = shop.start(["stopped", ...jobs]);
    await printed;
    child.kill("SIGTERM");
    expect([(await result).exitCode, shop.summary().declined]).toEqual([143, undefined]);
  });

  test("has a long reason cut to fit a termination message", async () => {
    await shop.run(["wordy", ...jobs]);
    expect(shop.summary().declined).toMatch(/^\0+…$/);
    expect(Buffer.byteLength(JSON.stringify(shop.summary()))).toBeLessThan(TERMINATION_MESSAGE_BYTES);
  });
});
