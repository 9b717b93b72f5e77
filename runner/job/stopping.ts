import { runsInPod } from "../in-pod.js";
import { descendantsOf, residentMemoryOf } from "../process-tree.js";

const DESCENDANT_GRACE_MS = 2000;
const POLL_MS = 10;

/** How long a job has to return after its signal is aborted. In a pod, the kubelet's default is 30 s for everything. */
export function stopGraceMs(): number {
  return runsInPod() ? 25_000 : 5000;
}

/** Ends what this process has started: politely, then by force. */
export async function endDescendants(): Promise<void> {
  // Remembered, because a process whose parent ends is no longer found among the descendants.
  let left = descendantsOf(process.pid);
  if (left.length === 0) return;
  signalAll(left, "SIGTERM");
  for (let waitedMs = 0; left.length > 0 && waitedMs < DESCENDANT_GRACE_MS; waitedMs += POLL_MS) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // A child must be reaped before we exit, or it lingers in the process group. PID 1 cannot reap all of its own.
    const unreaped = process.pid === 1 ? [] : descendantsOf(process.pid);
    left = left.filter((pid) => residentMemoryOf(pid) || unreaped.includes(pid));
  }
  killTrees([...left, ...descendantsOf(process.pid)]);
}

export function killTrees(roots: number[]): void {
  signalAll([...roots, ...roots.flatMap(descendantsOf)], "SIGKILL");
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended meanwhile.
    }
  }
}
