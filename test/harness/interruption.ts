import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { exitCodeFor, STOP_SIGNALS } from "./commands.js";

/** How long interrupted work has to end by itself. The commands that it runs get the signal too. */
const WIND_DOWN_MS = 3000;

/** Puts off the exit that a signal asks for, so that there is time to clean up. */
export class Interruption {
  private readonly controller = new AbortController();
  private readonly listener = (signal: NodeJS.Signals) => this.controller.abort(signal);

  constructor() {
    for (const signal of STOP_SIGNALS) process.on(signal, this.listener);
  }

  /** Runs the work, but after a signal neither starts it nor waits long for it. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.controller;
    signal.throwIfAborted();
    const abandoned = once(signal, "abort").then(async () => {
      await sleep(WIND_DOWN_MS);
      throw signal.reason;
    });
    return Promise.race([work(), abandoned]);
  }

  /** Exits if a signal came. Otherwise signals have their usual effect again. */
  release(): void {
    const { aborted, reason } = this.controller.signal;
    if (aborted) process.exit(exitCodeFor(reason as NodeJS.Signals));
    for (const signal of STOP_SIGNALS) process.off(signal, this.listener);
  }
}
