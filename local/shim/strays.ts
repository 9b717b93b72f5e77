// A stop's signal reaches the job's process group. `timeout`, `setsid` and a shell with job control lead out of that.
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../core/time.js";
import { tolerating } from "../../runner/files.js";
import { isGuard } from "../../runner/guard.js";
import { startTicksOf } from "../../runner/process-identity.js";
import { livingProcess, treeOf } from "../../runner/process-tree.js";

const GRACE_MS = 5 * SECOND;
const POLL_MS = 50;

/** Notes a process's descendants, while they can still be told by their parents. The function ends those that are left. */
export function noteDescendants(root: number): () => Promise<void> {
  // With its start, so that no later process with the ID is taken for it.
  const starts = new Map<number, string | undefined>();
  const note = (pid: number): void => treeOf(pid).forEach((each) => starts.set(each, startTicksOf(each)));
  const living = (): number[] =>
    [...starts.keys()].filter((pid) => livingProcess(pid) && startTicksOf(pid) === starts.get(pid) && !isGuard(pid));
  note(root);

  return async () => {
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      living().forEach(note);
      for (const pid of living()) tolerating(["ESRCH", "EPERM"], () => process.kill(pid, signal));
      const end = performance.now() + GRACE_MS;
      while (living().length > 0 && performance.now() < end) await sleep(POLL_MS);
    }
  };
}
