import type { JobOptions } from "../../../core/job-options.js";
import type { Run } from "../../../core/resource/status.js";
import { MINUTE } from "../../../core/time.js";
import { Books, type Start, type Surroundings } from "../../../local/rules/books.js";
import { localJobOf, type LocalJob } from "../../../local/rules/job.js";
import { linkJobs } from "../../../local/rules/link.js";
import { runIdOf } from "../../../local/rules/run-id.js";
import { emptyState, formatState, parseState } from "../../../local/rules/state.js";

export const NOON = Date.UTC(2027, 0, 4, 12);
export const at = (minutes: number): number => NOON + minutes * MINUTE;
export const annotated = (job: LocalJob, annotations: Record<string, string>): LocalJob => ({ ...job, annotations });
export const jobOf = (options: Partial<JobOptions> = {}, name = "sync"): LocalJob =>
  localJobOf({ name, options: { schedule: "* * * * *", ...options } });

/** A job without `after` is due every minute, unless it has a schedule. */
export const fileOf = (jobs: Record<string, Partial<JobOptions>>, calendars = {}): LocalJob[] =>
  linkJobs(
    Object.entries(jobs).map(([name, options]) =>
      jobOf({ ...(options.after && { schedule: undefined }), ...options }, name),
    ),
    Object.entries(calendars).map(([name, days]) => ({ name, spec: { days } })),
  );
export const names = (starts: Start[]): string[] => starts.map(({ job }) => job.name);

/** Keeps the books as a scheduler does, with each change passing through the stored form. */
export class Machine {
  state = emptyState();
  verdicts: Run[] = [];
  marks = { pausesOfAll: [], pauses: new Map(), silences: new Map() };
  isStopping = false;
  /** As of the last change. */
  wakeTime = Infinity;
  channels = {};
  isOwn?: Surroundings["isOwn"];

  constructor(public jobs: LocalJob[]) {}

  change<T>(now: number, change: (books: Books) => T): T {
    const books = new Books(this.state, this.jobs, now, {
      audience: { uid: "here", hearingOf: (name) => this.channels[name] },
      marks: this.marks,
      isStopping: () => this.isStopping,
      jobsFile: "/srv/jobs.yaml",
      folder: "/srv",
      isOwn: this.isOwn,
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
    return this.start(now, workers);
  }

  start(now: number, workers = Infinity): Start[] {
    return this.change(now, (books) => (books.followChains(), books.start(workers, "me")));
  }

  /** Ends each run as soon as it starts, and gives the jobs that ran. */
  runThrough(now: number, failing: string[] = []): string[] {
    const starts = this.tick(now);
    for (const start of starts) this.finish(now, [start], failing.includes(start.job.name) ? "Failed" : "Succeeded");
    return starts.length > 0 ? [...names(starts), ...this.runThrough(now, failing)] : [];
  }

  /** A job's verdicts, oldest first. */
  fatesOf(id: string): string[] {
    const fates = this.state.jobs[id].runs.map(({ verdict, reason, count }) => [count, verdict, reason]);
    return fates.map((words) => words.filter(Boolean).join(" ")).reverse();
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
