import type { Tidings } from "../../core/policy/alerts.js";
import type { Run } from "../../core/resource/status.js";
import { Teller, type Origin } from "./alerts.js";
import type { OpenRun } from "./books.js";
import type { LocalJob } from "./job.js";
import { problemOf } from "./link.js";
import { describeDisabled, pausesOf, silenceOf, type Marks } from "./marks.js";
import { queuedIn } from "./queue.js";
import { runIdOf } from "./run-id.js";
import { recordOf, type JobOutline, type State } from "./state.js";
import { warningsAboutCalendars, warningsAboutJob, warningsAboutRuns, type Pending, type Watched } from "./warnings.js";

export interface Sights extends Origin {
  marks: Marks;
  isStopping: (open: OpenRun) => boolean;
}

/** The part of the books that alerts, with regard to silences. */
export class Lookout {
  /** When the next warning is due, or a silence ends. `raiseWarnings` sets it. */
  wakeTime = Infinity;
  private readonly inFile: Map<string, LocalJob>;

  constructor(
    private readonly state: State,
    jobs: LocalJob[],
    private readonly now: number,
    private readonly sights: Sights,
  ) {
    this.inFile = new Map(jobs.map((job) => [job.id, job]));
  }

  tellVerdict(job: JobOutline, run: Run): void {
    const teller = new Teller(job, recordOf(this.state, job.id)!, this.sights, this.now);
    teller.tellVerdict(run, this.silenceEndOf(job) !== undefined);
  }

  /** Returns them in words. */
  raiseWarnings(running: OpenRun[]): string[] {
    const runs = new Map(running.map((open) => [runIdOf(open.job.id, open.run), open]));
    const isStopping = (runId: string): boolean => this.sights.isStopping(runs.get(runId)!);
    const jobs = new Map<string, JobOutline>([...running.map(({ job }) => [job.id, job] as const), ...this.inFile]);
    return [...jobs.values()].flatMap((job) => {
      const record = recordOf(this.state, job.id);
      if (!record) return [];
      const hasLeftLine = record.blocked?.isPool && queuedIn(record).every((turn) => turn.inLineSince === undefined);
      if (hasLeftLine || (record.blocked && !runs.has(record.blocked.holder))) record.blocked = undefined;
      const teller = new Teller(job, record, this.sights, this.now);
      return this.watch({ job, record, teller, now: this.now, isStopping });
    });
  }

  private watch(watched: Watched): string[] {
    const { job, record, teller } = watched;
    const silenceEnd = this.silenceEndOf(job);
    if (silenceEnd !== undefined) {
      record.silencedUntil = silenceEnd;
      this.wakeTime = Math.min(this.wakeTime, silenceEnd);
      return [];
    }
    const said: string[] = [];
    for (const { time, raise } of this.pendingFor(watched)) {
      const counted = time <= this.now ? raise() : undefined;
      if (time > this.now) this.wakeTime = Math.min(this.wakeTime, time);
      if (!counted?.tidings) continue;
      teller.tell(counted);
      said.push(`${job.name}: ${describeWarning(counted.tidings)}`);
    }
    return said;
  }

  private pendingFor(watched: Watched): Pending[] {
    const job = this.inFile.get(watched.job.id);

    if (!job) return warningsAboutRuns(watched);
    const [pause] = pausesOf(job, this.sights.marks, this.now);
    const cause = {
      isSuspended: job.options.suspend,
      problem: problemOf(job, this.now)?.message,
      pause: pause && describeDisabled(pause, job.calendar.zone),
    };
    const { agenda } = this.inFile.get(job.head ?? job.id) ?? job;
    return [
      ...warningsAboutJob(watched, cause, agenda),
      ...warningsAboutCalendars(watched, job.agenda),
      ...warningsAboutRuns(watched),
    ];
  }

  private silenceEndOf(outline: JobOutline): number | undefined {
    const job = this.inFile.get(outline.id);
    const { silence } = silenceOf(job ?? outline, this.sights.marks, this.now);
    if (silence) return Date.parse(silence.until);
    // Without the file we cannot read the job's annotations, so what was last seen holds.
    const seen = job ? undefined : recordOf(this.state, outline.id)?.silencedUntil;
    return seen !== undefined && seen > this.now ? seen : undefined;
  }
}

function describeWarning({ notice, run }: Tidings): string | undefined {
  if (notice === "StillFailing") return "The silence has ended, and the job still fails.";
  return notice === "Slow" ? `The run ${run.jobName} is slow. ${run.message}` : run.message;
}
