import { setMaxListeners } from "node:events";
import { messageOf } from "../core/errors.js";
import { Books, type Start } from "./rules/books.js";
import type { LocalJob } from "./rules/job.js";
import { formatTime } from "../core/time.js";
import { log } from "../runner/log.js";
import type { Announcer } from "./announcer.js";
import type { TickerOptions } from "./options.js";
import { execute } from "./execute.js";
import { isAlive, ownerName } from "./owner.js";
import type { StateDirectory } from "./state-directory.js";

/** Carries out what the books say. A run starts only once it is on disk as started, so none starts twice. */
export class Scheduler {
  /** Something went wrong with scheduling itself. A job that fails is not that. */
  hadTrouble = false;

  private readonly owner = ownerName();
  private readonly runs = new Set<Promise<void>>();
  /** Jobs whose file lock was found held. They try again with the next minute. */
  private readonly postponed = new Set<LocalJob>();
  private readonly closing = new AbortController();
  private readonly stopping = new AbortController();
  private freeWorkers: number;
  private startsLeft: number;

  constructor(
    private readonly jobs: LocalJob[],
    private readonly directory: StateDirectory,
    private readonly announcer: Announcer,
    private readonly options: TickerOptions,
  ) {
    this.freeWorkers = options.workers ?? Infinity;
    this.startsLeft = options.maxJobs ?? Infinity;
    setMaxListeners(0, this.stopping.signal);
  }

  /** Aborts when this scheduler will start no further run. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  close(): void {
    this.closing.abort();
  }

  /** Closes, and asks the running jobs to end. */
  stop(): void {
    this.close();
    this.stopping.abort();
  }

  /** Claims what is due and starts what it can, without waiting for any run. */
  async tick(): Promise<void> {
    this.postponed.clear();
    await this.keepBooks((books) => {
      books.closeAbandoned(isAlive);
      books.claimDue();
      const watermark = books.watermarkAhead();
      if (watermark) log("warn", `The clock was set back. Minutes up to ${formatTime(watermark)} will not run again.`);
    });
    await this.startWaiting();
  }

  /** Resolves when the runs have ended, and those that took their place. */
  async idle(): Promise<void> {
    while (this.runs.size > 0) await Promise.all(this.runs);
  }

  reportTrouble(message: string): void {
    this.hadTrouble = true;
    log("error", message);
  }

  private async startWaiting(): Promise<void> {
    let starts: Start[] = [];
    try {
      await this.keepBooks((books) => {
        if (this.closed.aborted || this.directory.disabled()) return;
        starts = books.start(Math.min(this.freeWorkers, this.startsLeft), this.owner, this.postponed);
        // Counted under the lock, or two calls could both take the last worker.
        this.freeWorkers -= starts.length;
        this.startsLeft -= starts.length;
      });
    } catch (error) {
      this.freeWorkers += starts.length;
      this.startsLeft += starts.length;
      throw error;
    }
    if (this.startsLeft === 0) this.close();
    for (const start of starts) {
      const run: Promise<void> = this.run(start)
        .catch((error: unknown) => this.reportTrouble(messageOf(error)))
        .finally(() => this.runs.delete(run));
      this.runs.add(run);
    }
  }

  private async run(start: Start): Promise<void> {
    const result = await execute(start, this.options, this.stopping.signal);
    this.freeWorkers++;
    if (result) {
      await this.keepBooks((books) => books.finish(start, result.outcome), result.logTail);
    } else {
      this.postponed.add(start.job);
      await this.keepBooks((books) => books.turnBack(start));
    }
    await this.startWaiting();
  }

  /** Stores a change, and then announces the verdicts that it gave. */
  private async keepBooks(change: (books: Books) => void, logTail?: string): Promise<void> {
    let damage: string | undefined;
    const verdicts = await this.directory.update(
      (state) => {
        const books = new Books(state, this.jobs, Date.now());
        if (damage) books.forgoThisMinute();
        change(books);
        return books.verdicts;
      },
      (report) => (damage = report),
    );
    if (damage) this.reportTrouble(damage);
    for (const { job, run } of verdicts) this.announcer.announce(job, run, logTail);
  }
}
