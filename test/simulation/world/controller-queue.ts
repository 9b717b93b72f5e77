import type { Actor } from "../journal.js";
import type { Timer } from "./clock.js";
import type { Cluster } from "./cluster.js";

/** A sync yields each time that it is between two requests, with the milliseconds that this takes. */
export type Sync = Generator<number, void>;

const PICK_UP_MS = 10;

/** A controller's work queue: one sync at a time for each name, and one more if it was added meanwhile. */
export class ControllerQueue {
  private readonly states = new Map<string, "waiting" | "syncing" | "addedWhileSyncing">();
  private readonly timers = new Map<string, Timer>();
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly cluster: Cluster,
    private readonly actor: Actor,
    private readonly backoff: { firstMs: number; longestMs: number },
    private readonly sync: (name: string) => Sync,
  ) {}

  add(name: string): void {
    const state = this.states.get(name);
    if (state === "syncing") this.states.set(name, "addedWhileSyncing");
    if (state) return;
    this.states.set(name, "waiting");
    this.cluster.soon(this.actor, PICK_UP_MS, () => {
      this.states.set(name, "syncing");
      this.resume(name, this.sync(name));
    });
  }

  /** Of two times for one name, the earlier holds. */
  addAfter(name: string, delay: number): void {
    const { clock } = this.cluster;
    if (this.timers.get(name)?.time <= clock.now + delay) return;
    clock.cancel(this.timers.get(name));
    const timer = clock.after(delay, () => {
      this.timers.delete(name);
      this.add(name);
    });
    this.timers.set(name, timer);
  }

  retry(name: string): void {
    const failures = this.failures.get(name) ?? 0;
    this.failures.set(name, failures + 1);
    this.addAfter(name, Math.min(this.backoff.firstMs * 2 ** failures, this.backoff.longestMs));
  }

  forgetFailures(name: string): void {
    this.failures.delete(name);
  }

  private resume(name: string, sync: Sync): void {
    const { done, value } = sync.next();
    if (!done) return void this.cluster.clock.after(value as number, () => this.resume(name, sync));
    const wasAdded = this.states.get(name) === "addedWhileSyncing";
    this.states.delete(name);
    if (wasAdded) this.add(name);
  }
}
