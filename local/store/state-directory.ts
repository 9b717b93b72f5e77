import { copyFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, InputError, messageOf } from "../../core/errors.js";
import { makeFolder } from "../../runner/files.js";
import { DamagedState, emptyState, formatState, parseState, type State } from "../rules/state.js";
import { isDiskFull, replaceFile, unlessAbsent } from "./files.js";
import { MarkFiles } from "./mark-files.js";
import { withStateLock } from "./state-lock.js";

export interface UpdateHooks {
  /** With it, a damaged file is copied aside and the change gets an empty state. Without, that is an error. */
  onDamage?: (report: string) => void;
  /** Called once the change is on disk, still under the lock. */
  onStored?: (state: State) => void;
}

/** Where local mode keeps everything, and the state file in it. */
export class StateDirectory {
  readonly path: string;
  readonly stateFile: string;
  /** run-job keeps its locks here too. */
  readonly locks: string;
  readonly runs: string;
  readonly logs: string;
  readonly marks: MarkFiles;

  constructor(path: string) {
    this.path = resolve(path);
    this.stateFile = join(this.path, "state.json");
    this.locks = join(this.path, "locks");
    this.runs = join(this.path, "runs");
    this.logs = join(this.path, "logs");
    this.marks = new MarkFiles(this.path);
  }

  /** Needs no lock, since the file is only ever replaced whole. */
  read(): State {
    return this.parse(this.readText());
  }

  /** Changes the state under its lock, and returns once the change is on disk. */
  update<T>(change: (state: State) => T, { onDamage, onStored }: UpdateHooks = {}): Promise<T> {
    return this.withLock(() => {
      const before = this.readText();
      const state = onDamage ? this.parseOrSetAside(before, onDamage) : this.parse(before);
      const result = change(state);
      const after = formatState(state);
      if (after !== before) replaceFile(this.stateFile, after);
      onStored?.(state);
      return result;
    });
  }

  /** For a command that must work whatever the state is like. The next claim reports the damage. */
  async updateUnlessDamaged(change: (state: State) => void): Promise<void> {
    try {
      await this.update(change);
    } catch (error) {
      if (!(error instanceof DamagedState)) throw error;
    }
  }

  /** For a command that must work whatever the state is like. A damaged state counts as empty. */
  readUnlessDamaged(): State {
    try {
      return this.read();
    } catch (error) {
      if (error instanceof DamagedState) return emptyState();
      throw error;
    }
  }

  /** Does the work under the state's lock. An error of the file system comes out with its fix. */
  async withLock<T>(work: () => T): Promise<T> {
    try {
      makeFolder(this.path);
      return await withStateLock(`${this.stateFile}.lock`, work);
    } catch (error) {
      throw this.explained(error);
    }
  }

  /** For work that takes no lock. An error of the file system comes out with its fix. */
  explainingFaults<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.explained(error);
    }
  }

  private explained(error: unknown): unknown {
    if (!(error as NodeJS.ErrnoException).syscall) return error;
    const problem = isDiskFull(error)
      ? "its disk is full. Free some space: no run starts until then."
      : `${messageOf(error)}. Let this user write there, or give another --state-dir.`;
    return new InputError(`Cannot keep the state in ${this.path}: ${problem}`);
  }

  private readText(): string | undefined {
    try {
      return unlessAbsent(() => new TextDecoder().decode(readFileSync(this.stateFile)));
    } catch (error) {
      throw new InputError(`Cannot read the state: ${messageOf(error)}. Run this as the scheduler's user.`);
    }
  }

  private parse(text: string | undefined): State {
    return text === undefined ? emptyState() : parseState(text, this.stateFile);
  }

  private parseOrSetAside(text: string | undefined, onDamage: (report: string) => void): State {
    const state = attempt(() => this.parse(text));
    if (!(state instanceof InputError)) return state;
    if (!(state instanceof DamagedState)) throw state;
    const copy = `${this.stateFile}.damaged-${Date.now()}`;
    copyFileSync(this.stateFile, copy);
    onDamage(`${state.message} It is kept as ${copy}, and scheduling starts afresh with the next minute.`);
    return { ...emptyState(), resetAt: Date.now() };
  }
}
