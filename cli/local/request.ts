// A run that a user asks for. A ticker has the user and the environment that the job is meant for, so the run is left
// to one if possible.
import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.js";
import { Destinations } from "../../local/delivery/destinations.js";
import { JobsFileWatch } from "../../local/jobs-file.js";
import { Lifetime } from "../../local/lifetime.js";
import type { LocalOptions } from "../../local/options.js";
import type { LocalJob } from "../../local/rules/job.js";
import { jobsBelow } from "../../local/rules/link.js";
import { requestsOf } from "../../local/rules/queue.js";
import { runIdOf } from "../../local/rules/run-id.js";
import { recordOf, type JobRecord, type State, type Turn } from "../../local/rules/state.js";
import { warnOfGaps } from "../../local/schedule.js";
import { isOwnerAlive } from "../../local/store/owner.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { isAlive } from "../../runner/process-identity.js";
import { tell } from "../output.js";
import { Follower, QUIET_WAIT_MS } from "./follow.js";
import { jobsFileOf } from "./jobs.js";
import { FOLLOW_MS } from "./logs.js";

export interface Asked {
  job: LocalJob;
  turn: Turn;
  runId: string;
}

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
    const state = this.directory.read();
    const running = [this.job, ...jobsBelow(this.job, this.jobs)].flatMap(
      ({ id }) => recordOf(state, id)?.running ?? [],
    );
    if (!this.hasTicker() && !running.every(isOwnerAlive)) await this.scheduleHere([]);
  }

  /** Queues a run of each of the jobs, or of none. */
  async ask(
    jobs: LocalJob[],
    queue: (state: State, job: LocalJob) => Turn,
  ): Promise<{ asked: Asked[]; isLeftToTicker: boolean }> {
    const isLeftToTicker = this.hasTicker();
    if (!isLeftToTicker) this.assertMayRunHere();
    const turns = await this.directory.update((state) => jobs.map((job) => ({ job, turn: queue(state, job) })));
    return { asked: turns.map(({ job, turn }) => ({ job, turn, runId: runIdOf(job.id, turn) })), isLeftToTicker };
  }

  /** Returns once the runs have started, or it has said what they wait for. */
  async awaitStart(asked: Asked[]): Promise<void> {
    const isWaiting = ({ job: { id }, runId }: Asked): boolean => {
      const record = recordOf(this.directory.read(), id);
      return record !== undefined && requestsOf(record).some((turn) => runIdOf(id, turn) === runId);
    };
    const end = performance.now() + QUIET_WAIT_MS;
    while (asked.some(isWaiting) && performance.now() < end) await sleep(FOLLOW_MS);
    const follower = new Follower(this.directory, [], this.reachedBy(asked), this.jobs);
    for (const { job, runId } of asked.filter(isWaiting)) follower.tellOfWait(job, runId);
  }

  /** Streams the logs, and ends as the runs and the steps after them do. */
  async seeThrough(asked: Asked[]): Promise<void> {
    const runIds = asked.map(({ runId }) => runId);
    const reached = this.reachedBy(asked);
    const follower = new Follower(this.directory, runIds, reached, this.jobs);
    while (follower.look() && this.hasTicker()) await sleep(FOLLOW_MS);
    if (follower.look()) {
      const state = this.directory.read();
      const channels = reached.flatMap(({ id }) => recordOf(state, id)?.home?.channels ?? []);
      warnOfGaps(
        reached,
        this.destinations,
        channels.map(([name]) => name),
      );
      await this.scheduleHere(runIds, follower.look);
    }
    if (follower.look()) {
      const what =
        reached.length > 1 ? `The chain of ${runIds.join(", ")} has not ended` : `${runIds.join()} has no verdict yet`;
      throw new InputError(`${what}, and is left to the next scheduler.`);
    }
    process.exitCode = follower.exitCode();
  }

  private reachedBy(asked: Asked[]): LocalJob[] {
    const reached = asked.flatMap(({ job, turn }) => [job, ...(turn.only ? [] : jobsBelow(job, this.jobs))]);
    return [...new Set(reached)].sort((a, b) => (a.depth ?? 0) - (b.depth ?? 0));
  }

  /** A scheduler that starts no runs but these and their steps, in the folder of the job's own scheduler. */
  private scheduleHere(triggeredRunIds: string[], staysOn?: () => boolean): Promise<void> {
    this.assertMayRunHere();
    const file = jobsFileOf(this.options);
    // It may outlast an edit, and must not undo what other schedulers have made of that.
    const watch = new JobsFileWatch(file);
    const settings = {
      jobsFile: file.path,
      folder: this.folder(),
      triggeredRunIds,
      isOutdated: () => watch.isOutdated(),
    };
    const lifetime = new Lifetime(this.jobs, this.directory, this.destinations, settings);
    return lifetime.live({
      staysOn,
      beforeEachLook: () => watch.check((edited) => (lifetime.scheduler.jobs = edited)),
    });
  }

  private folder(): string | undefined {
    const folder = this.record()?.home?.folder;
    if (folder === undefined || existsSync(folder)) return folder;
    tell(`The scheduler's working directory ${folder} is gone, so this one takes its place.`);
    return undefined;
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
