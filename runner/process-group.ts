import { setTimeout as sleep } from "node:timers/promises";
import { log } from "./log.js";
import { livingDescendants } from "./process-tree.js";

export { killGroupIfWeDie } from "./guard.js";

const GRACE_MS = 5000;
const POLL_MS = 20;

/** The command and everything that it starts. */
export class ProcessGroup {
  readonly #leader: number;
  #askedToTerminate = false;

  constructor(leader: number) {
    this.#leader = leader;
  }

  /** Returns whether any process got the signal. */
  signal(signal: NodeJS.Signals | 0): boolean {
    this.#askedToTerminate ||= signal === "SIGTERM";
    try {
      return process.kill(-this.#leader, signal);
    } catch {
      return false;
    }
  }

  /** Ends the processes that outlived the leader: politely, then by force. */
  async clear(): Promise<void> {
    // Many programs take a second SIGTERM as an order to drop their clean-up.
    if (!this.#askedToTerminate) this.signal("SIGTERM");
    const emptied = await this.#empties();
    // Also when it looks empty: a look at /proc can miss a process that is just being forked.
    this.signal("SIGKILL");
    if (emptied) return;
    log("warn", "Killed the processes that outlived the command");
    await this.#empties();
  }

  async #empties(): Promise<boolean> {
    for (let waitedMs = 0; waitedMs < GRACE_MS; waitedMs += POLL_MS) {
      if (this.#isEmpty()) return true;
      await sleep(POLL_MS);
    }
    return false;
  }

  #isEmpty(): boolean {
    // Node cannot reap the orphans that PID 1 inherits, and their zombies still count as members.
    return !this.signal(0) || (process.pid === 1 && livingDescendants().length === 0);
  }
}
