import { isWorthReporting, logLeftovers } from "./leftovers.js";
import { livingProcesses, type LivingProcess } from "./process-tree.js";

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

  /** Ends the processes that outlived the leader, logs that, and says how many. By default it asks before it uses force. */
  async clear(first: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<number | undefined> {
    if (!this.signal(0)) return undefined;
    const leftovers = this.#members()?.filter(isWorthReporting);
    // Many programs take a second SIGTERM as an order to drop their clean-up.
    if (first === "SIGKILL" || !this.#askedToTerminate) this.signal(first);
    const emptied = await this.#empties();
    // Also when it looks empty: a look at /proc can miss a process that is just being forked.
    this.signal("SIGKILL");
    if (!emptied) await this.#empties();
    logLeftovers(leftovers, emptied ? first : "SIGKILL");
    return leftovers?.length || undefined;
  }

  async #empties(): Promise<boolean> {
    for (const deadline = process.uptime() + GRACE_MS / 1000; process.uptime() < deadline;) {
      // A zombie still takes signals, and as PID 1 Node cannot reap the orphans that it inherits.
      if (!this.signal(0) || this.#members()?.length === 0) return true;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    return false;
  }

  /** Only Linux tells. */
  #members(): LivingProcess[] | undefined {
    return process.platform === "linux" ? livingProcesses().filter(({ group }) => group === this.#leader) : undefined;
  }
}
