import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { fileURLToPath } from "node:url";

let waiting: Map<string, string> | undefined;

/** tsx reads a CommonJS file from the disk itself, past every hook. This makes its next read of `file` give `code`. */
export function handToTsx(file: string, code: string): void {
  if (!waiting) interceptReads();
  (waiting ??= new Map()).set(file, code);
}

function interceptReads(): void {
  const { readFileSync } = fs;
  const { readFile } = fs.promises;
  Object.assign(fs, {
    readFileSync: (...args: Parameters<typeof readFileSync>) => take(...args) ?? readFileSync(...args),
  });
  Object.assign(fs.promises, {
    readFile: async (...args: Parameters<typeof readFile>) => take(...args) ?? readFile(...args),
  });
  syncBuiltinESMExports();
}

function take(path: unknown, encoding?: unknown): string | undefined {
  const file = path instanceof URL && path.protocol === "file:" ? fileURLToPath(path) : path;
  if (typeof file !== "string" || encoding !== "utf8") return undefined;
  const code = waiting?.get(file);
  waiting?.delete(file);
  return code;
}
