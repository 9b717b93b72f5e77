// The state directory as `list`, `history` and `describe` see it.
import { scheduleOf } from "../../core/job-timing.js";
import type { OpenRunView } from "../../core/open-run-view.js";
import { addToHistory } from "../../core/policy/history.js";
import { pauseOf, stateOf } from "../../core/policy/state.js";
import { poolViewOf, type PoolJob, type PoolView } from "../../core/pool-view.js";
import { isAwaited } from "../../core/resource/runs.js";
import type { Wait } from "../../core/resource/status.js";
import { formatTime } from "../../core/time.js";
import type { LocalJob } from "../../local/rules/job.js";
import { headOf, problemOf } from "../../local/rules/link.js";
import {
  complaintsAbout,
  complaintsIn,
  describeDisabled,
  ownPausesOf,
  pausesOf,
  pausesOfAll,
  silenceOf,
  type LocalPause,
  type Marks,
} from "../../local/rules/marks.js";
import { queuedIn, stepsOf } from "../../local/rules/queue.js";
import { isRunningIn } from "../../local/rules/run-id.js";
import { recordOf, type JobRecord, type State, type Turn } from "../../local/rules/state.js";
import { streakOf } from "../../local/rules/streak.js";
import { ABANDONED, endedRun, identityOf } from "../../local/rules/verdicts.js";
import { peekAt } from "../../local/store/owner.js";
import { RunFolder } from "../../local/store/run-folder.js";
import type { StateDirectory } from "../../local/store/state-directory.js";
import type { JobHistory } from "../views/history.js";
import type { JobView, PauseView } from "../views/job-view.js";

export class Viewer {
  readonly now = Date.now();
  readonly state: State;
  private readonly marks: Marks;
  private readonly pools = new Map<string, PoolView>();

  /** @param jobs Without those of the file, no place in a pool's line is known. */
  constructor(
    private readonly directory: StateDirectory,
    private readonly jobs: LocalJob[] = [],
  ) {
    this.state = directory.read();
    this.marks = directory.marks.read();
  }

  viewOf(job: LocalJob): JobView {
    const { now, marks } = this;
    const { id, name, calendar, options } = job;
    const { after, runIf, timeZone, lock, lockName = name, tenant, suspend } = options;
    const record = recordOf(this.state, id);
    const { consecutiveFailures, lastFailure, lastSuccessTime } = record ? streakOf(record, now) : {};
    const ofAll = pausesOfAll(marks, now);
    const shown = (pause: LocalPause, own?: string): PauseView => {
      const { reason, until, by } = pause;
      return {
        level: own ? "job" : undefined,
        reason,
        until,
        by,
        message: describeDisabled(pause, calendar.zone, own),
      };
    };
    const pauses = [
      ...ofAll.map((pause) => shown(pause)),
      ...ownPausesOf(job, marks, now).map((pause) => shown(pause, name)),
    ];
    const pause = pauseOf(suspend, pauses.length > 0);
    const problem = problemOf(job, now);
    const head = headOf(job, this.jobs);
    const state = stateOf(pause, !problem, head.agenda.hasEnded(now));
    const next = state === "Active" ? this.nextRunOf(head) : undefined;
    const complaints = [...complaintsIn(ofAll), ...complaintsAbout(job, marks, now)];
    return {
      ...this.historyOf(id, pause !== undefined),
      name,
      schedule: scheduleOf(options),
      after,
      runIf,
      timeZone,
      lock,
      lockName: lock ? lockName : undefined,
      tenant,
      state,
      nextRunTime: next === undefined ? undefined : formatTime(next),
      consecutiveFailures,
      lastFailure,
      lastSuccessTime,
      pauses,
      silenced: silenceOf(job, marks, now).silence,
      problems: [
        ...(problem ? [{ type: "Ready" as const, ...problem }] : []),
        ...complaints.map((message) => ({ type: "AnnotationsValid" as const, reason: "Malformed", message })),
      ],
    };
  }

  poolOf({ options: { pool } }: LocalJob): PoolView | undefined {
    if (!pool) return undefined;
    const members = (): PoolJob[] =>
      this.jobs.filter(({ options }) => options.pool?.name === pool.name).map((job) => this.poolJobOf(job));
    const view = this.pools.get(pool.name) ?? poolViewOf(pool.name, members());
    this.pools.set(pool.name, view);
    return view;
  }

