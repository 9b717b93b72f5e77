import { mkdirSync } from "node:fs";
import { dirname } from "node:path";

/** Gives `undefined` for an error with one of these codes. */
export function tolerating<T>(codes: string[], act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Gives false for an error with one of these codes. */
export function succeeds(codes: string[], act: () => void): boolean {
  const result = tolerating(codes, () => {
    act();
    return true;
  });
  return result ?? false;
}

/** With its parents. Node's own `recursive` reports a read-only or full disk as "no such file or directory". */
export function makeFolder(path: string, mode?: number): void {
  const make = (): void => tolerating(["EEXIST"], () => mkdirSync(path, mode));
  if (succeeds(["ENOENT"], make)) return;
  makeFolder(dirname(path));
  make();
}
