// Counts a job's year a piece at a time, and then keeps it current by counting again only the days that have news.
import { formatTime, HOUR } from "../../../core/time.js";
import type { Days, EndedRun } from "../../job/views.js";
import { withPiece, type Tally } from "./days.js";

/** Enough for a year of runs every half hour. More takes the archive a while, so it is left to the user to ask. */
const PIECES_UNASKED = 5;

export type Span = Partial<Record<"since" | "until", string>>;

export interface Count {
  tally?: Tally;
  /** Whether the earlier days are being counted, wait for the user to ask, or have all been counted. */
  rest: "counting" | "left" | "none";
  error?: string;
}

export class Counter {
  private count: Count = { rest: "counting" };
  /** The days that are still to be counted. */
  private earlier?: Span = {};
  /** Those that are to be counted again. */
  private readonly stale: Span[] = [];
  private allowance = PIECES_UNASKED;
  private isWorking = false;
  private seen?: { runs: Set<string>; now: number };

  constructor(
    private readonly ask: (span: Span) => Promise<Days>,
    private readonly onChange: (count: Count) => void,
  ) {}

  /** Takes the job's latest verdicts whenever they may have changed. The first call begins the count. */
  async notice(recent: EndedRun[], now: number): Promise<void> {
    const idOf = ({ scheduledTime, jobName, verdict, count }: EndedRun): string =>
      [scheduledTime, jobName, verdict, count].join();
    const { seen } = this;
    const times = recent
      .filter((run) => seen && !seen.runs.has(idOf(run)))
      .flatMap(({ scheduledTime, firstScheduledTime = scheduledTime }) => [firstScheduledTime, scheduledTime]);
    // A new day begins whether or not the job runs.
    const isLate = seen !== undefined && now - seen.now >= HOUR / 4;
    if (isLate) this.stale.push({ since: formatTime(seen.now) });
    if (times.length > 0) this.stale.push({ since: times.sort()[0], until: times.at(-1) });
    this.seen = { runs: new Set(recent.map(idOf)), now: seen && !isLate ? seen.now : now };
    if (!seen || isLate || times.length > 0) await this.work();
  }

  countTheRest(): Promise<void> {
    this.allowance = Infinity;
    return this.work();
  }

  /** It also takes up what has failed. */
  async work(): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    try {
      this.publish({ error: undefined });
      while (await this.step());
    } catch (error) {
      this.publish({ error: (error as Error).message });
    } finally {
      this.isWorking = false;
    }
  }

  private async step(): Promise<boolean> {
    const { tally } = this.count;
    const stale = tally && this.stale[0];
    const span = stale ?? (this.allowance > 0 ? this.earlier : undefined);
    if (!span) return false;
    const piece = await this.ask(span);
    const rest = piece.next ? { ...span, until: piece.next } : undefined;
    if (stale) this.stale.splice(0, 1, ...(rest ? [rest] : []));
    else [this.earlier, this.allowance] = [rest, this.allowance - 1];
    this.publish({ tally: withPiece(tally, piece) });
    return true;
  }

  private publish(change: Partial<Count>): void {
    const rest = !this.earlier ? "none" : this.allowance > 0 ? "counting" : "left";
    this.onChange((this.count = { ...this.count, ...change, rest }));
  }
}
