import { catchUpRule } from "../../core/policy/catch-up.js";
import { addToHistory, asEntries } from "../../core/policy/history.js";
import { keepOf } from "../../core/policy/keep.js";
import { lockHeld } from "../../core/policy/outcomes.js";
import { pauseOf } from "../../core/policy/state.js";
import { isAwaited } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { Chains } from "./chains.js";
import { claim, firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { describeSetBack } from "./leaps.js";
import { candidateOf, catchUpOf, lineUp } from "./line-up.js";
import { knownAmong } from "./line.js";
import { Lookout, type Sights } from "./lookout.js";
import { complaintsAbout, ownPausesOf, pausesOf, pausesOfAll, spanOf } from "./marks.js";
import { detailsIn, expiryOf, requeue, requestsOf } from "./queue.js";
import { startRound } from "./starter.js";
import {
  recordOf,
  type JobOutline,
  type JobRecord,
  type Span,
  type StartedRun,
  type State,
  type Turn,
} from "./state.js";
import {
  ABANDONED,
  endedRun,
  identityOf,
  partsOf,
  REQUEST_EXPIRED,
  stretchOf,
  unstartedRun,
  type Progress,
  type Stretch,
} from "./verdicts.js";

/** A run that has started, and has no verdict yet. */
export interface OpenRun {
  job: JobOutline;
  run: StartedRun;
}

export interface Start extends OpenRun {
  job: LocalJob;
}

export interface Surroundings extends Sights {
  /** The scheduler's working directory. */
  folder: string;
  /** Whether a run is this scheduler's to start. By default, any is. */
  isOwn?: (job: LocalJob, turn: Turn) => boolean;
}

/**
 * One change to the state, at one instant. It edits the state in place; the caller stores that, and only then starts
 * runs and announces `verdicts`. The queue is part of the state, so whichever scheduler comes next can carry on.
 */
export class Books {
  readonly verdicts: { job: JobOutline; run: Run }[] = [];
  readonly warnings: string[] = [];
  private readonly lookout: Lookout;
  private readonly chains: Chains;
  private readonly wakeTimes: number[] = [];

  constructor(
    private readonly state: State,
    private readonly jobs: LocalJob[],
    private readonly now: number,
    private readonly surroundings: Surroundings,
  ) {
    this.lookout = new Lookout(state, jobs, now, surroundings);
    this.chains = new Chains(state, jobs, now, {
      pauseOf: (job) => pauseOf(job.options.suspend, pausesOf(job, surroundings.marks, now).length > 0),
      isOwn: this.isOwn,
      queue: (job, turns) => this.queueSteps(job, turns),
      note: (job, run) => this.note(job, run),
      warn: (text) => this.warnings.push(text),
    });
  }

  /** Gives a verdict to each run that has ended, and puts one that never began back in the queue. */
  settle(progressOf: (open: OpenRun) => Progress): void {
    for (const open of this.running()) {
      const progress = progressOf(open);
      if (progress.is === "running") continue;
      const { job, run } = open;
      const record = this.recordFor(job);
      record.running = record.running.filter((other) => other !== run);
      if (progress.is === "ended") this.end(job, run, endedRun(job.id, run, progress.outcome, progress.endTime));
      else if (progress.is === "lost") this.end(job, run, endedRun(job.id, run, ABANDONED));
      else if (progress.is === "lockedOut") this.holdBack(job, run, progress.holder);
      else requeue(record, run);
    }
  }

  claimDue(): void {
    let latest = 0;
    this.chains.followClockBack();
    for (const job of this.jobs) {
      const stored = recordOf(this.state, job.id) ?? firstRecord(job, this.now, this.state.resetAt);
      const { record, passed } = claim(job, stored, this.unclaimedPauses(job, stored), this.now);
      const runs = record.runs.slice(0, keepOf(job.options).verdicts);
      this.state.jobs[job.id] = { ...record, runs, home: this.homeOf(job) };
      this.pass(job, passed, stored.waiting);
      if (record.watermark < stored.watermark) this.warnings.push(`The clock was ahead. ${job.name} runs again.`);
      for (const text of complaintsAbout(job, this.surroundings.marks, this.now))
        this.warnings.push(`${job.name}: ${text}`);
      latest = Math.max(latest, record.watermark);
    }
    if (this.jobs.length > 0) this.state.pauses = [];
    if (latest > this.now) this.warnings.push(describeSetBack(latest));
  }

  /** Says whether this ticker takes the manual runs of its jobs. */
  signAsTicker(ticker: string, isOpen: boolean): void {
    for (const record of Object.values(this.state.jobs)) if (record.ticker === ticker) record.ticker = undefined;
    if (isOpen) for (const { record } of knownAmong(this.jobs, this.state)) record.ticker = ticker;
  }

  /** Gives each step whose parents have ended its place in the queue, or its verdict. */
  followChains(): void {
    this.chains.follow();
  }

  /** Takes up to `limit` runs from the queue: manual ones first, and then those of the jobs that have waited longest. */
  start(limit: number, owner: string, mayStart: (job: LocalJob, turn: Turn) => boolean = () => true): Start[] {
    const given = this.verdicts.length;
    const starts = startRound(this.state, this.jobs, this.now, {
      limit,
      owner,
      mayStart,
      isOwn: this.isOwn,
      wakeAt: (time) => this.wakeTimes.push(time),
      isDisabled: (job) => this.isDisabled(job),
      expire: (job, turn) => this.end(job, turn, { ...identityOf(job.id, turn), ...REQUEST_EXPIRED }),
      holdBack: (job, turn, holder) => this.holdBack(job, turn, holder),
    });
    // What has just happened to a job of a chain may let further steps start.
    if (![...starts, ...this.verdicts.slice(given)].some(({ job }) => this.chains.has(job.id))) return starts;
    this.followChains();
    return [...starts, ...this.start(limit - starts.length, owner, mayStart)];
  }

  /** Raises the alerts that no verdict brings. Call it last. */
  raiseWarnings(): void {
    this.warnings.push(...this.lookout.raiseWarnings(this.running()));
  }

  /** When something is next due that is neither a new minute nor the end of a run. Call it after `raiseWarnings`. */
  wakeTime(): number {
    const { marks } = this.surroundings;
    const pauses = [...pausesOfAll(marks, this.now), ...this.jobs.flatMap((job) => ownPausesOf(job, marks, this.now))];
    const times = [
      ...this.wakeTimes,
      ...pauses.flatMap(({ until }) => (until ? Date.parse(until) : [])),
      ...knownAmong(this.jobs, this.state).flatMap(({ job, record }) =>
        requestsOf(record).map((turn) => expiryOf(job, turn)),
      ),
    ];
    return times.reduce((a, b) => Math.min(a, b), this.lookout.wakeTime);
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

  /** The pauses since the job's minutes were last claimed, also those that have ended by themselves. */
  private unclaimedPauses(job: LocalJob, { watermark, pauses = [] }: JobRecord): Span[] {
    const claimed = Math.min(watermark, this.now);
    const marked = pausesOf(job, this.surroundings.marks, claimed);
    const noted = [...this.state.pauses, ...pauses].filter(({ until }) => until >= claimed);
    return [...noted, ...marked.map((pause) => spanOf(pause, this.now))];
  }

  private homeOf({ options }: LocalJob): JobRecord["home"] {
    const { folder, audience } = this.surroundings;
    const channels = options.alerts?.channels?.flatMap((name) => {
      const hearing = audience.hearingOf(name);
      return hearing ? [[name, hearing] satisfies [string, unknown]] : [];
    });
    return { folder, channels };
  }

  private readonly isOwn = (job: LocalJob, turn: Turn): boolean => this.surroundings.isOwn?.(job, turn) ?? true;

  private isDisabled(job: LocalJob): boolean {
    return ownPausesOf(job, this.surroundings.marks, this.now).length > 0;
  }

  private queueSteps(job: LocalJob, turns: Turn[]): void {
    const record = this.recordFor(job);
    for (const turn of turns.filter(isAwaited)) requeue(record, turn);
    const arrivals = turns.filter((turn) => !isAwaited(turn)).map((turn) => candidateOf(detailsIn(turn)));
    if (arrivals.length === 0) return;
    const { passed, ...queue } = lineUp(job, record, arrivals);
    if (record.waiting.length === 0) record.queuedAt = this.now;
    Object.assign(record, queue);
    this.pass(job, passed, []);
  }

  private holdBack(job: JobOutline, turn: Turn, holder: string): void {
    const { runs, rest } = catchUpRule(catchUpOf(job, detailsIn(turn).isCatchUp ?? false), lockHeld(holder));
    const record = this.recordFor(job);
    if (isAwaited(turn) || record.waiting.length < runs) requeue(record, turn);
    else this.pass(job, [stretchOf(turn, rest)], [turn.scheduledTime]);
  }

  private end(job: JobOutline, { only }: Turn, run: Run): void {
    this.note(job, run);
    this.chains.owe(job.id, [{ ...run, only }]);
  }

  /** @param waited The job's occurrences that were in the queue. */
  private pass(job: JobOutline, stretches: Stretch[], waited: number[]): void {
    for (const entry of asEntries(stretches.map(unstartedRun))) this.note(job, entry);
    if (stretches.length === 0) return;
    const parts = stretches.flatMap(partsOf);
    const open = parts.filter(({ scheduledTime }) => waited.includes(Date.parse(scheduledTime)));
    this.chains.owe(job.id, parts, open);
  }

  private note(job: JobOutline, run: Run): void {
    const record = this.recordFor(job);
    // A rerun's verdict may sort second, and `rerun --wait` must find it even with keep.verdicts: 1. The next claim cuts back.
    const limit = Math.max(keepOf(job.options).verdicts, run.trigger === "Rerun" ? 2 : 1);
    this.lookout.tellVerdict(job, run);
    // A verdict from when the clock was ahead must not stay the last one until that time comes.
    const isLastAhead = Date.parse(record.runs[0]?.scheduledTime ?? "") > this.now;
    record.runs = isLastAhead ? [run, ...record.runs].slice(0, limit) : addToHistory(record.runs, run, limit);
    this.verdicts.push({ job, run });
  }

  private recordFor({ id }: JobOutline): JobRecord {
    return recordOf(this.state, id)!;
  }
}
