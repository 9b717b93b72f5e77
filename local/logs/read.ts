import { readFileSync } from "node:fs";
import { unlessAbsent } from "../store/files.js";
import { partOffsets, partPath } from "./layout.js";

/** Reads a run's log, also while it is written. */
export class LogReader {
  private offset = 0;

  constructor(private readonly folder: string) {}

  /** What has come since the last call, with a mark wherever something is missing. `undefined` if there is no log. */
  read(): Buffer | undefined {
    const offsets = partOffsets(this.folder);
    const pieces: Buffer[] = [];
    for (const [index, start] of offsets?.entries() ?? []) {
      if ((offsets?.[index + 1] ?? Infinity) <= this.offset) continue;
      const part = unlessAbsent(() => readFileSync(partPath(this.folder, start)));
      if (!part?.length) continue;
      if (start > this.offset) pieces.push(Buffer.from(`\n[${start - this.offset} bytes of the log are not kept]\n`));
      pieces.push(part.subarray(Math.max(0, this.offset - start)));
      this.offset = Math.max(this.offset, start + part.length);
    }
    return offsets && Buffer.concat(pieces);
  }
}
