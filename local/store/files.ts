import { chownSync, closeSync, fsyncSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { tolerating } from "../../runner/files.js";

/** The error codes for a path at which nothing is. */
export const ABSENT = ["ENOENT", "ENOTDIR"];

export function unlessAbsent<T>(act: () => T): T | undefined {
  return tolerating(ABSENT, act);
}

export function isDiskFull(error: unknown): boolean {
  const { code, errno } = error as NodeJS.ErrnoException;
  // Node has no name for EDQUOT, a full quota.
  return code === "ENOSPC" || errno === -constants.errno.EDQUOT;
}

/**
 * Replaces a file whole or not at all, and for good even if the power fails next. Callers must take turns.
 * write-file-atomic would take a short write on a full disk for a success, and does not sync the folder.
 */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.new`;
  const old = statSync(path, { throwIfNoEntry: false });
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { mode: old?.mode, flush: true });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  syncFolder(dirname(path));
}

/** Makes a rename in this folder outlast a power failure. */
export function syncFolder(path: string): void {
  const folder = openSync(path, "r");
  try {
    // Some file systems cannot sync a folder.
    tolerating(["EINVAL"], () => fsyncSync(folder));
  } finally {
    closeSync(folder);
  }
}

/** Changes whenever the file does. */
export function fingerprintOf(path: string): string {
  const stats = unlessAbsent(() => statSync(path));
  return [stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join();
}
