// Puts what the statuses still owe among the archive's rows, so that nothing is missing and nothing comes twice.
import { groupBy } from "../group-by.js";
import { haveSameFate, withoutVerdictOf } from "../policy/history.js";
import type { Entry } from "../resource/archive.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Run } from "../resource/status.js";
import { owedBy } from "./owed.js";
import {
  jobKeyOf,
  jobOfRows,
  rangeOfAction,
  rangeOfVerdict,
  type ActionRow,
  type GapRow,
  type JobOfRow,
  type VerdictRow,
} from "./rows.js";

export function owedVerdicts(job: ScheduledJob): VerdictRow[] {
  return owedBy(job).flatMap(({ id, run, log }) => (run ? { id, ...jobOfRows(job), ...run, log: log ?? "None" } : []));
}

export function owedActions(job: ScheduledJob): ActionRow[] {
  return owedBy(job).flatMap(({ id, time, action, retraction }): ActionRow | [] => {
    const row = { id, ...jobOfRows(job), time };
    if (!retraction) return action ? { ...row, ...action } : [];
    return { ...row, action: "Retraction", message: describeRetraction(retraction) };
  });
}

export function describeRetraction({ jobName, scheduledTime }: NonNullable<Entry["retraction"]>): string {
  return `${jobName} has started after all, so any verdict that ${scheduledTime} did not run is taken back.`;
}

/** A gap that is still owed may have grown since it was written. */
export function mergeGaps(archived: GapRow[], jobs: ScheduledJob[]): GapRow[] {
  const owed = jobs.flatMap((job) =>
    owedBy(job).flatMap(({ id, gap }) => (gap ? { id, ...jobOfRows(job), ...gap } : [])),
  );
  const ids = new Set<string | undefined>(owed.map(({ id }) => id));
  return [...owed, ...archived.filter(({ id }) => !ids.has(id))];
}

/** Whether each occurrence that `part` stands for is one of `whole`, with the same verdict. */
export function includes(whole: Run, part: Run): boolean {
  const [outer, inner] = [rangeOfVerdict(whole), rangeOfVerdict(part)];
  return (
    haveSameFate(whole, part) && whole.jobName === part.jobName && outer.from <= inner.from && inner.to <= outer.to
  );
}

interface Rules<Row> {
  timeOf: (row: Row) => number;
  /** Of two rows of one job: whether the first says all that the second does. */
  includes: (whole: Row, part: Row) => boolean;
  isVoid?: (archived: Row) => boolean;
}

/** Slips a few extra rows into pages that come newest first. It remembers only the extra ones. */
export class Merge<Row extends JobOfRow> {
  private readonly byJob: Map<string, Row[]>;
  /** Newest first. */
  private readonly waiting: Set<Row>;

  constructor(
    extra: Row[],
    private readonly rules: Rules<Row>,
  ) {
    this.byJob = groupBy(extra, jobKeyOf);
    this.waiting = new Set(extra.toSorted((a, b) => rules.timeOf(b) - rules.timeOf(a)));
  }

  add(page: Row[]): Row[] {
    return page.flatMap((row) => [...this.takeNewerThan(this.rules.timeOf(row)), ...(this.admit(row) ? [row] : [])]);
  }

  /** What is older than every page. */
  end(): Row[] {
    return this.takeNewerThan(-Infinity);
  }

  /** Of two rows that say the same, the archive's is kept, since it knows what became of the log. */
  private admit(row: Row): boolean {
    const { includes, isVoid } = this.rules;
    const extra = this.byJob.get(jobKeyOf(row)) ?? [];
    const replaced = extra.filter((other) => this.waiting.has(other) && includes(row, other));
    for (const other of replaced) this.waiting.delete(other);
    return replaced.length > 0 || !(extra.some((other) => includes(other, row)) || isVoid?.(row));
  }

  private takeNewerThan(time: number): Row[] {
    const taken: Row[] = [];
    for (const row of this.waiting) {
      if (this.rules.timeOf(row) <= time) break;
      taken.push(row);
      this.waiting.delete(row);
    }
    return taken;
  }
}

export function mergeOfVerdicts(jobs: ScheduledJob[]): Merge<VerdictRow> {
  const owed = new Map(jobs.map((job) => [jobKeyOf(job.metadata), owedBy(job)]));
  const earlier = new Set<string | undefined>(
    jobs.flatMap((job) => owedBy(job).flatMap(({ id, isEarlier }) => (isEarlier ? id : []))),
  );
  return new Merge(jobs.flatMap(owedVerdicts), {
    timeOf: (row) => rangeOfVerdict(row).to,
    // The archive may have an earlier verdict under another id, or as several rows.
    includes: (whole, part) =>
      whole.id === part.id || ((earlier.has(whole.id) || earlier.has(part.id)) && includes(whole, part)),
    // A folded row stays as it is: nothing says whether the archive has shortened it already.
    isVoid: (row) =>
      (owed.get(jobKeyOf(row)) ?? []).some(
        ({ retraction }) => retraction && withoutVerdictOf(retraction, [row]).length === 0,
      ),
  });
}

export function mergeOfActions(jobs: ScheduledJob[]): Merge<ActionRow> {
  // Several of one second are listed as the archive lists them: the last first.
  return new Merge(
    jobs.flatMap((job) => owedActions(job).reverse()),
    { timeOf: (row) => rangeOfAction(row).to, includes: (whole, part) => whole.id === part.id },
  );
}
