import { resolve } from "node:path";
import { messageOf } from "../core/errors.js";
import { isAwaited } from "../core/resource/runs.js";
import { HOUR, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import { announcePauses, announceVerdict } from "./announce.js";
import type { Courier } from "./delivery/courier.js";
import type { Destinations } from "./delivery/destinations.js";
import { Housekeeping } from "./housekeeping.js";
import type { SchedulerOptions } from "./options.js";
import { Books, type OpenRun, type Start } from "./rules/books.js";
import type { LocalJob } from "./rules/job.js";
import { pausesOfAll, spanOf, type LocalPause } from "./rules/marks.js";
import { runIdOf } from "./rules/run-id.js";
import { addPause, type State, type Turn } from "./rules/state.js";
import { Runs } from "./runs.js";
import { fingerprintOf } from "./store/files.js";
import { isOwnerAlive } from "./store/owner.js";
import type { StateDirectory } from "./store/state-directory.js";
import { Troubles } from "./troubles.js";

/** After a start that came to nothing, as when a run-job by hand holds the lock. */
const POSTPONEMENT_MS = 5 * SECOND;

/** What a step has stored, and what is to be done about it. */
interface Step {
  state: State;
  books: Books;
  starts: Start[];
  settled: OpenRun[];
  /** Those of all jobs. */
  pauses: LocalPause[];
  hasClaimed: boolean;
  isOutdated: boolean;
  prunesAllLogs: boolean;
}

/** Carries out what the books say. A run starts only once it is on disk as started, so none starts twice. */
export class Scheduler {
  /** It starts no further run. */
  isClosed = false;
  /** The last step started nothing, since the jobs file had just been edited. */
  awaitsReload = false;
  /** Since when no step could be stored, on the monotonic clock. */
  failingSince?: number;
  readonly runs: Runs;
  readonly troubles = new Troubles();
  readonly housekeeping: Housekeeping;

  private readonly folder = process.cwd();
  private startsLeft: number;
  private isClaimDue = false;
  private isNewMinute = false;
  /** By job, on the monotonic clock. */
  private readonly postponedUntil = new Map<string, number>();
  /** What the last step saw. Another is needed when any of it has changed. */
  private seen = { fingerprint: "", running: [] as OpenRun[], wakeTime: Infinity, isClosed: false };

  /** @param onNews Told when `attend` should be called at once. */
  constructor(
    public jobs: LocalJob[],
    private readonly directory: StateDirectory,
    private readonly delivery: { destinations: Destinations; courier: Courier },
    private readonly options: SchedulerOptions,
    onNews: () => void,
  ) {
    this.housekeeping = new Housekeeping(directory, this.troubles);
    const { jobsFile, folder, triggeredRunIds } = options;
    this.runs = new Runs(
      directory,
      { jobsFile: resolve(jobsFile), folder, isQuiet: triggeredRunIds !== undefined },
      onNews,
    );
    this.startsLeft = options.maxJobs ?? Infinity;
  }

  /** Whether a run that it started has no stored verdict yet. */
  get hasOpenRuns(): boolean {
    return this.seen.running.some(({ run }) => run.owner === this.runs.owner);
  }

  /** Whether an occurrence waits for a run to stop, whose own scheduler may be gone. */
  get awaitsReplaced(): boolean {
    return this.seen.running.some(({ run }) => run.replacedBy !== undefined && !isOwnerAlive(run));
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
      this.troubles.report(messageOf(error));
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
        this.housekeeping.removeRunFolders(stored);
      },
    });
    if (damage) this.troubles.report(damage);
    this.carryOut(step);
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
    return fingerprintOf(this.directory.stateFile) + this.directory.marks.fingerprint();
  }

  private keepBooks(state: State): Step {
    // A step that could not be stored has left the folders of runs that never began.
    this.housekeeping.removeRunFolders(state);
    const now = Date.now();
    const { owner } = this.runs;
    const marks = this.directory.marks.read();
    const pauses = pausesOfAll(marks, now);
    const isOutdated = this.options.isOutdated?.() ?? false;
    const isIdle = this.isClosed || isOutdated;
    const books = new Books(state, this.jobs, now, {
      audience: this.delivery.destinations.audienceFor(this.directory.path),
      jobsFile: resolve(this.options.jobsFile),
      folder: this.folder,
      marks,
      isStopping: (open) => this.runs.isStopping(open),
      isOwn: (job, turn) => !isIdle && this.isOwn(job, turn),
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

    const hasClaimed = this.isClaimDue && pauses.length === 0;
    if (hasClaimed) books.claimDue();
    // A plain pause may end with `rm`, which leaves no trace. One that ends by itself leaves its file.
    for (const pause of pauses) if (this.isNewMinute && !pause.until) addPause(state, spanOf(pause, now));
    if (this.options.isTicker && (this.isNewMinute || this.isClosed)) books.signAsTicker(owner, !this.isClosed);

    const busy = books.running().filter(({ run }) => run.owner === owner).length;
    const limit = isIdle ? 0 : Math.min((this.options.workers ?? Infinity) - busy, this.startsLeft);
    // An edit may be about to change the chains. The verdicts that parents owe can wait in the state until it is read.
    if (!isOutdated) books.followChains();
    const starts = books.start(limit, owner, (job, turn) => this.mayStart(job, turn, pauses.length > 0));
    books.raiseWarnings();
    for (const start of starts) this.runs.prepare(start);

    const prunesAllLogs = hasClaimed && Math.abs(now - (state.logsPrunedAt ?? 0)) >= HOUR;
    if (prunesAllLogs) state.logsPrunedAt = now;
    return { state, books, starts, settled, pauses, hasClaimed, isOutdated, prunesAllLogs };
  }

  private mayStart({ id }: LocalJob, turn: Turn, isDisabled: boolean): boolean {
    return !this.postponedUntil.has(id) && (isAwaited(turn) || !isDisabled);
  }

  private isOwn({ id }: LocalJob, turn: Turn): boolean {
    const { triggeredRunIds } = this.options;
    return triggeredRunIds?.includes(turn.origin ?? runIdOf(id, turn)) ?? true;
  }

  private carryOut({ state, books, starts, settled, pauses, hasClaimed, isOutdated, prunesAllLogs }: Step): void {
    const { triggeredRunIds } = this.options;
    if (this.isNewMinute) announcePauses(pauses);
    this.isNewMinute = false;
    this.isClaimDue &&= !hasClaimed;
    this.seen = { ...this.seen, running: books.running(), wakeTime: books.wakeTime(), isClosed: this.isClosed };
    this.awaitsReload = isOutdated;
    this.startsLeft -= starts.length;
    this.isClosed ||= this.startsLeft === 0;
    for (const open of settled) this.runs.forget(open);
    for (const start of starts) this.runs.launch(start);

    for (const warning of books.warnings) log("warn", warning);
    for (const { job, run } of books.verdicts)
      if (!triggeredRunIds?.includes(run.origin ?? run.jobName ?? "")) announceVerdict(job, run);
    this.delivery.courier.review(state);

    const ids = prunesAllLogs ? undefined : [...new Set(settled.map(({ job }) => job.id))];
    this.housekeeping.pruneLogs(state, ids);
    for (const open of this.seen.running) this.runs.stopIfReplaced(open);
  }
}
