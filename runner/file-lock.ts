import { readdirSync, readFileSync, renameSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, messageOf } from "../core/errors.js";
import { makeFolder, succeeds, tolerating } from "./files.js";
import { isAlive, ownIdentity } from "./process-identity.js";

export type LockAttempt = { release: () => void } | { heldBy: string };

/** Takes the lock of a job's key, in a state directory's `locks`. */
export function takeFileLock(directory: string, key: string, holder: string): LockAttempt {
  try {
    return takeLockAt(lockPathOf(directory, key), holder);
  } catch (error) {
    throw new InputError(`cannot take a lock in ${directory}: ${messageOf(error)}; choose another --state-dir`);
  }
}

export function lockPathOf(directory: string, key: string): string {
  return resolve(directory, directoryNameOf(key));
}

/**
 * Takes a lock among the processes of one machine. It ends with its process and never on a timer.
 *
 * The lock is a directory with one file, named after the holder. Renaming a directory onto another succeeds only while
 * that is empty, so one contender wins; and removing a dead holder's file by its name cannot remove a successor's.
 */
export function takeLockAt(lock: string, holder: string): LockAttempt {
  const claim = `${lock}.${process.pid}`;
  const identity = ownIdentity();
  const vacate = (path: string): void => {
    tolerating(["ENOENT"], () => unlinkSync(join(path, identity)));
    tolerating(["ENOENT", ...NOT_EMPTY], () => rmdirSync(path));
  };

  makeFolder(claim);
  let isOurs = false;
  try {
    writeFileSync(join(claim, identity), `${holder} (process ${process.pid}, since ${new Date().toISOString()})`);
    while (!succeeds(NOT_EMPTY, () => renameSync(claim, lock))) {
      const heldBy = livingHolderOf(lock);
      if (heldBy !== undefined) return { heldBy };
    }
    isOurs = true;
    return { release: () => vacate(lock) };
  } finally {
    if (!isOurs) vacate(claim);
  }
}

const NOT_EMPTY = ["ENOTEMPTY", "EEXIST"];

/** Clears away a holder that has died. */
function livingHolderOf(lock: string): string | undefined {
  for (const identity of tolerating(["ENOENT"], () => readdirSync(lock)) ?? []) {
    const file = join(lock, identity);
    if (isAlive(identity)) return tolerating(["ENOENT"], () => readFileSync(file, "utf8"));
    tolerating(["ENOENT"], () => unlinkSync(file));
  }
  return undefined;
}

/** Readable, and made unique by the key's FNV-1a hash: node:crypto would add milliseconds to every start. */
function directoryNameOf(key: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(key)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return [...(key.slice(0, 100).match(/\w+/g) ?? []), hash.toString(16)].join("-");
}
