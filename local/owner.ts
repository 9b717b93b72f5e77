// Names a scheduler's process in the state, so that the next one can tell whether it still watches its runs.
import { startTicksOf } from "../runner/process-identity.js";

/** Linux gives the start time, which tells a process from a later one with its ID. Elsewhere the ID must do. */
export function ownerName(pid = process.pid): string {
  const ticks = startTicksOf(pid);
  return ticks ? `${pid}@${ticks}` : String(pid);
}

export function isAlive(owner: string): boolean {
  const pid = Number.parseInt(owner);
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") return false;
  }
  return ownerName(pid) === owner;
}
