// The state directory as `list`, `history` and `describe` see it.
import { addToHistory } from "../../core/policy/history.js";
import { pauseOf, stateOf } from "../../core/policy/state.js";
import { isAwaited } from "../../core/resource/runs.js";
import { formatTime } from "../../core/time.js";
import type { LocalJob } from "../../local/rules/job.js";
import {
  complaintsAbout,
  complaintsIn,
  describeDisabled,
  ownPausesOf,
  pausesOfAll,
  silenceOf,
  type LocalPause,
  type Marks,
} from "../../local/rules/marks.js";
import { waitingIn, type Turn } from "../../local/rules/queue.js";
import { isRunningIn } from "../../local/rules/run-id.js";
import { recordOf, type JobRecord, type State } from "../../local/rules/state.js";
import { streakOf } from "../../local/rules/streak.js";
import { ABANDONED, endedRun, identityOf } from "../../local/rules/verdicts.js";
import { peekAt } from "../../local/store/owner.js";
import { RunFolder } from "../../local/store/run-folder.js";
import type { StateDirectory } from "../../local/store/state-directory.js";
import type { JobHistory } from "../views/history.js";
import type { JobView, OpenRunView, PauseView } from "../views/job-view.js";

export class Viewer {
  readonly now = Date.now();
  readonly state: State;
  private readonly marks: Marks;

  constructor(private readonly directory: StateDirectory) {
    this.state = directory.read();
    this.marks = directory.marks.read();
  }

  viewOf(job: LocalJob): JobView {
    const { now, marks } = this;
    const { id, name, calendar, options } = job;
    const { schedule, timeZone, lock, lockName = name, tenant, suspend } = options;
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
    const state = stateOf(pauseOf(suspend, pauses.length > 0));
    const next = state === "Active" ? calendar.next(Math.max(now, record?.watermark ?? 0)) : Infinity;
    const complaints = [...complaintsIn(ofAll), ...complaintsAbout(job, marks, now)];
    return {
      ...this.historyOf(id, state !== "Active"),
      name,
      schedule,
      timeZone,
      lock,
      lockName: lock ? lockName : undefined,
      tenant,
      state,
      nextRunTime: Number.isFinite(next) ? formatTime(next) : undefined,
      consecutiveFailures,
      lastFailure,
      lastSuccessTime,
      pauses,
      silenced: silenceOf(job, marks, now).silence,
      problems: complaints.map((message) => ({ type: "AnnotationsValid", reason: "Malformed", message })),
    };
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
        const stopping = request && { by: request.by, since: formatTime(request.since) };
        const [state, startTime] = [stopping ? "Stopping" : "Running", formatTime(run.startTime)] as const;
        history.active.push({ ...identityOf(id, run), state, startTime, isSlow: run.isSlow, stopping });
      } else {
        history.active.push(this.waitingView(id, record, run, isPaused));
      }
    }
    history.active.push(...waitingIn(record).map((turn) => this.waitingView(id, record, turn, isPaused)));
    return history;
  }

  private waitingView(id: string, { blocked }: JobRecord, turn: Turn, isPaused: boolean): OpenRunView {
    const run = { ...identityOf(id, turn), state: "Waiting" } as const;
    if (isPaused && !isAwaited(turn)) return { ...run, waiting: { reason: "Paused", message: "The job is paused." } };
    if (blocked && isRunningIn(this.state, blocked.holder)) {
      return { ...run, waiting: { reason: "Lock", message: "It waits for its lock." }, heldBy: [blocked.holder] };
    }
    return { ...run, waiting: { reason: "Queue", message: "It waits for a scheduler with a free worker." } };
  }

  private isMarkedPaused(id: string): boolean {
    const options = recordOf(this.state, id)?.timing ?? {};
    return [...pausesOfAll(this.marks, this.now), ...ownPausesOf({ id, options }, this.marks, this.now)].length > 0;
  }
}
