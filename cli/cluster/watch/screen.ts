// A watch on a terminal: one table, drawn again each second so that its running times stay true.
import { counted } from "../../../core/counted.js";
import { plainLine } from "../../../core/plain-text.js";
import { SECOND } from "../../../core/time.js";
import { fitsScreen, redraw, tableLines } from "../../output.js";
import { listTable } from "../../views/list.js";
import { viewOf } from "../job-view.js";
import { describeEmptyList } from "../listing.js";
import { isWanted, layoutOf, type Display, type Subject } from "./display.js";

export class Screen implements Display {
  private trouble?: string;
  private drawn?: string;

  constructor(private readonly subject: Subject) {}

  start(until: AbortSignal): void {
    this.draw();
    const ticks = setInterval(() => this.draw(), SECOND);
    until.addEventListener("abort", () => clearInterval(ticks));
  }

  /** The next second shows it. */
  update(): void {}

  setTrouble(message: string | undefined): void {
    this.trouble = message && plainLine(message);
  }

  private draw(): void {
    const { subject, trouble } = this;
    const selected = subject.jobs();
    const jobs = selected.filter((job) => isWanted(subject, job));
    const linesWith = (count: number): string[] => {
      const views = jobs.slice(0, count).map((job) => viewOf(job, subject.surroundings));
      const { headings, rows } = listTable(views, layoutOf(subject));
      const rest = jobs.length - count;
      return [
        ...(trouble ? [trouble] : []),
        ...(jobs.length > 0
          ? tableLines(headings, rows)
          : [plainLine(describeEmptyList(subject.selection, selected.length))]),
        ...(rest > 0 ? [`No room for ${counted(rest, "more job")}. Choose fewer with -l or --failing.`] : []),
        ...(subject.remark ? [plainLine(subject.remark)] : []),
      ];
    };
    let count = Math.min(jobs.length, process.stdout.rows);
    let lines = linesWith(count);
    while (count > 1 && !fitsScreen(lines)) lines = linesWith(--count);
    if (lines.join("\n") !== this.drawn) redraw(lines);
    this.drawn = lines.join("\n");
  }
}
