// A process that is killed cannot tidy up. So it leaves a guard: a shell that reads from a pipe, which the kernel closes
// however the process ends. The guard has a session of its own, so no signal to our group or terminal reaches it.
import { log } from "./log.js";
import { argumentsOf } from "./process-tree.js";

const NAME = "cronward-guard";

export interface Guard {
  /** Gives the guard a line to read. */
  tell(line: string): void;
  /** Takes effect at once. Await it before exiting, or a PID 1 that reaps no orphans is left with a zombie. */
  dismiss(): Promise<void>;
}

/** Kills the leader's process group if this process ends, in any way, before the returned function is called. */
export function killGroupIfWeDie(leaderPid: number): () => void {
  const guard = startGroupGuard();
  guard.tell(String(leaderPid));
  return () => void guard.dismiss();
}

/** For a group that is yet to be started: tell the guard the ID of its leader. */
export function startGroupGuard(): Guard {
  return startGuard('read -r leader && { read -r _; kill -s KILL -- "-$leader"; }');
}

/** Runs the command if this process ends before it has dismissed the guard. */
export function runIfWeDie(command: string[]): Guard {
  return startGuard('read -r _; exec "$@"', command);
}

export function isGuard(pid: number): boolean {
  return argumentsOf(pid)[3] === NAME;
}

function startGuard(script: string, args: string[] = []): Guard {
  // With PID 1, the kernel ends every other process.
  if (process.pid === 1) return { tell() {}, dismiss: () => Promise.resolve() };

  // Loaded only now: a job that starts no process does not pay for it.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const shell = spawn("/bin/sh", ["-c", script, NAME, ...args], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: {},
  });
  const warn = (error: Error): void => log("warn", "No guard will end the run's processes after a kill", { error });
  shell.on("error", warn).unref();
  // There is no pipe if we are out of file descriptors.
  shell.stdin?.on("error", warn);
  return {
    tell: (line) => void (shell.pid && shell.stdin.write(`${line}\n`)),
    dismiss: () =>
      new Promise((resolve) => {
        shell.once("exit", () => resolve()).ref();
        if (!shell.pid || !shell.kill("SIGKILL")) resolve();
      }),
  };
}
