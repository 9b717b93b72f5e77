import { closeSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { makeFolder } from "../../runner/files.js";
import { partPath } from "./layout.js";

/** A log keeps its first part and its last three: at most 1 MiB. */
const PART_BYTES = 256 * 1024;
const PARTS = 4;
/** Of what the disk would not take, this much of the end is held for later. It has to fit in the run's result. */
const UNSAVED_BYTES = 8 * 1024;

/** The end of a log that could not be written. */
export interface Unsaved {
  offset: number;
  base64: string;
}

/** Writes one run's log. A fault of the disk costs a piece of the log, and never the run. */
export class LogWriter {
  /** The place in the output of the first byte that is not on disk. */
  private offset = 0;
  private pending: Buffer = Buffer.alloc(0);
  private part?: { file: number; end: number };
  private readonly offsets: number[] = [];
  private hasFailed = false;

  /** @param onFault Told of the first one. */
  constructor(
    private readonly folder: string,
    private readonly onFault: (error: unknown) => void,
  ) {}

  append(chunk: Buffer): void {
    this.pending = this.pending.length > 0 ? Buffer.concat([this.pending, chunk]) : chunk;
    try {
      while (this.pending.length > 0) this.writeSome();
    } catch (error) {
      if (!this.hasFailed) this.onFault(error);
      this.hasFailed = true;
      if (this.pending.length <= UNSAVED_BYTES) return;
      this.closePart();
      this.advance(this.pending.length - UNSAVED_BYTES);
    }
  }

  close(): Unsaved | undefined {
    this.append(Buffer.alloc(0));
    this.closePart();
    return this.pending.length > 0 ? { offset: this.offset, base64: this.pending.toString("base64") } : undefined;
  }

  private writeSome(): void {
    if (this.part?.end === this.offset) this.closePart();
    const { file, end } = (this.part ??= this.openPart());
    this.advance(writeSync(file, this.pending.subarray(0, end - this.offset)));
  }

  private advance(bytes: number): void {
    this.offset += bytes;
    this.pending = this.pending.subarray(bytes);
  }

  private openPart(): { file: number; end: number } {
    if (this.offsets.length === PARTS) {
      const [oldestButFirst] = this.offsets.splice(1, 1);
      rmSync(partPath(this.folder, oldestButFirst!), { force: true });
    }
    const file = openSync(newPart(this.folder, this.offset), "w", 0o600);
    this.offsets.push(this.offset);
    return { file, end: this.offset + PART_BYTES };
  }

  private closePart(): void {
    if (this.part) closeSync(this.part.file);
    this.part = undefined;
  }
}

export function saveEndOfLog(folder: string, { offset, base64 }: Unsaved): void {
  writeFileSync(newPart(folder, offset), base64, { encoding: "base64", mode: 0o600 });
}

/** What a job prints may be secret, so only the scheduler's user can read it. */
function newPart(folder: string, offset: number): string {
  makeFolder(folder, 0o700);
  return partPath(folder, offset);
}
