import { messageOf } from "../core/errors.js";
import { describeEnd, isFailure } from "../core/resource/runs.js";
import type { Run } from "../core/resource/status.js";
import { HOUR, MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import type { Courier } from "./delivery/courier.js";
import type { Destinations } from "./delivery/destinations.js";
import { pruneLogs } from "./logs/prune.js";
import { Books, type OpenRun, type Start } from "./rules/books.js";
import type { LocalJob } from "./rules/job.js";
import type { Turn } from "./rules/queue.js";
import { runIdOf } from "./rules/run-id.js";
import { addPause, type JobOutline, type State } from "./rules/state.js";
import { Runs } from "./runs.js";
import { fingerprintOf } from "./store/files.js";
import { removeSettledRunFolders } from "./store/run-folder.js";
import type { StateDirectory } from "./store/state-directory.js";
import { describeDisabled, Toggle } from "./store/toggle.js";

/** After a start that came to nothing, as when a run-job by hand holds the lock. */
const POSTPONEMENT_MS = 5 * SECOND;

export interface SchedulerOptions {
  jobsFile: string;
  /** It stays, so manual runs can be left to it. */
  isTicker?: boolean;
  /** While this says that the file has just been edited, nothing starts. */
  isOutdated?: () => boolean;
  workers?: number;
  maxJobs?: number;
  /** For `local trigger`: it starts only this run, and leaves showing its log and its verdict to the caller. */
  triggeredRunId?: string;
}

/** What a step has stored, and what is to be done about it. */
interface Step {
  state: State;
  books: Books;
  starts: Start[];
  settled: OpenRun[];
  hasClaimed: boolean;
  isOutdated: boolean;
  prunesAllLogs: boolean;
}

/** Carries out what the books say. A run starts only once it is on disk as started, so none starts twice. */
export class Scheduler {
  /** Something went wrong with scheduling itself. A job that fails is not that. */
  hadTrouble = false;
  /** It starts no further run. */
  isClosed = false;
  /** The last step started nothing, since the jobs file had just been edited. */
  awaitsReload = false;
  /** Since when no step could be stored, on the monotonic clock. */
  failingSince?: number;
  readonly runs: Runs;

  private readonly toggle: Toggle;
  private startsLeft: number;
  private isClaimDue = false;
  private isNewMinute = false;
  /** By job, on the monotonic clock. */
  private readonly postponedUntil = new Map<string, number>();
  /** What the last step saw. Another is needed when any of it has changed. */
  private seen = { fingerprint: "", running: [] as OpenRun[], wakeTime: Infinity, isClosed: false };
  private lastTrouble?: { message: string; time: number };
  private pruning = Promise.resolve();

  /** @param onNews Told when `attend` should be called at once. */
  constructor(
    public jobs: LocalJob[],
    private readonly directory: StateDirectory,
    private readonly delivery: { destinations: Destinations; courier: Courier },
    private readonly options: SchedulerOptions,
    onNews: () => void,
  ) {
    this.toggle = new Toggle(directory);
    this.runs = new Runs(
      directory,
      { jobsFile: options.jobsFile, isQuiet: options.triggeredRunId !== undefined },
      onNews,
    );
    this.startsLeft = options.maxJobs ?? Infinity;
  }

  /** Whether a run that it started has no stored verdict yet. */
  get hasOpenRuns(): boolean {
    return this.seen.running.some(({ run }) => run.owner === this.runs.owner);
  }

  /** Has the next step claim what is due. */
  beginMinute(): void {
    this.isClaimDue = this.isNewMinute = true;
  }

  /** Takes a step if there is anything to do. A fault, such as a full disk, is reported, and the next call tries again. */
  async attend(): Promise<void> {
    try {
      if (this.hasWork()) await this.step();
      this.failingSince = undefined;
    } catch (error) {
      this.failingSince ??= performance.now();
      this.reportTrouble(messageOf(error));
    }
    this.delivery.courier.attend();
  }

  /** Gives verdicts, claims what is due and starts what it can, in one write. It waits for no run. */
  async step(): Promise<void> {
    let damage: string | undefined;
    const step = await this.directory.update((state) => this.keepBooks(state), {
      onDamage: (report) => (damage = report),
      onStored: (stored) => {
        this.seen.fingerprint = this.fingerprint();
        this.tidy(stored);
      },
    });
    if (damage) this.reportTrouble(damage);
    this.carryOut(step);
  }

  /** Resolves when the work in the background is done. */
  finish(): Promise<void> {
    return this.pruning;
  }

  private hasWork(): boolean {
    const { fingerprint, running, wakeTime, isClosed } = this.seen;
    return (
      this.isNewMinute ||
      this.awaitsReload ||
      this.isClosed !== isClosed ||
      this.failingSince !== undefined ||
      Date.now() >= wakeTime ||
      fingerprint !== this.fingerprint() ||
      [...this.postponedUntil.values()].some((time) => time <= performance.now()) ||
      running.some((open) => this.runs.progressOf(open).is !== "running")
    );
  }

  private fingerprint(): string {
    return fingerprintOf(this.directory.stateFile) + this.toggle.fingerprint();
  }

  private keepBooks(state: State): Step {
    // A step that could not be stored has left the folders of runs that never began.
    this.tidy(state);
    const [now, { owner }, disabled] = [Date.now(), this.runs, this.toggle.disabled()];
    const books = new Books(state, this.jobs, now, {
      audience: this.delivery.destinations.audienceFor(this.directory.path),
      disabledJobs: this.toggle.disabledJobs(),
    });

    for (const [id, time] of this.postponedUntil) if (time <= performance.now()) this.postponedUntil.delete(id);
    const settled: OpenRun[] = [];
    books.settle((open) => {
      const progress = this.runs.progressOf(open);
      if (progress.is !== "running") settled.push(open);
      if (open.run.owner === owner && (progress.is === "lockedOut" || progress.is === "withdrawn")) {
        this.postponedUntil.set(open.job.id, performance.now() + POSTPONEMENT_MS);
      }
      return progress;
    });

    const hasClaimed = this.isClaimDue && !disabled;
    if (hasClaimed) books.claimDue();
    if (disabled && this.isNewMinute) addPause(state, { from: disabled.since, until: now });
    if (this.options.isTicker && (this.isNewMinute || this.isClosed)) books.signAsTicker(owner, !this.isClosed);

    const busy = books.running().filter(({ run }) => run.owner === owner).length;
    const isOutdated = this.options.isOutdated?.() ?? false;
    const limit =
      this.isClosed || isOutdated ? 0 : Math.min((this.options.workers ?? Infinity) - busy, this.startsLeft);
    const starts = books.start(limit, owner, (job, turn) => this.mayStart(job, turn, disabled !== undefined));
    books.watchForOverruns();
    for (const start of starts) this.runs.prepare(start);

    const prunesAllLogs = hasClaimed && Math.abs(now - (state.logsPrunedAt ?? 0)) >= HOUR;
    if (prunesAllLogs) state.logsPrunedAt = now;
    return { state, books, starts, settled, hasClaimed, isOutdated, prunesAllLogs };
  }

  private mayStart({ id }: LocalJob, turn: Turn, isDisabled: boolean): boolean {
    if (this.postponedUntil.has(id)) return false;
    const { triggeredRunId } = this.options;
    return triggeredRunId === undefined
      ? turn.trigger === "Manual" || !isDisabled
      : runIdOf(id, turn) === triggeredRunId;
  }

  private carryOut({ state, books, starts, settled, hasClaimed, isOutdated, prunesAllLogs }: Step): void {
    const { triggeredRunId } = this.options;
    const disabled = this.isNewMinute && !hasClaimed && this.toggle.disabled();
    this.isNewMinute = false;
    this.isClaimDue &&= !hasClaimed;
    this.seen = { ...this.seen, running: books.running(), wakeTime: books.wakeTime(), isClosed: this.isClosed };
    this.awaitsReload = isOutdated;
    this.startsLeft -= starts.length;
    this.isClosed ||= this.startsLeft === 0;
    for (const open of settled) this.runs.forget(open);
    for (const start of starts) this.runs.launch(start);

    if (disabled) log("info", describeDisabled(disabled));
    for (const warning of books.warnings) log("warn", warning);
    for (const { job, run } of books.verdicts)
      if (!triggeredRunId || run.jobName !== triggeredRunId) logVerdict(job, run);
    this.delivery.courier.review(state);

    const ids = prunesAllLogs ? undefined : [...new Set(settled.map(({ job }) => job.id))];
    this.pruning = this.pruning
      .then(() => pruneLogs(this.directory.logs, state, ids))
      .catch((error: unknown) => this.reportTrouble(`Old logs cannot be removed: ${messageOf(error)}`));
  }

  /** What cannot be cleared away must not keep the runs from starting. */
  private tidy(stored: State): void {
    try {
      removeSettledRunFolders(this.directory.runs, stored);
    } catch (error) {
      this.reportTrouble(`A finished run's folder cannot be removed: ${messageOf(error)}`);
    }
  }

  /** A fault that lasts is logged once a minute. */
  private reportTrouble(message: string): void {
    this.hadTrouble = true;
    const time = performance.now();
    if (this.lastTrouble?.message === message && time - this.lastTrouble.time < MINUTE) return;
    this.lastTrouble = { message, time };
    log("error", message);
  }
}

function logVerdict({ name }: JobOutline, run: Run): void {
  const { verdict, reason, scheduledTime, count, jobName: runId } = run;
  const what = count ? `${count} runs up to ${scheduledTime}` : `run of ${scheduledTime}`;
  const fields = { job: name, verdict, reason, scheduledTime, count, runId };
  log(isFailure(run) ? "error" : "info", `${name}, ${what}: ${describeEnd(run)}`, fields);
}
