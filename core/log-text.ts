import type { Zone } from "./calendar/zone.js";
import { readRecord, showRecord, type LogRecord } from "./log-record.js";
import { plainText, unfinishedEndOf } from "./plain-text.js";

/** A longer line is passed on as it comes, so that an endless one takes no more memory than this. */
export const LONGEST_RECORD = 256 * 1024;
/** A record of run-job's can also begin within a line, after output that had no line end. */
const RUNNERS_START = '{"level":"';

/** Turns a log into text for people, piece by piece. A line that is no record loses only its control characters. */
export class LogText {
  /** What cannot be shown until more has come. */
  private held = "";
  /** The start of the current line has been shown. */
  private isMidLine = false;
  private previous?: LogRecord;

  constructor(private readonly zone: Zone) {}

  static of(log: string, zone: Zone): string {
    const text = new LogText(zone);
    return text.add(log) + text.end();
  }

  /** Returns what can be shown now. A line without its end, such as a row of dots, does not wait for it. */
  add(piece: string): string {
    const lines = piece.split("\n");
    const rest = lines.pop() ?? "";
    const shown = lines.map((line) => this.finishLine(`${line}\n`)).join("");
    const begun = this.held + rest;
    const plain = begun.slice(0, this.possibleRecordIn(begun));
    const ready = plain.slice(0, plain.length - unfinishedEndOf(plain).length);
    this.held = begun.slice(ready.length);
    this.isMidLine ||= ready !== "";
    return shown + plainText(ready);
  }

  end(): string {
    return this.finishLine("");
  }

  /** Where a record may have begun in an unfinished line. Its length if none has. */
  private possibleRecordIn(begun: string): number {
    const start = !this.isMidLine && begun.startsWith("{") ? 0 : begun.indexOf(RUNNERS_START);
    if (start >= 0 && begun.length - start <= LONGEST_RECORD) return start;
    const brace = begun.lastIndexOf("{");
    return brace >= 0 && RUNNERS_START.startsWith(begun.slice(brace)) ? brace : begun.length;
  }

  private finishLine(end: string): string {
    const line = this.held + end;
    const isWhole = !this.isMidLine;
    this.held = "";
    this.isMidLine = false;
    const record = isWhole && recordAt(line, 0);
    if (record) return this.show(record);
    const start = line.lastIndexOf(RUNNERS_START);
    const appended = start >= 0 ? recordAt(line, start) : undefined;
    return appended?.isRunners ? plainText(`${line.slice(0, start)}\n`) + this.show(appended) : plainText(line);
  }

  private show(record: LogRecord): string {
    const shown = showRecord(record, this.zone, this.previous);
    this.previous = record;
    return `${shown}\n`;
  }
}

function recordAt(line: string, start: number): LogRecord | undefined {
  return line.length - start <= LONGEST_RECORD ? readRecord(line.slice(start)) : undefined;
}
