import type { JobOptions } from "../../../core/job-options.js";
import type { Run } from "../../../core/resource/status.js";
import { MINUTE } from "../../../core/time.js";
import { Books, type Start } from "../../../local/rules/books.js";
import { localJobOf, type LocalJob } from "../../../local/rules/job.js";
import { runIdOf } from "../../../local/rules/run-id.js";
import { emptyState, formatState, parseState } from "../../../local/rules/state.js";

export const NOON = Date.UTC(2027, 0, 4, 12);
export const at = (minutes: number): number => NOON + minutes * MINUTE;
export const annotated = (job: LocalJob, annotations: Record<string, string>): LocalJob => ({ ...job, annotations });
export const jobOf = (options: Partial<JobOptions> = {}, name = "sync"): LocalJob =>
  localJobOf({ name, options: { schedule: "* * * * *", ...options } });

/** Keeps the books as a scheduler does, with each change passing through the stored form. */
export class Machine {
  state = emptyState();
  verdicts: Run[] = [];
  marks = { pausesOfAll: [], pauses: new Map(), silences: new Map() };
  isStopping = false;
  /** As of the last change. */
  wakeTime = Infinity;
  channels = {};

  constructor(public jobs: LocalJob[]) {}

  change<T>(now: number, change: (books: Books) => T): T {
    const books = new Books(this.state, this.jobs, now, {
      audience: { uid: "here", hearingOf: (name) => this.channels[name] },
      marks: this.marks,
      isStopping: () => this.isStopping,
      jobsFile: "/srv/jobs.yaml",
      folder: "/srv",
    });
    const result = change(books);
    books.raiseWarnings();
    this.wakeTime = books.wakeTime();
    this.verdicts.push(...books.verdicts.map(({ run }) => run));
    this.state = parseState(formatState(this.state), "state.json");
    return result;
  }

  tick(now: number, workers = Infinity): Start[] {
    this.change(now, (books) => books.claimDue());
    return this.change(now, (books) => books.start(workers, "me"));
  }

  settle(now: number, starts: Start[], progress): void {
    const idOf = ({ job, run }: Start) => runIdOf(job.id, run);
    const ids = starts.map(idOf);
    this.change(now, (books) => books.settle((start) => (ids.includes(idOf(start)) ? progress : { is: "running" })));
  }

  finish(now: number, starts: Start[], verdict = "Succeeded"): void {
    this.settle(now, starts, { is: "ended", outcome: { verdict }, endTime: now });
  }

  /** Ticks until nothing more starts, and gives the minutes that ran. */
  drain(now: number): number[] {
    const starts = this.tick(now);
    this.finish(now, starts);
    return starts.length > 0
      ? [...starts.map(({ run }) => (run.scheduledTime - NOON) / MINUTE), ...this.drain(now)]
      : [];
  }

  /** What the job `sync` owes, each with the minute of its run. */
  get owed(): string[] {
    return (this.state.jobs.sync.outbox?.notifications ?? []).map(
      ({ to, notice, run }) => `${to}: ${notice ?? run.verdict} at ${run.scheduledTime.slice(14, 16)}`,
    );
  }

  get passed(): string[] {
    return this.verdicts.filter((run) => !run.startTime).map(({ reason, count = 1 }) => `${count} ${reason}`);
  }
}
