const PACE_MS = 15_000;

/**
 * The parcels that a server has turned down until an administrator mends something. Providers throttle a client that
 * keeps asking, so they take turns, and all go once one has got through. New mail does not wait for them.
 */
export class SlowLine {
  private readonly waiting = new Set<string>();
  private onTrial?: string;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly isOwed: (label: string) => boolean,
    private readonly retry: (label: string) => void,
  ) {}

  has(label: string): boolean {
    return this.waiting.has(label);
  }

  join(label: string): void {
    this.waiting.add(label);
    this.timer ??= setTimeout(() => this.tryNext(), PACE_MS).unref();
  }

  noteDelivered(label: string): void {
    if (label !== this.onTrial) return;
    for (const other of this.waiting) this.release(other);
  }

  private tryNext(): void {
    for (const label of this.waiting) if (!this.isOwed(label)) this.waiting.delete(label);
    [this.onTrial] = this.waiting;
    if (this.onTrial !== undefined) this.release(this.onTrial);
    this.timer = this.waiting.size > 0 ? this.timer?.refresh() : undefined;
  }

  private release(label: string): void {
    this.waiting.delete(label);
    this.retry(label);
  }
}
