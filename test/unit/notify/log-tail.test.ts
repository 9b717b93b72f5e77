import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LINES_TO_ASK_FOR, LOG_TAIL_BYTES, readLogTail } from "../../../notify/log-tail.js";

function inChunks(content: string | Buffer, size = 4096): Readable {
  const bytes = Buffer.from(content);
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, i) => bytes.subarray(i * size, (i + 1) * size)));
}

describe("readLogTail", () => {
  it.each(["", "one line", "two\nlines\n"])("keeps %j whole", async (log) => {
    expect(await readLogTail(inChunks(log))).toEqual({ text: log });
  });

  it.each(["\n", "\r\n", "\r"])("keeps the last 100 lines that end in %j", async (ending) => {
    const lines = Array.from({ length: 250 }, (_, i) => `line ${i}${ending}`);
    expect(await readLogTail(inChunks(lines.join("")))).toEqual({ text: lines.slice(150).join(""), cutBy: "lines" });
  });

  it("keeps as many whole characters of a long line as fit, however it is chunked", async () => {
    const unit = fc.string({ unit: "grapheme", minLength: 1 });
    await fc.assert(
      fc.asyncProperty(unit, fc.integer({ min: 50, max: 100_000 }), async (text, chunkSize) => {
        const log = Array.from({ length: 20_000 }, (_, i) => `${i}${text}`).join("");
        const { text: tail } = await readLogTail(inChunks(log, chunkSize));
        expect(log.endsWith(tail)).toBe(true);
        expect(LOG_TAIL_BYTES - Buffer.byteLength(tail)).toBeOneOf([0, 1, 2, 3]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it.each([0xff, 0x80])("stays within the limit when bytes of %i grow in decoding", async (byte) => {
    const { text: tail } = await readLogTail(
      inChunks(Buffer.concat([Buffer.alloc(100_000, byte), Buffer.from("end")])),
    );
    expect(Buffer.byteLength(tail)).toBeLessThanOrEqual(LOG_TAIL_BYTES);
    expect(tail).toMatch(/^\ufffd+end$/);
  });

  it.each([
    [undefined, "x\n".repeat(100)],
    ["lines", "x\n".repeat(LINES_TO_ASK_FOR)],
    ["lines", "\n".repeat(101)],
    [undefined, "x".repeat(LOG_TAIL_BYTES)],
    ["bytes", "x".repeat(LOG_TAIL_BYTES + 1)],
    ["bytes", `${"x".repeat(999)}\n`.repeat(101)],
    ["bytes", Buffer.alloc(LOG_TAIL_BYTES / 2, 0xff)],
  ])("says that it is cut by %s, at the limit %#", async (cutBy, log) => {
    expect((await readLogTail(inChunks(log, 100_000))).cutBy).toBe(cutBy);
  });

  it("reads a line larger than any buffer can be", async () => {
    const chunk = Buffer.alloc(2 ** 20, "x");
    const log = Readable.from([...Array<Buffer>(8192).fill(chunk), Buffer.from("end")]);
    expect(await readLogTail(log)).toEqual({ text: "end".padStart(LOG_TAIL_BYTES, "x"), cutBy: "bytes" });
  });
});
