import { exists, isAlive, startTicksOf } from "../../runner/process-identity.js";
import type { StartedRun } from "../rules/state.js";
import type { Progress } from "../rules/verdicts.js";
import { RunFolder } from "./run-folder.js";

/** How the old release (see old-words.ts) named a run's owner: its process ID and, on Linux, `@` and its start. */
const OLD_OWNER = /^(\d+)(?:@(\d+))?$/;

/** Whether the scheduler that started a run is still there. */
export function isOwnerAlive({ owner }: StartedRun): boolean {
  const [, pid, ticks] = OLD_OWNER.exec(owner) ?? [];
  return pid ? exists(Number(pid)) && startTicksOf(Number(pid)) === ticks : isAlive(owner);
}

/** Such a run has no shim, and no folder. */
export function isOfOldRelease({ owner }: StartedRun): boolean {
  return OLD_OWNER.test(owner);
}

/** How far a run has come, for a command that only looks. */
export function peekAt(runs: string, id: string, run: StartedRun): Progress {
  const progress = RunFolder.of(runs, id, run).peek();
  // Its scheduler may have just settled it, or be one that makes no folder.
  return progress.is === "lost" && isOwnerAlive(run) ? { is: "running" } : progress;
}
