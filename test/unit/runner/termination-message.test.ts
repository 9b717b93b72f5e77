import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import fc from "fast-check";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { TERMINATION_MESSAGE_PATH } from "../../../core/runner-contract.js";
import { encodeSummary } from "../../../runner/termination-message.js";
import { ROOT } from "../../harness/paths.js";
import { newFolder } from "../../support/folders.js";
import { start } from "./run-job.js";

const folder = newFolder();
const [program, terminationMessagePath] = [join(folder, "run-job.cjs"), join(folder, "termination-log")];

// A run-job whose termination message lies in our folder.
beforeAll(async () => {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "runner/main.ts")],
    bundle: true,
    platform: "node",
    target: "node20.19",
    write: false,
  });
  writeFileSync(program, outputFiles[0].text.replace(TERMINATION_MESSAGE_PATH, terminationMessagePath));
});

const run = (args: string[], env = {}) => start(args, env, program).result;
const failing = ["--", "sh", "-c", "exit 3"];
const podEnvironment = { CRONWARD_RUN_ID: "cleanup-29538900" };

describe("the termination message", () => {
  afterEach(() => rmSync(terminationMessagePath, { force: true, recursive: true }));

  it("holds the summary in a job's pod", async () => {
    writeFileSync(terminationMessagePath, "what the command wrote there".repeat(50));
    await run(failing, podEnvironment);

    const summary: unknown = JSON.parse(readFileSync(terminationMessagePath, "utf8"));
    expect(summary).toMatchObject({ exitCode: 3, durationMs: expect.any(Number) });
  });

  it("is not created outside a pod", async () => {
    await run(failing, podEnvironment);
    expect(existsSync(terminationMessagePath)).toBe(false);
  });

  it("is left alone in a pod that runs local mode", async () => {
    writeFileSync(terminationMessagePath, "");
    await run(failing, { ...podEnvironment, CRONWARD_SUMMARY_FILE: `${terminationMessagePath}.json` });
    expect(readFileSync(terminationMessagePath, "utf8")).toBe("");
  });

  it("is left alone in a pod that is not a job's", async () => {
    writeFileSync(terminationMessagePath, "");
    await run(failing);
    expect(readFileSync(terminationMessagePath, "utf8")).toBe("");
  });

  it("does not change the exit code when it cannot be written", async () => {
    mkdirSync(terminationMessagePath);
    expect(await run(failing, podEnvironment)).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("Could not write"),
    });
  });

  it("is valid JSON of at most 4096 bytes that keeps the error's start", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), fc.nat(3000), (text, times) => {
        const error = text.repeat(times);
        const json = encodeSummary({ exitCode: 1, durationMs: 5, error });

        expect(Buffer.byteLength(json)).toBeLessThanOrEqual(4096);
        expect(JSON.parse(json).error.slice(0, 200)).toBe(error.slice(0, 200));
      }),
      { seed: 1 },
    );
  });
});
