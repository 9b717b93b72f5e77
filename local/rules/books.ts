import { catchUpRule } from "../../core/policy/catch-up.js";
import { addToHistory } from "../../core/policy/history.js";
import { keepOf } from "../../core/policy/keep.js";
import { lockHeld } from "../../core/policy/outcomes.js";
import { isAwaited } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { claim, firstRecord } from "./claim.js";
import { outlineOf, type LocalJob } from "./job.js";
import { describeSetBack } from "./leaps.js";
import { blockerOf, knownAmong, lineOf } from "./line.js";
import { Lookout, type Sights } from "./lookout.js";
import { complaintsAbout, ownPausesOf, pausesOfAll, spanOf } from "./marks.js";
import { dequeue, expiryOf, requeue, requestsOf, type Turn } from "./queue.js";
import { runIdOf } from "./run-id.js";
import { recordOf, type JobOutline, type JobRecord, type Span, type StartedRun, type State } from "./state.js";
import { ABANDONED, endedRun, identityOf, REQUEST_EXPIRED, unstartedRun, type Progress } from "./verdicts.js";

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
}

/**
 * One change to the state, at one instant. It edits the state in place; the caller stores that, and only then starts
 * runs and announces `verdicts`. The queue is part of the state, so whichever scheduler comes next can carry on.
 */
export class Books {
  readonly verdicts: { job: JobOutline; run: Run }[] = [];
  readonly warnings: string[] = [];
  private readonly lookout: Lookout;

  constructor(
    private readonly state: State,
    private readonly jobs: LocalJob[],
    private readonly now: number,
    private readonly surroundings: Surroundings,
  ) {
    this.lookout = new Lookout(state, jobs, now, surroundings);
  }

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
      const { record, verdicts } = claim(job, stored, this.unclaimedPauses(job, stored), this.now);
      const runs = record.runs.slice(0, keepOf(job.options).verdicts);
      this.state.jobs[job.id] = { ...record, runs, home: this.homeOf(job) };
      for (const run of verdicts) this.enter(job, run);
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

  /** Takes up to `limit` runs from the queue: manual ones first, and then those of the jobs that have waited longest. */
  start(limit: number, owner: string, mayStart: (job: LocalJob, turn: Turn) => boolean = () => true): Start[] {
    const [known, starts] = [knownAmong(this.jobs, this.state), [] as Start[]];
    const isDisabled = (job: LocalJob): boolean => ownPausesOf(job, this.surroundings.marks, this.now).length > 0;
    for (const { job, record, turn } of lineOf(known, isDisabled, this.now)) {
      const isExpired = this.now >= expiryOf(job, turn);
      if (!isExpired && (starts.length >= limit || !mayStart(job, turn))) continue;
      dequeue(record, turn);
      const blocker = blockerOf(job, turn, known);
      if (isExpired) {
        this.enter(job, { ...identityOf(job.id, turn), ...REQUEST_EXPIRED });
      } else if (blocker) {
        noteBlocked(record, blocker, turn);
        this.holdBack(job, turn, `a run of ${blocker.job.name}`);
      } else {
        const run = { ...turn, startTime: this.now, owner, job: outlineOf(job) };
        record.running.push(run);
        record.queuedAt = this.now;
        starts.push({ job, run });
      }
    }
    return starts;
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
    const [{ marks }, claimed] = [this.surroundings, Math.min(watermark, this.now)];
    const marked = [...pausesOfAll(marks, claimed), ...ownPausesOf(job, marks, claimed)];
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

  private holdBack(job: JobOutline, turn: Turn, holder: string): void {
    const { runs, rest } = catchUpRule(job.options.catchUp, lockHeld(holder));
    const [record, time] = [this.recordFor(job), turn.scheduledTime];
    if (isAwaited(turn) || record.waiting.length < runs) requeue(record, turn);
    else this.enter(job, unstartedRun({ first: time, last: time, count: 1, fate: rest }));
  }

  private enter(job: JobOutline, run: Run): void {
    const record = this.recordFor(job);
    // A rerun may go behind the last verdict, and whoever waits for it must see it. The next claim cuts the history.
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

function noteBlocked(record: JobRecord, { job, run }: Start, turn: Turn): void {
  const holder = runIdOf(job.id, run);
  // Count from when the holder started: a queued occurrence may be days older.
  const since = Math.max(turn.rerunAt ?? turn.scheduledTime, run.startTime);
  if (record.blocked?.holder !== holder) record.blocked = { holder, since };
}
