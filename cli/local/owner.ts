// Names a scheduler's process in the state, so that the next one can tell whether it still watches its runs.
import { readFileSync } from "node:fs";

/** Fields of /proc/PID/stat, counted from the one after the command's name. */
const STATE_FIELD = 0;
const START_TIME_FIELD = 19;

/** Linux gives the start time, which tells a process from a later one with its ID. Elsewhere the ID must do. */
export function ownerName(pid = process.pid): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return `${pid}@${fields[STATE_FIELD] === "Z" ? "ended" : fields[START_TIME_FIELD]}`;
  } catch {
    return String(pid);
  }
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
