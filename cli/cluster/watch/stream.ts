// A watch as kubectl prints one: every job, and then each again whenever what is listed of it changes.
import type { ScheduledJob } from "../../../core/resource/scheduled-job.js";
import { keyOf } from "../../../kube/resources.js";
import { GrowingTable, printData, print, tell } from "../../output.js";
import { listTable } from "../../views/list.js";
import { viewOf } from "../job-view.js";
import { describeEmptyList, listingOf } from "../listing.js";
import { isWanted, layoutOf, type Display, type Subject } from "./display.js";

export class Stream implements Display {
  /** What was last printed of each job that is being followed. */
  private readonly printed = new Map<string, string>();
  private readonly table = new GrowingTable();
  private isInTrouble = false;

  constructor(private readonly subject: Subject) {}

  start(): void {
    const selected = this.subject.jobs();
    const jobs = selected.filter((job) => isWanted(this.subject, job));
    for (const job of jobs) this.printed.set(keyOf(job.metadata), this.fingerprintOf(job));
    if (jobs.length === 0) tell(describeEmptyList(this.subject.selection, selected.length));
    else this.print(jobs, false);
    if (this.subject.remark) tell(this.subject.remark);
  }

  /** A job that is gone, or no longer fails, is printed one last time. */
  update(current: ScheduledJob | undefined, previous: ScheduledJob | undefined): void {
    const job = current ?? previous;
    if (!job) return;
    const key = keyOf(job.metadata);
    const before = this.printed.get(key);
    const after = current && isWanted(this.subject, current) ? this.fingerprintOf(current) : undefined;
    if (after === before) return;
    if (after) this.printed.set(key, after);
    else this.printed.delete(key);
    this.print([job], !current);
  }

  setTrouble(message: string | undefined): void {
    if (this.isInTrouble !== (message !== undefined)) tell(message ?? "The cluster answers again.");
    this.isInTrouble = message !== undefined;
  }

  /** Two runs may end alike between two looks, so the last run counts too. */
  private fingerprintOf(job: ScheduledJob): string {
    return JSON.stringify([listingOf(job, this.subject.surroundings), job.status?.runs?.[0]]);
  }

  private print(jobs: ScheduledJob[], isGone: boolean): void {
    const { surroundings, options } = this.subject;
    if (options.output && options.output !== "wide") {
      for (const job of jobs) {
        if (options.output === "yaml") print("---");
        printData({ ...listingOf(job, surroundings), isGone: isGone || undefined }, options.output);
      }
      return;
    }
    const views = jobs.map((job) => viewOf(job, surroundings));
    const { headings, rows } = listTable(views, {
      ...layoutOf(this.subject),
      hasWhy: true,
      hasConcurrency: true,
      areGone: isGone,
    });
    this.table.print(headings, rows);
  }
}
