import { MINUTE } from "../core/time.js";
import { log } from "../runner/log.js";

/** What has gone wrong with scheduling itself. A job that fails is not that. */
export class Troubles {
  private last?: { message: string; time: number };

  get hasAny(): boolean {
    return this.last !== undefined;
  }

  /** A fault that lasts is logged once a minute. */
  report(message: string): void {
    const time = performance.now();
    if (this.last?.message === message && time - this.last.time < MINUTE) return;
    this.last = { message, time };
    log("error", message);
  }
}
