// A run that a user asks for. A ticker has the user and the environment that the job is meant for, so the run is left
// to one if possible.
import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { Destinations } from "../../local/delivery/destinations.js";
import { Lifetime } from "../../local/lifetime.js";
import type { LocalOptions } from "../../local/options.js";
import type { LocalJob } from "../../local/rules/job.js";
import { requestsOf, type Turn } from "../../local/rules/queue.js";
import { runIdOf } from "../../local/rules/run-id.js";
import { recordOf, type JobRecord, type State } from "../../local/rules/state.js";
import { warnOfGaps } from "../../local/schedule.js";
import { isOwnerAlive } from "../../local/store/owner.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { isAlive } from "../../runner/process-identity.js";
import { tell } from "../output.js";
import { exitCodeOf } from "../verdicts.js";
import { describeHoldUp } from "../views/open-runs.js";
import { Viewer } from "./job-view.js";
import { jobsFileOf } from "./jobs.js";
import { FOLLOW_MS, logPrinter } from "./logs.js";

/** Any run waits for a moment. */
const QUIET_WAIT_MS = 2000;

export class Requester {
  private readonly directory: StateDirectory;
  private readonly destinations = new Destinations(process.env);

  constructor(
    private readonly job: LocalJob,
    private readonly jobs: LocalJob[],
    private readonly options: LocalOptions,
  ) {
    this.directory = new StateDirectory(options.stateDir);
  }

  /** Gives their verdicts to the runs that have outlived their scheduler, if no ticker is there to. */
  async settleOrphans(): Promise<void> {
    if (this.hasTicker() || (this.record()?.running ?? []).every(isOwnerAlive)) return;
    await this.scheduleHere("").live();
  }

  async ask(queue: (state: State) => Turn): Promise<{ turn: Turn; runId: string; isLeftToTicker: boolean }> {
    const isLeftToTicker = this.hasTicker();
    if (!isLeftToTicker) this.assertMayRunHere();
    const turn = await this.directory.update(queue);
    return { turn, runId: runIdOf(this.job.id, turn), isLeftToTicker };
  }

  /** Returns once the run has started, or it has said what that waits for. */
  async awaitStart(runId: string): Promise<void> {
    for (const end = performance.now() + QUIET_WAIT_MS; this.isWaiting(runId); await sleep(FOLLOW_MS)) {
      if (performance.now() > end) return this.tellOfWait(runId);
    }
  }

  /** Streams the log, and ends as the run does. */
  async seeThrough(runId: string): Promise<void> {
    const printMore = logPrinter(this.directory, this.job.id, runId);
    let verdict: Run | undefined;
    let tellOfWaitAt = performance.now() + QUIET_WAIT_MS;
    const isOpen = (): boolean => {
      const current = this.record();
      verdict ??= current?.runs.find(({ jobName }) => jobName === runId);
      printMore();
      const isWaiting = this.isWaiting(runId, current);
      if (isWaiting && performance.now() > tellOfWaitAt) {
        this.tellOfWait(runId);
        tellOfWaitAt = Infinity;
      }
      return isWaiting || (current?.running.some((run) => runIdOf(this.job.id, run) === runId) ?? false);
    };

    while (isOpen() && this.hasTicker()) await sleep(FOLLOW_MS);
    if (isOpen()) {
      warnOfGaps(
        [this.job],
        this.destinations,
        this.record()?.home?.channels?.map(([name]) => name),
      );
      await this.scheduleHere(runId).live({ staysOn: isOpen });
    }

    if (isOpen()) throw new InputError(`${runId} has no verdict yet, and is left to the next scheduler.`);
    if (!verdict) throw new InputError(`${runId} has left the job's history.`);
    tell(describeEnd(verdict));
    process.exitCode = exitCodeOf(verdict);
  }

  /** A scheduler that starts no run but this one, in the folder of the job's own scheduler. */
  private scheduleHere(triggeredRunId: string): Lifetime {
    this.assertMayRunHere();
    const settings = { jobsFile: jobsFileOf(this.options).path, folder: this.folder(), triggeredRunId };
    return new Lifetime(this.jobs, this.directory, this.destinations, settings);
  }

  private folder(): string | undefined {
    const folder = this.record()?.home?.folder;
    if (folder === undefined || existsSync(folder)) return folder;
    return void tell(`The scheduler's working directory ${folder} is gone, so this one takes its place.`);
  }

  private tellOfWait(runId: string): void {
    const run = new Viewer(this.directory).historyOf(this.job.id).active.find(({ jobName }) => jobName === runId);
    const holdUp = run && describeHoldUp(run);
    if (holdUp) tell(holdUp);
  }

  private isWaiting(runId: string, record = this.record()): boolean {
    return record !== undefined && requestsOf(record).some((turn) => runIdOf(this.job.id, turn) === runId);
  }

  private hasTicker(): boolean {
    return isAlive(this.record()?.ticker ?? "");
  }

  private record(): JobRecord | undefined {
    return recordOf(this.directory.read(), this.job.id);
  }

  /** The job would have root's rights, and leave files that its own user cannot remove. */
  private assertMayRunHere(): void {
    const { path } = this.directory;
    const owner = statSync(path, { throwIfNoEntry: false })?.uid;
    if (process.getuid?.() !== 0 || !owner) return;
    throw new InputError(
      `No ticker is running, and ${path} is not root's. Run this as its owner: sudo -u '#${owner}' …`,
    );
  }
}
