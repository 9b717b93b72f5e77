// What Linux's /proc tells of processes. Where there is none, nothing is found.
import { readdirSync } from "node:fs";
import { numberField, readKernelFile } from "./kernel-files.js";

export interface ResidentMemory {
  bytes: number;
  peakBytes: number;
}

export interface LivingProcess {
  pid: number;
  program: string;
  group: number;
  session: number;
}

/** Undefined for a process that has ended, reaped or not. */
export function residentMemoryOf(pid: number): ResidentMemory | undefined {
  const status = readKernelFile(`/proc/${pid}/status`);
  const current = numberField(status, "VmRSS");
  const peak = numberField(status, "VmHWM");
  return current === undefined || peak === undefined ? undefined : { bytes: current * 1024, peakBytes: peak * 1024 };
}

/** Undefined for a process that has ended, reaped or not. */
export function livingProcess(pid: number): LivingProcess | undefined {
  const stat = /^\d+ \((.*)\) [^ZX] \d+ (\d+) (\d+) [^)]*$/s.exec(readKernelFile(`/proc/${pid}/stat`));
  if (!stat) return undefined;
  // A program can put its arguments in its name, as npm does.
  return { pid, program: stat[1]!.split(" ")[0]!, group: Number(stat[2]), session: Number(stat[3]) };
}

export function livingProcesses(): LivingProcess[] {
  return idsIn("/proc").flatMap((pid) => livingProcess(pid) ?? []);
}

export function argumentsOf(pid: number): string[] {
  return readKernelFile(`/proc/${pid}/cmdline`).split("\0");
}

/** The process and its descendants. */
export function treeOf(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(treeOf)];
}

export function childrenOf(pid: number, threads = idsIn(`/proc/${pid}/task`)): number[] {
  return threads
    .flatMap((thread) => readKernelFile(`/proc/${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .map(Number);
}

function idsIn(directory: string): number[] {
  try {
    return readdirSync(directory).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}
