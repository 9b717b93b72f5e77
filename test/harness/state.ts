// What one invocation of the harness leaves for the next.
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { STATE } from "./paths.js";

/** A value kept as JSON in the state directory. */
export class StateFile<T> {
  private readonly path: string;

  constructor(name: string) {
    this.path = join(STATE, `${name}.json`);
  }

  read(): T | undefined {
    const file = statSync(this.path, { throwIfNoEntry: false });
    if (!file) return undefined;
    // The temporary directory is shared, and these files say which process to kill.
    if (file.uid !== process.getuid?.()) throw new Error(`${this.path} belongs to another user.`);
    return JSON.parse(readFileSync(this.path, "utf8")) as T;
  }

  /** A crash leaves the whole value or none. */
  write(value: T): void {
    writeFileSync(`${this.path}.new`, JSON.stringify(value));
    renameSync(`${this.path}.new`, this.path);
  }
}
