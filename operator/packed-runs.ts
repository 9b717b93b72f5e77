// A job's verdicts take as much memory as a large spec, and are read only while it is worked on or scraped.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Run, Status } from "../core/resource/status.js";

/** Small, since each call allocates its buffers outside the heap, where they wait for a garbage collection. */
const ZLIB = { chunkSize: 1024, windowBits: 11, memLevel: 4 };
const PACKED = Symbol("packed runs");

/** The decisions of one visit ask for the same runs. */
let lastRead: { packed: string; runs: Run[] } | undefined;

function unpack(this: { [PACKED]: string }): Run[] {
  const packed = this[PACKED];
  if (lastRead?.packed !== packed) {
    lastRead = { packed, runs: JSON.parse(inflateRawSync(Buffer.from(packed, "latin1"), ZLIB).toString()) as Run[] };
  }
  return lastRead.runs;
}

/** Gives a status that has none these `runs`, which it holds compressed, and which read and copy like any field. */
export function withPackedRuns(status: Status, runs: Run[] | undefined): Status {
  if (!runs) return status;
  return Object.defineProperties(status, {
    [PACKED]: { value: deflateRawSync(JSON.stringify(runs), ZLIB).toString("latin1") },
    runs: { enumerable: true, get: unpack },
  });
}
