import { spawn, type ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { formatOf } from "./format.js";

/** Starts run-job as a helper that can load the jobs file. It leads a process group, and has an IPC channel. */
export function startHelper(
  runJob: string,
  jobsFile: string,
  args: string[],
  streams: "inherit" | "ignore",
): ChildProcess {
  const nodeOptions = formatOf(jobsFile) === "source" ? typeScriptOptions(runJob) : [];
  return spawn(process.execPath, [...nodeOptions, runJob, ...args], {
    stdio: [streams, streams, streams, "ipc"],
    detached: true,
    env: { TSX_TSCONFIG_PATH: tsconfigAbove(resolve(jobsFile)), ...process.env },
  });
}

/** tsx would look from the working directory, and the bundler looks from the file. */
function tsconfigAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, "tsconfig.json")) ? join(folder, "tsconfig.json") : tsconfigAbove(folder);
}

function typeScriptOptions(runJob: string): string[] {
  try {
    return ["--import", pathToFileURL(createRequire(runJob).resolve("tsx")).href];
  } catch {
    // The image has no tsx. There, source is left to Node, which reads JavaScript and plain TypeScript.
    return [];
  }
}

/** For the helper: a parent that is killed takes the helper's whole group with it. */
export function endWithParent(): void {
  const end = (): void => void process.kill(-process.pid, "SIGKILL");
  if (!process.connected) end();
  process.once("disconnect", end);
  process.channel?.unref();
}

/** For the helper: resolves once the message is on its way. */
export function tellParent(message: object): Promise<unknown> {
  return new Promise((resolve) => process.send!(message, resolve));
}
