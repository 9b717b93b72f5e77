export const LOG_TAIL_LINES = 100;
export const LOG_TAIL_BYTES = 32_000;

/** The end of a log of any size, read in constant memory. It rejects if the stream does. */
export async function readLogTail(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const text = decodeTail(await readLastBytes(chunks));
  // Each byte that is not UTF-8 became a replacement character of three bytes, so cut once more.
  return lastLines(decodeTail(Buffer.from(text)));
}

async function readLastBytes(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  // With twice the room needed, the window slides once per LOG_TAIL_BYTES instead of once per chunk.
  const window = Buffer.alloc(2 * LOG_TAIL_BYTES);
  let length = 0;
  for await (const chunk of chunks) {
    const end = chunk.subarray(-LOG_TAIL_BYTES);
    if (length + end.length > window.length) {
      window.copyWithin(0, length - LOG_TAIL_BYTES, length);
      length = LOG_TAIL_BYTES;
    }
    window.set(end, length);
    length += end.length;
  }
  return window.subarray(0, length);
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
