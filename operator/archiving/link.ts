import type { Logger } from "pino";
import { ArchiveError } from "../../core/archive/writing.js";

const RETRY_MS = 2000;

/** Whether the archive takes writes. While it does not, one attempt at a time answers for all the others. */
export class Link {
  private outage?: ArchiveError;
  private retryAt = 0;
  private hasAnswered = false;

  constructor(private readonly log: Logger) {}

  /** `undefined` until the first attempt has ended. */
  get isUp(): boolean | undefined {
    return this.hasAnswered ? !this.outage : undefined;
  }

  async use<T>(call: () => Promise<T>): Promise<T> {
    if (this.outage && performance.now() < this.retryAt) throw this.outage;
    if (this.outage) this.retryAt = Infinity;
    try {
      const result = await call();
      this.note(undefined);
      return result;
    } catch (error) {
      if (error instanceof ArchiveError) this.note(error.isOutage ? error : undefined);
      throw error;
    } finally {
      this.retryAt = performance.now() + RETRY_MS;
    }
  }

  private note(outage: ArchiveError | undefined): void {
    if (outage && outage.message !== this.outage?.message)
      this.log.warn({ error: outage.message }, "The archive cannot be written, and will be tried again");
    if (this.outage && !outage) this.log.info("The archive can be written again");
    this.outage = outage;
    this.hasAnswered = true;
  }
}
