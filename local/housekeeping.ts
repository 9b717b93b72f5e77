import { messageOf } from "../core/errors.js";
import { pruneLogs } from "./logs/prune.js";
import type { State } from "./rules/state.js";
import { removeSettledRunFolders } from "./store/run-folder.js";
import type { StateDirectory } from "./store/state-directory.js";
import type { Troubles } from "./troubles.js";

/** Clears away what finished runs leave. What cannot be cleared away must not keep the next ones from starting. */
export class Housekeeping {
  private pruning = Promise.resolve();

  constructor(
    private readonly directory: StateDirectory,
    private readonly troubles: Troubles,
  ) {}

  removeRunFolders(stored: State): void {
    try {
      removeSettledRunFolders(this.directory.runs, stored);
    } catch (error) {
      this.troubles.report(`A finished run's folder cannot be removed: ${messageOf(error)}`);
    }
  }

  /** In the background. Without IDs, those of all jobs. */
  pruneLogs(state: State, ids?: string[]): void {
    this.pruning = this.pruning
      .then(() => pruneLogs(this.directory.logs, state, ids))
      .catch((error: unknown) => this.troubles.report(`Old logs cannot be removed: ${messageOf(error)}`));
  }

  finish(): Promise<void> {
    return this.pruning;
  }
}
