import { exists, isAlive, startTicksOf } from "../../runner/process-identity.js";
import type { StartedRun } from "../rules/state.js";

/** Whether the scheduler that started a run is still there. */
export function isOwnerAlive({ owner }: StartedRun): boolean {
  // Commit 7542bf7 wrote the process ID and, on Linux, its start.
  const [, pid, ticks] = /^(\d+)(?:@(\d+))?$/.exec(owner) ?? [];
  return pid ? exists(Number(pid)) && startTicksOf(Number(pid)) === ticks : isAlive(owner);
}
