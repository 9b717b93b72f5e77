// What a command shows of the runs that it has asked for, and of the steps that follow from them.
import { InputError } from "../../core/errors.js";
import { describeHoldUp } from "../../core/open-run-view.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import type { LocalJob } from "../../local/rules/job.js";
import { knownAmong } from "../../local/rules/line.js";
import { isUnderWay } from "../../local/rules/members.js";
import { queuedIn, stepsOf } from "../../local/rules/queue.js";
import { jobIdOf } from "../../local/rules/run-id.js";
import { type JobRecord, type Turn } from "../../local/rules/state.js";
import { identityOf } from "../../local/rules/verdicts.js";
import type { StateDirectory } from "../../local/store/state-directory.js";
import { tell } from "../output.js";
import { exitCodeOf, exitCodeOfStep } from "../verdicts.js";
import { Viewer } from "./job-view.js";
import { LogPrinter } from "./logs.js";

/** Any run waits for a moment. */
export const QUIET_WAIT_MS = 2000;

/** A run that has started, or has its verdict. */
interface Followed {
  job: LocalJob;
  log?: LogPrinter;
  verdict?: Run;
  isAnnounced?: boolean;
}

export class Follower {
  /** By job and wave, in the order in which they were seen. */
  private readonly runs = new Map<string, Followed>();
  private shown = 0;
  /** By run, on the monotonic clock. */
  private readonly tellOfWaitAt = new Map<string, number>();

  /**
   * @param reached The jobs that the runs are of or carry on to, parents first.
   * @param jobs All of the file.
   */
  constructor(
    private readonly directory: StateDirectory,
    private readonly runIds: string[],
    private readonly reached: LocalJob[],
    private readonly jobs: LocalJob[],
  ) {}

  /** Shows what is new, and says whether more is to come. */
  readonly look = (): boolean => {
    const state = this.directory.read();
    const known = knownAmong(this.reached, state);
    for (const { job, record } of known) this.observe(job, record);
    // A step that awaits a parent's run in the same wave needs no explaining.
    const queued = known.flatMap(({ job, record }) => this.meantAmong(job, queuedIn(record)));
    const isAtRest = queued.length === 0 && [...this.runs.values()].every(({ verdict }) => verdict);
    const awaiting = isAtRest ? known.flatMap(({ job, record }) => this.meantAmong(job, stepsOf(record))) : [];
    for (const { job, run } of [...queued, ...awaiting.slice(0, 1)]) this.tellOfLongWait(job, run.jobName);
    const ids = this.reached.map(({ id }) => id);
    const goesOn = this.runIds.some((runId) => isUnderWay(state, ids, runId));
    this.show(goesOn);
    return goesOn;
  };

  /** That of the first run not to end well. */
  exitCode(): number {
    const lost = this.runIds.find((runId) => !this.runs.get(`${jobIdOf(runId)} ${runId}`)?.verdict);
    if (lost) throw new InputError(`${lost} has left the job's history.`);
    const codes = [...this.runs.values()].map(({ job, verdict }) => {
      if (!verdict) throw new InputError(`The run of ${job.name} has left that job's history.`);
      return verdict.origin ? exitCodeOfStep(verdict) : exitCodeOf(verdict);
    });
    return codes.find((code) => code !== 0) ?? 0;
  }

  tellOfWait(job: LocalJob, runId: string): void {
    const { active } = new Viewer(this.directory, this.jobs).historyOf(job.id);
    const run = active.find(({ jobName }) => jobName === runId);
    const holdUp = run && describeHoldUp(run);
    if (holdUp) this.tell(job, holdUp);
  }

  private observe(job: LocalJob, { running, runs }: JobRecord): void {
    for (const { run } of this.meantAmong(job, running)) this.follow(job, run);
    for (const run of runs.filter(this.isMeant)) this.follow(job, run).verdict ??= run;
  }

  private readonly isMeant = ({ origin, jobName }: Partial<Run>): boolean =>
    this.runIds.includes(origin ?? jobName ?? "");

  private meantAmong(job: LocalJob, turns: Turn[]): { job: LocalJob; run: ReturnType<typeof identityOf> }[] {
    return turns.map((turn) => ({ job, run: identityOf(job.id, turn) })).filter(({ run }) => this.isMeant(run));
  }

  private tellOfLongWait(job: LocalJob, runId: string): void {
    const time = this.tellOfWaitAt.get(runId) ?? performance.now() + QUIET_WAIT_MS;
    const isDue = performance.now() > time;
    this.tellOfWaitAt.set(runId, isDue ? Infinity : time);
    if (isDue) this.tellOfWait(job, runId);
  }

  private follow(job: LocalJob, { origin, jobName }: Partial<Run>): Followed {
    const key = `${job.id} ${origin ?? jobName}`;
    const followed = this.runs.get(key) ?? {
      job,
      log: jobName ? new LogPrinter(this.directory, job.id, jobName) : undefined,
    };
    this.runs.set(key, followed);
    return followed;
  }

  /** One log after the other, also of steps that run side by side. */
  private show(goesOn: boolean): void {
    for (const run of [...this.runs.values()].slice(this.shown)) {
      const { job, log, verdict } = run;
      if (log && !run.isAnnounced && this.reached.length > 1) this.tell(job, `Its run is ${log.runId}.`);
      run.isAnnounced = true;
      log?.printMore();
      if (!verdict && goesOn) return;
      log?.end();
      if (verdict) this.tell(job, describeEnd(verdict));
      this.shown++;
    }
  }

  private tell({ name }: LocalJob, text: string): void {
    tell(this.reached.length > 1 ? `${name}: ${text}` : text);
  }
}
