import { delayAfter, type Backoff } from "./backoff.js";

export interface QueueOptions {
  /** How many priorities there are. 0 goes first. */
  priorities?: number;
  /** The priority of a key whose time has come, or that is added without one. */
  usualPriority?: number;
  concurrency: number;
  retry: Backoff;
  /** Cuts the backoff short, for a key whose next try must not be later than so many milliseconds. */
  retryWithin?: (key: string) => number;
  /** Resolves to the milliseconds after which the key is due again, if it is. A rejection is retried with backoff. */
  work: (key: string) => Promise<number | undefined>;
  onError: (key: string, error: unknown) => void;
}

/** setTimeout fires at once beyond 24 days, and does not follow a clock that is set. */
const LONGEST_TIMER_MS = 3_600_000;

/** A queue of keys. Duplicates merge and keep the higher priority, and no key is worked on twice at once. */
export class WorkQueue {
  private readonly lanes: Set<string>[];
  private readonly running = new Map<string, { since: number; done: Promise<void> }>();
  private readonly addedWhileRunning = new Map<string, number>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly failures = new Map<string, number>();
  private open = false;

  constructor(private readonly options: QueueOptions) {
    this.lanes = Array.from({ length: options.priorities ?? 1 }, () => new Set());
  }

  add(key: string, priority = this.options.usualPriority ?? 0): void {
    if (this.running.has(key)) {
      this.addedWhileRunning.set(key, Math.min(priority, this.addedWhileRunning.get(key) ?? priority));
    } else if (!this.lanes.some((lane, index) => index <= priority && lane.has(key))) {
      for (const lane of this.lanes) lane.delete(key);
      this.lanes[priority]?.add(key);
      this.dispatch();
    }
  }

  /** Whether the key is waiting, running or due later. */
  has(key: string): boolean {
    return this.lanes.some((lane) => lane.has(key)) || this.running.has(key) || this.timers.has(key);
  }

  /** How many keys wait at each priority. */
  get depths(): number[] {
    return this.lanes.map(({ size }) => size);
  }

  /** For how long the oldest work in hand has been running. */
  get longestWorkMs(): number {
    return Math.max(0, ...[...this.running.values()].map(({ since }) => performance.now() - since));
  }

  start(): void {
    this.open = true;
    this.dispatch();
  }

  /** Starts no more work, and waits for what is running. */
  async stop(): Promise<void> {
    this.open = false;
    await Promise.all([...this.running.values()].map(({ done }) => done));
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
  }

  private dispatch(): void {
    for (const lane of this.lanes) {
      for (const key of lane) {
        if (!this.open || this.running.size >= this.options.concurrency) return;
        lane.delete(key);
        // Deferred, so that the key counts as running before its work can add it again.
        this.running.set(key, { since: performance.now(), done: Promise.resolve(key).then(this.process) });
      }
    }
  }

  private readonly process = async (key: string): Promise<void> => {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    const delay = await this.attempt(key);
    if (delay !== undefined) this.addAfter(key, delay);
    this.running.delete(key);
    const again = this.addedWhileRunning.get(key);
    if (this.addedWhileRunning.delete(key)) this.add(key, again);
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
      return Math.min(delayAfter(failures, this.options.retry), this.options.retryWithin?.(key) ?? Infinity);
    }
  }
}
