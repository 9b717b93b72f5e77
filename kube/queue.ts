import { delayAfter, type Backoff } from "./backoff.js";

export interface QueueOptions {
  concurrency: number;
  retry: Backoff;
  /** Resolves to the milliseconds after which the key is due again, if it is. A rejection is retried with backoff. */
  work: (key: string) => Promise<number | undefined>;
  onError: (key: string, error: unknown) => void;
}

/** setTimeout fires at once beyond 24 days, and does not follow a clock that is set. */
const LONGEST_TIMER_MS = 3_600_000;

/** A queue of keys. Duplicates merge, and no key is worked on twice at once. */
export class WorkQueue {
  private readonly waiting = new Set<string>();
  private readonly running = new Map<string, Promise<void>>();
  private readonly addedWhileRunning = new Set<string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly failures = new Map<string, number>();
  private open = false;

  constructor(private readonly options: QueueOptions) {}

  add(key: string): void {
    (this.running.has(key) ? this.addedWhileRunning : this.waiting).add(key);
    this.dispatch();
  }

  /** Whether the key is waiting, running or due later. */
  has(key: string): boolean {
    return this.waiting.has(key) || this.running.has(key) || this.timers.has(key);
  }

  start(): void {
    this.open = true;
    this.dispatch();
  }

  /** Starts no more work, and waits for what is running. */
  async stop(): Promise<void> {
    this.open = false;
    await Promise.all(this.running.values());
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
  }

  private dispatch(): void {
    for (const key of this.waiting) {
      if (!this.open || this.running.size >= this.options.concurrency) return;
      this.waiting.delete(key);
      // Deferred, so that the key counts as running before its work can add it again.
      this.running.set(key, Promise.resolve(key).then(this.process));
    }
  }

  private readonly process = async (key: string): Promise<void> => {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    const delay = await this.attempt(key);
    if (delay !== undefined) this.addAfter(key, delay);
    this.running.delete(key);
    if (this.addedWhileRunning.delete(key)) this.waiting.add(key);
    this.dispatch();
  };

  private addAfter(key: string, delay: number): void {
    this.timers.set(
      key,
      setTimeout(() => this.add(key), Math.min(Math.max(delay, 0), LONGEST_TIMER_MS)),
    );
  }

  private async attempt(key: string): Promise<number | undefined> {
    try {
      const delay = await this.options.work(key);
      this.failures.delete(key);
      return delay;
    } catch (error) {
      const failures = (this.failures.get(key) ?? 0) + 1;
      this.failures.set(key, failures);
      this.options.onError(key, error);
      return delayAfter(failures, this.options.retry);
    }
  }
}
