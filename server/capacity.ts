import { Refusal } from "../net/refusal.js";
/** Bounds the work that goes on at once, and each caller's share of it. Nothing waits: what does not fit is refused. */
export class Capacity {
  private readonly shares = new Map<string, number>();
  private total = 0;

  /** @param work What is counted, in the plural. */
  constructor(
    private readonly work: string,
    private readonly limits: { total: number; share: number },
  ) {}

  /** Takes one place, and returns the function that gives it back. */
  take(caller: string): () => void {
    const { total, share } = this.limits;
    if ((this.shares.get(caller) ?? 0) >= share) {
      throw new Refusal(429, `One caller may have ${share} ${this.work} at once. Try again in a moment.`);
    }
    if (this.total >= total) {
      throw new Refusal(429, `The server is busy with ${total} ${this.work}, its limit. Try again in a moment.`);
    }
    this.count(caller, 1);
    return () => this.count(caller, -1);
  }

  private count(caller: string, change: number): void {
    const share = (this.shares.get(caller) ?? 0) + change;
    if (share > 0) this.shares.set(caller, share);
    else this.shares.delete(caller);
    this.total += change;
  }
}
