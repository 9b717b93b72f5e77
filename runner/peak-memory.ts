import { childrenOf, residentMemoryOf, treeOf } from "./process-tree.js";

const FIRST_INTERVAL_MS = 2;
const LONGEST_INTERVAL_MS = 250;

/**
 * Samples the resident memory of the command and its descendants until `stop`, which returns the peak.
 *
 * Node does not expose a child's rusage, and a cgroup's peak counts run-job and the page cache too. The kernel's
 * high-water mark for each process catches a spike between two samples. Sampling starts fast for short commands.
 */
export function watchPeakMemory(command: number): { stop(): number | undefined } {
  let peakBytes = 0;
  let timer: NodeJS.Timeout;

  function sample(intervalMs: number): void {
    // PID 1 inherits the orphans, so there none is left out.
    const roots = process.pid === 1 ? childrenOf(1, [1]) : [command];
    const processes = roots.flatMap(treeOf).flatMap((pid) => residentMemoryOf(pid) ?? []);
    const totalBytes = processes.reduce((total, { bytes }) => total + bytes, 0);
    peakBytes = Math.max(peakBytes, totalBytes, ...processes.map((memory) => memory.peakBytes));
    timer = setTimeout(sample, intervalMs, Math.min(2 * intervalMs, LONGEST_INTERVAL_MS));
  }

  sample(FIRST_INTERVAL_MS);
  return {
    stop() {
      clearTimeout(timer);
      return peakBytes || undefined;
    },
  };
}
