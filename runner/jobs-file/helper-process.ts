import { spawn, type ChildProcess } from "node:child_process";
import { loaderFor } from "./source-loader.js";

/** Starts run-job as a helper that can load the jobs file. It leads a process group, and has an IPC channel. */
export function startHelper(
  runJob: string,
  jobsFile: string,
  args: string[],
  streams: "inherit" | "ignore",
): ChildProcess {
  const { nodeOptions, env } = loaderFor(runJob, jobsFile);
  return spawn(process.execPath, [...nodeOptions, runJob, ...args], {
    stdio: [streams, streams, streams, "ipc"],
    detached: true,
    env,
  });
}

/** For the helper: ends its whole group with a parent that was killed before it had started its guard. */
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
