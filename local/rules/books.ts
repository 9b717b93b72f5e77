import { catchUpRule } from "../../core/policy/catch-up.js";
import { addToHistory } from "../../core/policy/history.js";
import { lockHeld, type Outcome } from "../../core/policy/outcomes.js";
import type { Run } from "../../core/resource/status.js";
import { MINUTE } from "../../core/time.js";
import { claim, firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { recordOf, type JobRecord, type StartedRun, type State } from "./state.js";
import { ABANDONED, endedRun, unstartedRun } from "./verdicts.js";

export interface Start {
  job: LocalJob;
  run: StartedRun;
}

/**
 * One change to the state, at one instant. It edits the state in place; the caller stores that, and only then starts
 * runs and announces `verdicts`. The queue is part of the state, so whichever scheduler comes next can carry on.
 */
export class Books {
  readonly verdicts: { job: LocalJob; run: Run }[] = [];

  constructor(
    private readonly state: State,
    private readonly jobs: LocalJob[],
    private readonly now: number,
  ) {}

  /** For a state that replaces a lost one: this minute may have run already. */
  forgoThisMinute(): void {
    for (const job of this.jobs) this.recordOf(job).watermark = this.now;
  }

  /** Gives a verdict to the runs whose scheduler is gone. */
  closeAbandoned(isAlive: (owner: string) => boolean): void {
    for (const job of this.jobs) {
      for (const run of this.recordOf(job).running.filter(({ owner }) => !isAlive(owner))) {
        this.release({ job, run });
        this.enter(job, endedRun(run, ABANDONED));
      }
    }
  }

  claimDue(): void {
    for (const job of this.jobs) {
      const { record, verdicts } = claim(job, this.recordOf(job), this.state.pauses, this.now);
      this.state.jobs[job.id] = record;
      for (const run of verdicts) this.enter(job, run);
    }
    this.state.pauses = [];
  }

  /** The last minute that was claimed, if the clock has since been set back before it. */
  watermarkAhead(): number | undefined {
    const latest = Math.max(...this.jobs.map((job) => this.recordOf(job).watermark));
    return latest > this.now ? latest : undefined;
  }

  /** Takes up to `limit` runs from the queue, those of the jobs that have waited longest first. */
  start(limit: number, owner: string, postponed: ReadonlySet<LocalJob> = new Set()): Start[] {
    const starts: Start[] = [];
    const queue = this.jobs.toSorted((a, b) => this.recordOf(a).queuedAt - this.recordOf(b).queuedAt);
    for (const job of queue) {
      const record = this.recordOf(job);
      const [scheduledTime] = record.waiting;
      if (starts.length >= limit || scheduledTime === undefined || postponed.has(job)) continue;
      record.waiting.shift();
      const blocker = this.blockerOf(job);
      if (blocker) {
        this.holdBack(job, scheduledTime, `a run of ${blocker.name}`);
        continue;
      }
      const isCatchUp = job.options.catchUp !== "None" && this.now - scheduledTime >= MINUTE;
      const run: StartedRun = {
        scheduledTime,
        trigger: isCatchUp ? "CatchUp" : "Schedule",
        startTime: this.now,
        owner,
      };
      record.running.push(run);
      record.queuedAt = this.now;
      starts.push({ job, run });
    }
    return starts;
  }

  finish(start: Start, outcome: Outcome): void {
    this.release(start);
    this.enter(start.job, endedRun(start.run, outcome, this.now));
  }

  /** The job did not run after all: someone outside these books, such as a run-job by hand, holds its lock. */
  turnBack(start: Start): void {
    this.release(start);
    this.holdBack(start.job, start.run.scheduledTime, "another run-job process");
  }

  /** A run holds its key here also between its attempts, when the file lock is free. */
  private blockerOf(job: LocalJob): LocalJob | undefined {
    const isRunning = (other: LocalJob): boolean => this.recordOf(other).running.length > 0;
    if (job.lockKey === undefined) return job.options.catchUp === "All" && isRunning(job) ? job : undefined;
    return this.jobs.find((other) => other.lockKey === job.lockKey && isRunning(other));
  }

  private holdBack(job: LocalJob, time: number, holder: string): void {
    const { waiting } = this.recordOf(job);
    const { runs, rest } = catchUpRule(job.options.catchUp, lockHeld(holder));
    if (waiting.length < runs) waiting.unshift(time);
    else this.enter(job, unstartedRun({ first: time, last: time, count: 1, fate: rest }));
  }

  private release({ job, run }: Start): void {
    const record = this.recordOf(job);
    record.running = record.running.filter(({ scheduledTime }) => scheduledTime !== run.scheduledTime);
  }

  private enter(job: LocalJob, run: Run): void {
    const record = this.recordOf(job);
    record.runs = addToHistory(record.runs, run);
    this.verdicts.push({ job, run });
  }

  private recordOf(job: LocalJob): JobRecord {
    return recordOf(this.state, job.id) ?? (this.state.jobs[job.id] = firstRecord(job, this.now));
  }
}
