import { readKernelFile } from "./kernel-files.js";

/** This process's ID, its start and the boot, so that no later process with the ID is taken for it. */
export function ownIdentity(): string {
  return `${process.pid}-${startOf(process.pid)}`;
}

/** In doubt a process counts as alive, since what it holds must never be taken from it. */
export function isAlive(identity: string): boolean {
  const pid = Number.parseInt(identity);
  if (!exists(pid)) return false;
  const start = startOf(pid);
  // /proc may hide other users' processes.
  return start === undefined ? identity.endsWith(bootId()) : identity === `${pid}-${start}`;
}

export function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

const ENDED = "ended";

function startOf(pid: number): string | undefined {
  if (process.platform !== "linux") return startFromPs(pid);
  const ticks = startTicksOf(pid);
  return ticks && `${ticks}-${bootId()}`;
}

function bootId(): string {
  return readKernelFile("/proc/sys/kernel/random/boot_id").trim();
}

/** On Linux, when a process started, counted from the boot. */
export function startTicksOf(pid: number): string | undefined {
  const stat = readKernelFile(`/proc/${pid}/stat`);
  // The command's name comes before these fields, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const state = fields[0];
  const ticksSinceBoot = fields[19];
  return state === "Z" ? ENDED : ticksSinceBoot;
}

function startFromPs(pid: number): string | undefined {
  // Not imported, which would slow every start on Linux.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout, error } = spawnSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], { encoding: "utf8", env });
  if (error) throw error;
  const [state, ...start] = stdout.trim().split(/[\s:]+/);
  return !state || state.startsWith("Z") ? ENDED : start.join("-");
}
