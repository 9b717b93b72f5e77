import { afterEach, expect, test, vi } from "vitest";
import { logOutputFor } from "../../../cli/log-output.js";

afterEach(() => vi.restoreAllMocks());

const log = Buffer.from('\x1b[2Jé\n{"level":30,"time":1811851200000,"msg":"Grüße"}');

function shown(isTTY: boolean, bytes: Buffer): Buffer {
  vi.spyOn(process, "stdout", "get").mockReturnValue({ isTTY });
  const output = logOutputFor({ timeZone: "Asia/Tokyo" });
  const pieces = [...[...bytes].map((byte) => output.add(Buffer.of(byte))), output.end()];
  return Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
}

test("a terminal gets a log as text, even byte by byte", () => {
  expect(shown(true, log).toString()).toBe("é\n2027-06-01T21:00:00+09:00 INFO Grüße\n");
});

test("a pipe gets each byte as it is", () => {
  const bytes = Buffer.concat([log, Buffer.of(0xff, 0, 13)]);
  expect(shown(false, bytes)).toEqual(bytes);
});
