import { counted } from "../core/counted.js";

const LOG_TAIL_LINES = 100;
export const LOG_TAIL_BYTES = 32_000;
/** What to ask the kubelet for. The one line more shows whether the log is longer. */
export const LINES_TO_ASK_FOR = LOG_TAIL_LINES + 1;

/** The end of a log, as it was written. */
export interface LogTail {
  text: string;
  /** The limit that cut off its start. Absent if this is all of it. */
  cutBy?: "lines" | "bytes";
}

/** The end of a log of any size, read in constant memory. It rejects if the stream does. */
export async function readLogTail(chunks: AsyncIterable<Uint8Array>): Promise<LogTail> {
  const read = await readLastBytes(chunks);
  // Each byte that is not UTF-8 became a replacement character of three bytes, so cut once more.
  const decoded = Buffer.from(decodeTail(read.bytes));
  const tail = decodeTail(decoded);
  const text = lastLines(tail);
  if (text.length < tail.length) return { text, cutBy: "lines" };
  return Math.max(read.total, decoded.length) > LOG_TAIL_BYTES ? { text, cutBy: "bytes" } : { text };
}

export function describeCut({ cutBy }: LogTail): string | undefined {
  return (
    cutBy && `cut to its last ${cutBy === "lines" ? counted(LOG_TAIL_LINES, "line") : `${LOG_TAIL_BYTES / 1000} KB`}`
  );
}

async function readLastBytes(chunks: AsyncIterable<Uint8Array>): Promise<{ bytes: Buffer; total: number }> {
  // With twice the room needed, the window slides once per LOG_TAIL_BYTES instead of once per chunk.
  const window = Buffer.alloc(2 * LOG_TAIL_BYTES);
  let length = 0;
  let total = 0;
  for await (const chunk of chunks) {
    const end = chunk.subarray(-LOG_TAIL_BYTES);
    if (length + end.length > window.length) {
      window.copyWithin(0, length - LOG_TAIL_BYTES, length);
      length = LOG_TAIL_BYTES;
    }
    window.set(end, length);
    length += end.length;
    total += chunk.length;
  }
  return { bytes: window.subarray(0, length), total };
}

/** Decodes the last LOG_TAIL_BYTES, less what is left of a character that the cut splits. */
function decodeTail(bytes: Buffer): string {
  const tail = bytes.subarray(-LOG_TAIL_BYTES);
  let start = 0;
  while (start < 3 && isContinuationByte(tail[start])) start++;
  return tail.toString("utf8", start);
}

function isContinuationByte(byte = 0): boolean {
  return (byte & 0b1100_0000) === 0b1000_0000;
}

/** A lone carriage return, as a progress bar prints it, ends a line too: it is shown as one. */
function lastLines(text: string): string {
  return text
    .split(/(?<=\n|\r(?!\n))/)
    .slice(-LOG_TAIL_LINES)
    .join("");
}
