// A process that is killed cannot tidy up. So it leaves a guard: a shell that reads from a pipe, which the kernel closes
// however the process ends. The guard has a session of its own, so no signal to our group or terminal reaches it.
import { log } from "./log.js";
import { argumentsOf } from "./process-tree.js";

const SHELL_ARGUMENTS = ["-c", 'read -r _; "$@"', "cronward-guard"];

/** Takes effect at once. Await it before exiting, or a PID 1 that reaps no orphans is left with a zombie. */
export type DismissGuard = () => Promise<void>;

/** Kills the leader's process group if this process ends, in any way, before the guard is dismissed. */
export function guardGroup(leaderPid: number, signal: NodeJS.Signals = "SIGKILL"): DismissGuard {
  return runIfWeDie(["kill", "-s", signal.slice("SIG".length), "--", `-${leaderPid}`]);
}

export function runIfWeDie(command: string[]): DismissGuard {
  // With PID 1, the kernel ends every other process.
  if (process.pid === 1) return () => Promise.resolve();

  // Loaded only now: a job that starts no process does not pay for it.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const shell = spawn("/bin/sh", [...SHELL_ARGUMENTS, ...command], {
    // Nothing is ever sent. Unlike "pipe", this makes no stream, which is slow.
    stdio: ["ipc", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    // Some builds of Node need this to start.
    env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
  });
  shell.on("error", (error) => log("warn", "No guard will end the run's processes after a kill", { error }));
  shell.unref();
  shell.channel?.unref();

  return () =>
    new Promise((resolve) => {
      shell.once("exit", () => resolve()).ref();
      if (shell.pid === undefined || !shell.kill("SIGKILL")) resolve();
    });
}

export function isGuard(pid: number): boolean {
  const [, ...args] = argumentsOf(pid);
  return SHELL_ARGUMENTS.every((argument, index) => args[index] === argument);
}
