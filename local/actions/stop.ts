// A stop needs no scheduler. A run that waits leaves the queue, and one that has started is ended by its shim.
import { InputError } from "../../core/errors.js";
import { addToHistory } from "../../core/policy/history.js";
import { stopped } from "../../core/policy/outcomes.js";
import { KEEP_LIMIT } from "../../core/resource/spec.js";
import type { Run } from "../../core/resource/status.js";
import { SECOND } from "../../core/time.js";
import { owe, storedChildrenOf } from "../rules/members.js";
import { dequeue, waitingIn } from "../rules/queue.js";
import { runIdOf } from "../rules/run-id.js";
import { recordOf, type JobRecord, type StartedRun, type State, type Turn } from "../rules/state.js";
import { ABANDONED, endedRun, identityOf } from "../rules/verdicts.js";
import { isOfOldRelease, isOwnerAlive } from "../store/owner.js";
import { RunFolder } from "../store/run-folder.js";
import type { StateDirectory } from "../store/state-directory.js";

const SCHEDULER_PATIENCE_MS = 3 * SECOND;

/** The stop of one run. The run may start, or go back to the queue, at any moment, so each call looks afresh. */
export class Stop {
  private endSeenAt?: number;

  constructor(
    private readonly directory: StateDirectory,
    private readonly id: string,
    private readonly runId: string,
    private readonly by: string,
  ) {}

  /** Does what can be done now. Call it until it returns the run's verdict. */
  async advance(): Promise<Run | undefined> {
    const record = recordOf(this.directory.read(), this.id);
    const started = record?.running.find(this.isMeant);
    if (started) return this.stopStarted(started);
    if (record && waitingIn(record).some(this.isMeant))
      return this.change((current, state) => this.takeFromQueue(current, state));
    const verdict = record?.runs.find(({ jobName }) => jobName === this.runId);
    if (verdict) return verdict;
    throw new InputError(`${this.runId} neither runs nor waits any more. The job's history says what became of it.`);
  }

  private takeFromQueue(record: JobRecord, state: State): Run | undefined {
    const turn = waitingIn(record).find(this.isMeant);
    if (!turn) return undefined;
    dequeue(record, turn);
    return enter(state, this.id, turn, { ...identityOf(this.id, turn), ...stopped(this.by, false) });
  }

  private async stopStarted(run: StartedRun): Promise<Run | undefined> {
    if (isOfOldRelease(run) && isOwnerAlive(run)) {
      throw new InputError(
        `${this.runId} belongs to a scheduler of an earlier release, which cannot stop one run. ` +
          `Send SIGTERM to its process ${Number.parseInt(run.owner)}, which ends all of its runs, and start it again.`,
      );
    }
    const folder = RunFolder.of(this.directory.runs, this.id, run);
    // Not under the state's lock, which a job that has filled the disk may keep us from taking.
    const result = this.directory.explainingFaults(() => {
      folder.askToStop({ by: this.by });
      return folder.conclude();
    });
    if (result.is !== "ended" && result.is !== "lost") return undefined;
    // The verdict is its scheduler's to give. A folder is also gone once any scheduler has dealt with it.
    this.endSeenAt ??= performance.now();
    const mayBeInHand = isOwnerAlive(run) || result.is === "lost";
    if (mayBeInHand && performance.now() - this.endSeenAt < SCHEDULER_PATIENCE_MS) return undefined;
    if (result.is === "lost") return endedRun(this.id, run, ABANDONED);

    const verdict = endedRun(this.id, run, result.outcome, result.endTime);
    // Any other verdict may owe notifications, which takes a scheduler. So does the rest of a log.
    if (verdict.reason !== "Stopped" || result.unsavedLog) return verdict;
    await this.change((record, state) => {
      if (!record.running.some(this.isMeant)) return;
      record.running = record.running.filter((other) => !this.isMeant(other));
      enter(state, this.id, run, verdict);
    });
    return verdict;
  }

  private readonly isMeant = (run: Turn): boolean => runIdOf(this.id, run) === this.runId;

  private change<T>(change: (record: JobRecord, state: State) => T): Promise<T | undefined> {
    return this.directory.update((state) => {
      const record = recordOf(state, this.id);
      return record && change(record, state);
    });
  }
}

/** A stop is told to nobody and is no part of a streak. The next claim cuts the history to the job's `keep`. */
function enter(state: State, id: string, { only }: Turn, verdict: Run): Run {
  const record = recordOf(state, id)!;
  owe(record, [{ ...verdict, only }], storedChildrenOf(state, id), Date.now());
  record.runs = addToHistory(record.runs, verdict, KEEP_LIMIT);
  return verdict;
}