  /** It takes no jobs file. A run that has ended shows its verdict, also if no scheduler has stored that yet. */
  historyOf(id: string, isPaused = this.isMarkedPaused(id)): JobHistory {
    const record = recordOf(this.state, id);
    const history: JobHistory = {
      name: id,
      timeZone: record?.timing.timeZone ?? "UTC",
      active: [],
      runs: record?.runs ?? [],
    };
    if (!record) return history;
    for (const run of record.running) {
      const progress = peekAt(this.directory.runs, id, run);
      if (progress.is === "ended" || progress.is === "lost") {
        const { outcome = ABANDONED, endTime } = progress.is === "ended" ? progress : {};
        history.runs = addToHistory(history.runs, endedRun(id, run, outcome, endTime), Infinity);
      } else if (progress.is === "running") {
        const request = RunFolder.of(this.directory.runs, id, run).stopRequest();
        const stopping = request && {
          by: request.by,
          since: formatTime(request.since),
          replacedBy: request.replacedBy === undefined ? undefined : formatTime(request.replacedBy),
        };
        const state = stopping ? "Stopping" : "Running";
        const startTime = formatTime(run.startTime);
        history.active.push({ ...identityOf(id, run), state, startTime, isSlow: run.isSlow, stopping });
      } else {
        history.active.push(this.waitingView(id, record, run, isPaused));
      }
    }
    history.active.push(...queuedIn(record).map((turn) => this.waitingView(id, record, turn, isPaused)));
    const message = `It runs after ${record.waves?.parents.join(", ")}.`;
    for (const step of stepsOf(record))
      history.active.push({ ...identityOf(id, step), state: "Waiting", waiting: { reason: "Upstream", message } });
    return history;
  }

  private nextRunOf(head: LocalJob): number | undefined {
    const { id, agenda, options } = head;
    if (options.suspend || ownPausesOf(head, this.marks, this.now).length > 0) return undefined;
    const { watermark = this.now, moves } = recordOf(this.state, id) ?? {};
    const after = Math.max(this.now, watermark);
    return agenda.nextRun(after, agenda.movesAfter(watermark, after, moves))?.time;
  }

  private waitingView(id: string, record: JobRecord, turn: Turn, isPaused: boolean): OpenRunView {
    const run = { ...identityOf(id, turn), state: "Waiting", waiting: this.waitOf(record, turn, isPaused) } as const;
    if (run.waiting.reason === "Lock") return { ...run, heldBy: record.blocked && [record.blocked.holder] };
    const job = run.waiting.reason === "Pool" ? this.jobs.find((each) => each.id === id) : undefined;
    const index = (job && this.poolOf(job))?.line.indexOf(run.jobName) ?? -1;
    return index < 0 ? run : { ...run, position: index + 1 };
  }

  private waitOf({ blocked, running }: JobRecord, turn: Turn, isPaused: boolean): Wait {
    if (isPaused && !isAwaited(turn)) return { reason: "Paused", message: "The job is paused." };
    if (turn.isReplacing && running.some(({ replacedBy }) => replacedBy !== undefined)) {
      return { reason: "Replacing", message: "It waits for the older run to stop." };
    }
    if (blocked && !blocked.isPool && isRunningIn(this.state, blocked.holder)) {
      return { reason: "Lock", message: "It waits for its lock." };
    }
    if (turn.inLineSince !== undefined) return { reason: "Pool", message: "It waits for a slot of its pool." };
    return { reason: "Queue", message: "It waits for a scheduler with a free worker." };
  }

  private poolJobOf({ id, options }: LocalJob): PoolJob {
    const record = recordOf(this.state, id);
    if (!record) return { name: id, spec: options, open: [] };
    const isPaused = options.suspend || this.isMarkedPaused(id);
    const holders = record.running.filter(({ pool }) => pool?.name === options.pool?.name);
    const waiters = queuedIn(record).map((turn) => ({
      ...identityOf(id, turn),
      waiting: this.waitOf(record, turn, isPaused),
      inLineSince: new Date(turn.inLineSince ?? this.now).toISOString(),
    }));
    return {
      name: id,
      spec: options,
      open: [...holders.map((run) => ({ ...identityOf(id, run), admitted: true })), ...waiters],
    };
  }

  private isMarkedPaused(id: string): boolean {
    const options = recordOf(this.state, id)?.timing ?? {};
    return pausesOf({ id, options }, this.marks, this.now).length > 0;
  }
}
