/** Bounds the work that goes on at once. What does not fit waits, and the callers take turns, so none starves another. */
export class FairQueue {
  private running = 0;
  /** By caller, in the order of their turns. */
  private readonly lines = new Map<string, (() => void)[]>();

  constructor(private readonly limit: number) {}

  async run<T>(caller: string, work: () => Promise<T>): Promise<T> {
    if (this.running < this.limit) this.running++;
    else await new Promise<void>((start) => this.lineOf(caller).push(start));
    try {
      return await work();
    } finally {
      this.passOn();
    }
  }

  private lineOf(caller: string): (() => void)[] {
    const line = this.lines.get(caller) ?? [];
    this.lines.set(caller, line);
    return line;
  }

  private passOn(): void {
    const [first] = this.lines;
    if (!first) return void this.running--;
    const [caller, line] = first;
    line.shift()?.();
    this.lines.delete(caller);
    if (line.length > 0) this.lines.set(caller, line);
  }
}
