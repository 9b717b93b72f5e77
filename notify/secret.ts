import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** Gives a key's value as it is now, so that a rotated Secret needs no restart. It rejects if there is none, nor a default. */
export type Secret = (key: string, options?: { mayBeEmpty?: boolean; byDefault?: string }) => Promise<string>;

/** A mounted Secret, or any folder with a file for each key. */
export function secretIn(folder: string): Secret {
  return async (key, { mayBeEmpty, byDefault } = {}) => {
    const bytes = await readFile(join(folder, key)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (!bytes && byDefault !== undefined) return byDefault;
    if (!bytes) throw new Error(`its Secret is missing, or has no key "${key}"`);
    // Editors and `echo` end a file with a newline. A space may be part of a password.
    const text = new TextDecoder().decode(bytes);
    const value = key === "password" ? text.replace(/^[\r\n]+|[\r\n]+$/g, "") : text.trim();
    if (!value && !mayBeEmpty) throw new Error(`the key "${key}" of its Secret is empty`);
    return value;
  };
}
