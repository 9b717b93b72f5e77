import { readdirSync } from "node:fs";
import { numberField, readKernelFile } from "./kernel-files.js";

export interface ResidentMemory {
  bytes: number;
  peakBytes: number;
}

/** Undefined for a process that has ended, reaped or not, and where there is no /proc. */
export function residentMemoryOf(pid: number): ResidentMemory | undefined {
  const status = readKernelFile(`/proc/${pid}/status`);
  const current = numberField(status, "VmRSS");
  const peak = numberField(status, "VmHWM");
  return current === undefined || peak === undefined ? undefined : { bytes: current * 1024, peakBytes: peak * 1024 };
}

/** The memory of each living descendant of run-job. As PID 1 it inherits the orphans, so none is left out. */
export function livingDescendants(): ResidentMemory[] {
  return descendantsOf(process.pid).flatMap((pid) => residentMemoryOf(pid) ?? []);
}

export function descendantsOf(pid: number): number[] {
  return threadsOf(pid)
    .flatMap((thread) => readKernelFile(`/proc/${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .map(Number)
    .flatMap((child) => [child, ...descendantsOf(child)]);
}

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
}
