/** All of a log, or its start and its end in `limit` bytes, with the cut marked. Memory does not grow with the log. */
export async function readExcerpt(
  chunks: AsyncIterable<Buffer>,
  limit: number,
): Promise<{ content: Buffer; bytes: number }> {
  const half = Math.floor(limit / 2);
  let start: Buffer | undefined;
  let held: Buffer[] = [];
  let heldBytes = 0;
  let bytes = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    heldBytes += chunk.length;
    bytes += chunk.length;
    if (heldBytes <= limit) continue;
    const all = Buffer.concat(held);
    start ??= Buffer.from(all.subarray(0, half));
    held = [all.subarray(-half)];
    heldBytes = half;
  }
  const rest = Buffer.concat(held);
  if (!start) return { content: rest, bytes };
  const end = rest.subarray(markOf(bytes).length - half);
  return { content: Buffer.concat([start, markOf(bytes - start.length - end.length), end]), bytes };
}

function markOf(cutBytes: number): Buffer {
  return Buffer.from(`\n[cronward: ${cutBytes} bytes of this log are left out here]\n`);
}
