import type { Readable, Writable } from "node:stream";

const BACKLOG_BYTES = 16 * 1024 * 1024;

/**
 * Passes output on as fast as its reader takes it. Unlike `pipe`, it goes on reading when the reader has failed or gone.
 * The returned function stops the waiting for the reader, which then misses what it has no room for.
 */
export function forward(from: Readable, to: Writable): () => void {
  let isHurried = false;
  from.on("data", (chunk: Buffer) => {
    if (!isHurried) from.pause();
    if (!isHurried || to.writableLength < BACKLOG_BYTES) to.write(chunk, () => from.resume());
  });
  return () => {
    isHurried = true;
    from.resume();
  };
}
