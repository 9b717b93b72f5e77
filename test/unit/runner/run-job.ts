import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { ROOT } from "../../harness/paths.js";

const RUN_JOB = join(ROOT, "dist/run-job.cjs");

/** Starts run-job with nothing of our environment but the PATH. */
export function start(args: string[], env: NodeJS.ProcessEnv = {}, program = RUN_JOB) {
  const child = spawn(process.execPath, [program, ...args], { env: { PATH: process.env.PATH, ...env } });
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

export const run = (...args: Parameters<typeof start>) => start(...args).result;
