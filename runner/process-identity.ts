import { readKernelFile } from "./kernel-files.js";

/** A process's ID and its start, so that a later process with the ID is not taken for it. Undefined once it has ended. */
export async function identityOf(pid: number): Promise<string | undefined> {
  const start = process.platform === "linux" ? startFromProc(pid) : await startFromPs(pid);
  return start && `${pid}-${start}`;
}

function startFromProc(pid: number): string | undefined {
  const ticks = startTicksOf(pid);
  return ticks && `${ticks}-${readKernelFile("/proc/sys/kernel/random/boot_id").trim()}`;
}

/** On Linux, when a process that has not ended started, counted from the boot. */
export function startTicksOf(pid: number): string | undefined {
  const stat = readKernelFile(`/proc/${pid}/stat`);
  // The command's name comes before these fields, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, ticksSinceBoot] = [fields[0], fields[19]];
  return state === "Z" ? undefined : ticksSinceBoot;
}

async function startFromPs(pid: number): Promise<string | undefined> {
  const { spawnSync } = await import("node:child_process");
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout, error } = spawnSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], { encoding: "utf8", env });
  if (error) throw error;
  const [state, ...start] = stdout.trim().split(/[\s:]+/);
  return !state || state.startsWith("Z") ? undefined : start.join("-");
}
