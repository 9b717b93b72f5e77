import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { attempt, InputError, messageOf } from "../core/errors.js";
import { DamagedState, emptyState, notePause, parseState, type State } from "./rules/state.js";
import { SECOND } from "../core/time.js";

/** The lock is held for milliseconds. One that a killed process left is taken over, well within a minute. */
const LOCK_OPTIONS = {
  realpath: false,
  stale: 20 * SECOND,
  retries: { retries: 200, minTimeout: 10, maxTimeout: 250 },
};

export interface Disabled {
  since: number;
  reason: string;
}

/** The state file and the toggle. run-job keeps its locks in the same directory. */
export class StateDirectory {
  readonly path: string;
  private readonly stateFile: string;
  private readonly toggleFile: string;

  constructor(path: string) {
    this.path = resolve(path);
    this.stateFile = join(this.path, "state.json");
    this.toggleFile = join(this.path, ".scheduling.disabled");
  }

  /** Needs no lock, since the file is only ever replaced whole. */
  read(): State {
    const text = unlessAbsent(() => readFileSync(this.stateFile, "utf8"));
    return text === undefined ? emptyState() : parseState(text, this.stateFile);
  }

  /**
   * Changes the state under the process lock, and returns once the change is on disk.
   *
   * @param onDamage With it, a damaged file is copied aside and `change` gets an empty state. Without, that is an error.
   */
  async update<T>(change: (state: State) => T, onDamage?: (report: string) => void): Promise<T> {
    this.create();
    const unlock = await lock(this.stateFile, LOCK_OPTIONS);
    try {
      const state = onDamage ? this.readOrSetAside(onDamage) : this.read();
      const result = change(state);
      writeFileAtomic.sync(this.stateFile, `${JSON.stringify(state, null, 2)}\n`);
      return result;
    } finally {
      await unlock();
    }
  }

  disabled(): Disabled | undefined {
    return unlessAbsent(() => {
      const stats = statSync(this.toggleFile);
      const reason = stats.isFile() ? readFileSync(this.toggleFile, "utf8").trim() : "";
      return { since: Math.max(0, Math.floor(stats.mtimeMs)), reason };
    });
  }

  async disable(reason: string): Promise<void> {
    this.create();
    // Writing the file again moves its time, so a pause that is under way is noted first.
    await this.notePause();
    await writeFileAtomic(this.toggleFile, reason && `${reason}\n`);
  }

  async enable(): Promise<void> {
    await this.notePause();
    rmSync(this.toggleFile, { force: true });
  }

  /** Records that scheduling is disabled, if it is, so that these minutes will count as skipped and not as missed. */
  async notePause(): Promise<Disabled | undefined> {
    const disabled = this.disabled();
    if (!disabled) return undefined;
    try {
      await this.update((state) => notePause(state, { from: disabled.since, until: Date.now() }));
    } catch (error) {
      // The toggle must work whatever the state is like. The next claim reports the damage.
      if (!(error instanceof DamagedState)) throw error;
    }
    return disabled;
  }

  private create(): void {
    try {
      mkdirSync(this.path, { recursive: true });
    } catch (error) {
      throw new InputError(`Cannot keep the state in ${this.path}: ${messageOf(error)}. Give another --state-dir.`);
    }
  }

  private readOrSetAside(onDamage: (report: string) => void): State {
    const state = attempt(() => this.read());
    if (!(state instanceof InputError)) return state;
    if (!(state instanceof DamagedState)) throw state;
    const copy = `${this.stateFile}.damaged-${Date.now()}`;
    copyFileSync(this.stateFile, copy);
    onDamage(`${state.message} It is kept as ${copy}, and scheduling starts afresh with the next minute.`);
    return emptyState();
  }
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

export function describeDisabled({ reason }: Disabled): string {
  return reason ? `Scheduling is disabled: ${reason}` : "Scheduling is disabled.";
}
