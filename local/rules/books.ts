import { catchUpRule } from "../../core/policy/catch-up.js";
import { addToHistory } from "../../core/policy/history.js";
import type { Audience } from "../../core/policy/notifications.js";
import { lockHeld } from "../../core/policy/outcomes.js";
import { DEFAULT_KEEP } from "../../core/policy/keep.js";
import type { Run } from "../../core/resource/status.js";
import { formatTime, SECOND } from "../../core/time.js";
import { overrunTimeOf, tellOverrun, tellVerdict } from "./alerts.js";
import { claim, firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { describeSetBack } from "./leaps.js";
import { dequeue, nextOccurrenceOf, requeue, requestsOf, type Turn } from "./queue.js";
import { runIdOf } from "./run-id.js";
import { recordOf, type JobOutline, type JobRecord, type StartedRun, type State } from "./state.js";
import { ABANDONED, endedRun, REQUEST_EXPIRED, unstartedRun, type Progress } from "./verdicts.js";

/** A run that has started, and has no verdict yet. */
export interface OpenRun {
  job: JobOutline;
  run: StartedRun;
}

export interface Start extends OpenRun {
  job: LocalJob;
}

export interface Surroundings {
  audience: Audience;
  /** The jobs that the toggle disables one by one, each with the time since when. */
  disabledJobs: ReadonlyMap<string, { since: number }>;
}

/**
 * One change to the state, at one instant. It edits the state in place; the caller stores that, and only then starts
 * runs and announces `verdicts`. The queue is part of the state, so whichever scheduler comes next can carry on.
 */
export class Books {
  readonly verdicts: { job: JobOutline; run: Run }[] = [];
  readonly warnings: string[] = [];

  constructor(
    private readonly state: State,
    private readonly jobs: LocalJob[],
    private readonly now: number,
    private readonly surroundings: Surroundings,
  ) {}

  /** Gives a verdict to each run that has ended, and puts one that never began back in the queue. */
  settle(progressOf: (open: OpenRun) => Progress): void {
    for (const open of this.running()) {
      const progress = progressOf(open);
      if (progress.is === "running") continue;
      const { job, run } = open;
      const record = this.recordFor(job);
      record.running = record.running.filter((other) => other !== run);
      if (progress.is === "ended") this.enter(job, endedRun(job.id, run, progress.outcome, progress.endTime));
      else if (progress.is === "lost") this.enter(job, endedRun(job.id, run, ABANDONED));
      else if (progress.is === "lockedOut") this.holdBack(job, run, progress.holder);
      else requeue(record, run);
    }
  }

  claimDue(): void {
    let latest = 0;
    for (const job of this.jobs) {
      const stored = recordOf(this.state, job.id) ?? firstRecord(job, this.now, this.state.resetAt);
      const since = this.disabledSince(job);
      const ownPause = since === undefined ? [] : [{ from: since, until: this.now }];
      const pauses = [...this.state.pauses, ...(stored.pauses ?? []), ...ownPause];
      const { record, verdicts } = claim(job, stored, pauses, this.now);
      this.state.jobs[job.id] = record;
      for (const run of verdicts) this.enter(job, run);
      if (record.watermark < stored.watermark) this.warnings.push(`The clock was ahead. ${job.name} runs again.`);
      latest = Math.max(latest, record.watermark);
    }
    if (this.jobs.length > 0) this.state.pauses = [];
    if (latest > this.now) this.warnings.push(describeSetBack(latest));
  }

  /** Says whether this ticker takes the manual runs of its jobs. */
  signAsTicker(ticker: string, isOpen: boolean): void {
    for (const record of Object.values(this.state.jobs)) if (record.ticker === ticker) record.ticker = undefined;
    if (isOpen) for (const job of this.known(this.jobs)) this.recordFor(job).ticker = ticker;
  }

  /** Takes up to `limit` runs from the queue: manual ones first, and then those of the jobs that have waited longest. */
  start(limit: number, owner: string, mayStart: (job: LocalJob, turn: Turn) => boolean = () => true): Start[] {
    const starts: Start[] = [];
    for (const { job, turn } of this.queue()) {
      const record = this.recordFor(job);
      const isExpired = turn.trigger === "Manual" && this.now >= expiryOf(job, turn);
      if (!isExpired && (starts.length >= limit || !mayStart(job, turn))) continue;
      dequeue(record, turn);
      const blocker = this.blockerOf(job, turn);
      if (isExpired) {
        const request = { scheduledTime: formatTime(turn.scheduledTime), trigger: turn.trigger };
        this.enter(job, { ...request, jobName: runIdOf(job.id, turn), ...REQUEST_EXPIRED });
      } else if (blocker) {
        this.noteBlocked(record, blocker, turn);
        this.holdBack(job, turn, `a run of ${blocker.job.name}`);
      } else {
        const { catchUp, email, emailOnFailure, alerts } = job.options;
        const outline = { name: job.name, options: { catchUp, email, emailOnFailure, alerts } };
        const run = { ...turn, startTime: this.now, owner, job: outline };
        record.running.push(run);
        record.queuedAt = this.now;
        starts.push({ job, run });
      }
    }
    return starts;
  }

  /** Warns once of a run that has blocked a job for too long. */
  watchForOverruns(): void {
    const running = new Set(this.running().map(({ job, run }) => runIdOf(job.id, run)));
    for (const job of this.known(this.jobs)) {
      const record = this.recordFor(job);
      if (record.blocked && !running.has(record.blocked.holder)) record.blocked = undefined;
      if (overrunTimeOf(job, record) > this.now) continue;
      this.warnings.push(`${job.name}: ${tellOverrun(job, record, this.surroundings.audience)}`);
    }
  }

  /** When something is next due that is neither a new minute nor the end of a run. */
  wakeTime(): number {
    return this.known(this.jobs).reduce((earliest, job) => {
      const record = this.recordFor(job);
      const expiries = requestsOf(record).map((turn) => expiryOf(job, turn));
      return Math.min(earliest, overrunTimeOf(job, record), ...expiries);
    }, Infinity);
  }

  /** Also those of jobs that have left the file. */
  running(): OpenRun[] {
    const inFile = new Map<string, JobOutline>(this.jobs.map((job) => [job.id, job]));
    return Object.entries(this.state.jobs).flatMap(([id, { running }]) =>
      running.flatMap((run) => {
        const job = inFile.get(id) ?? (run.job && { id, ...run.job });
        return job ? { job, run } : [];
      }),
    );
  }

  /** Every manual run that waits, and the oldest occurrence of each job that is not disabled. */
  private queue(): { job: LocalJob; turn: Turn }[] {
    const jobs = this.known(this.jobs).toSorted((a, b) => this.recordFor(a).queuedAt - this.recordFor(b).queuedAt);
    const manual = jobs.flatMap((job) => requestsOf(this.recordFor(job)).map((turn) => ({ job, turn })));
    const scheduled = jobs.flatMap((job) => {
      const turn = nextOccurrenceOf(job, this.recordFor(job), this.now);
      return turn && !job.options.suspend && this.disabledSince(job) === undefined ? { job, turn } : [];
    });
    return [...manual, ...scheduled];
  }

  private blockerOf(job: LocalJob, { trigger }: Turn): Start | undefined {
    const takesTurns = job.options.catchUp === "All" && trigger !== "Manual";
    const blocks = (other: LocalJob): boolean =>
      job.lockKey === undefined ? takesTurns && other === job : other.lockKey === job.lockKey;
    for (const other of this.known(this.jobs.filter(blocks))) {
      const [run] = this.recordFor(other).running;
      if (run) return { job: other, run };
    }
    return undefined;
  }

  private noteBlocked(record: JobRecord, { job, run }: Start, { scheduledTime }: Turn): void {
    const holder = runIdOf(job.id, run);
    // Count from when the holder started: a queued occurrence may be days older.
    if (record.blocked?.holder !== holder) record.blocked = { holder, since: Math.max(scheduledTime, run.startTime) };
  }

  private holdBack(job: JobOutline, turn: Turn, holder: string): void {
    const { runs, rest } = catchUpRule(job.options.catchUp, lockHeld(holder));
    const [record, time] = [this.recordFor(job), turn.scheduledTime];
    if (turn.trigger === "Manual" || record.waiting.length < runs) requeue(record, turn);
    else this.enter(job, unstartedRun({ first: time, last: time, count: 1, fate: rest }));
  }

  private enter(job: JobOutline, run: Run): void {
    const record = this.recordFor(job);
    // A verdict from when the clock was ahead must not stay the last one until that time comes.
    const isLastAhead = Date.parse(record.runs[0]?.scheduledTime ?? "") > this.now;
    record.runs = isLastAhead
      ? [run, ...record.runs].slice(0, DEFAULT_KEEP.verdicts)
      : addToHistory(record.runs, run, DEFAULT_KEEP.verdicts);
    tellVerdict(job, record, run, this.surroundings.audience, this.now);
    this.verdicts.push({ job, run });
  }

  private disabledSince({ id, disabledReason }: LocalJob): number | undefined {
    return disabledReason === undefined ? this.surroundings.disabledJobs.get(id)?.since : 0;
  }

  /** Those that have a record. */
  private known(jobs: LocalJob[]): LocalJob[] {
    return jobs.filter(({ id }) => recordOf(this.state, id));
  }

  private recordFor({ id }: JobOutline): JobRecord {
    return recordOf(this.state, id)!;
  }
}

function expiryOf({ options }: LocalJob, { scheduledTime }: Turn): number {
  return scheduledTime + options.startingDeadlineSeconds * SECOND;
}
