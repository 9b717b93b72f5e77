import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, messageOf } from "../core/errors.js";
import { identityOf } from "./process-identity.js";

export type LockAttempt = { release: () => void } | { heldBy: string };

/**
 * Takes a lock among the processes of one machine. It ends with its process and never on a timer.
 *
 * The lock is a directory with one file, named after the holder. Renaming a directory onto another succeeds only while
 * that is empty, so one contender wins; and removing a dead holder's file by its name cannot remove a successor's.
 */
export async function takeFileLock(directory: string, key: string, holder: string): Promise<LockAttempt> {
  const lock = resolve(directory, directoryNameOf(key));
  const claim = `${lock}.${process.pid}`;
  const identity = (await identityOf(process.pid))!;
  const vacate = (path: string): void => {
    tolerating(["ENOENT"], () => unlinkSync(join(path, identity)));
    tolerating(["ENOENT", ...NOT_EMPTY], () => rmdirSync(path));
  };

  try {
    mkdirSync(claim, { recursive: true });
    writeFileSync(join(claim, identity), `${holder} (process ${process.pid}, since ${new Date().toISOString()})`);
    while (!tolerating(NOT_EMPTY, () => (renameSync(claim, lock), true))) {
      const heldBy = await livingHolderOf(lock);
      if (heldBy === undefined) continue;
      vacate(claim);
      return { heldBy };
    }
    return { release: () => vacate(lock) };
  } catch (error) {
    throw new InputError(`cannot take a lock in ${directory}: ${messageOf(error)}; choose another --state-dir`);
  }
}

const NOT_EMPTY = ["ENOTEMPTY", "EEXIST"];

/** Clears away a holder that has died. */
async function livingHolderOf(lock: string): Promise<string | undefined> {
  for (const identity of tolerating(["ENOENT"], () => readdirSync(lock)) ?? []) {
    const file = join(lock, identity);
    const isAlive = identity === (await identityOf(Number.parseInt(identity)));
    if (isAlive) return tolerating(["ENOENT"], () => readFileSync(file, "utf8"));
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

function tolerating<T>(codes: string[], act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
