import { readFileSync } from "node:fs";

/** Reads from /proc or /sys. Empty when the process has gone, or the system has no such file. */
export function readKernelFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The number in a line such as `oom_kill 1` or `VmRSS:  512 kB`. */
export function numberField(text: string, name: string): number | undefined {
  const digits = new RegExp(`^${name}:?\\s+(\\d+)`, "m").exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
