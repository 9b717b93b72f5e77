import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { beforeAll } from "vitest";
import { TERMINATION_MESSAGE_PATH } from "../../../core/runner-contract.js";
import { newFolder } from "../../support/folders.js";

/** Bundles run-job for one test file, with its termination message moved into a temporary directory. */
export function useRunJob() {
  const directory = newFolder();
  const bundle = join(directory, "run-job.cjs");
  const terminationMessagePath = join(directory, "termination-log");

  beforeAll(async () => {
    const entry = fileURLToPath(new URL("../../../runner/main.ts", import.meta.url));
    await build({
      entryPoints: [entry],
      outfile: bundle,
      bundle: true,
      platform: "node",
      format: "cjs",
      target: "node20.19",
    });
    const code = await readFile(bundle, "utf8");
    await writeFile(bundle, code.replace(TERMINATION_MESSAGE_PATH, terminationMessagePath));
  });

  function start(args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(process.execPath, [bundle, ...args], { env: { PATH: process.env.PATH, ...env } });
    const stdout: Buffer[] = [];
    let stderr = "";
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
    // "close" waits for every process that holds the pipes, so it never comes while one is left behind.
    const result = once(child, "close").then(([exitCode]) => {
      const log = (stderr.match(/^\{.*$/gm) ?? []).map((line) => JSON.parse(line));
      return { exitCode, stdout: Buffer.concat(stdout), stderr, log, end: log.at(-1) };
    });
    return { child, result };
  }

  return {
    directory,
    terminationMessagePath,
    start,
    run: (...args: Parameters<typeof start>) => start(...args).result,
  };
}
