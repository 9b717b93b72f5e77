// A run's log is a folder of parts, each named after its place in the output. So the middle of a long one can be dropped
// while it is written, and a reader sees what is missing.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { suffixOf } from "../rules/run-id.js";
import { unlessAbsent } from "../store/files.js";

/** `undefined` for an ID that is not one of that job's. */
export function logFolderOf(logs: string, id: string, runId: string): string | undefined {
  const suffix = suffixOf(id, runId);
  return suffix && join(logs, id, suffix);
}

export function partPath(folder: string, offset: number): string {
  return join(folder, `${String(offset).padStart(15, "0")}.log`);
}

/** In order. `undefined` if there is no such log. */
export function partOffsets(folder: string): number[] | undefined {
  return unlessAbsent(() => readdirSync(folder))
    ?.filter((name) => /^\d+\.log$/.test(name))
    .map((name) => Number.parseInt(name))
    .sort((a, b) => a - b);
}
