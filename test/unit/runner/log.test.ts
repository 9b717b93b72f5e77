import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { plainText } from "../../../core/plain-text.js";
import { log } from "../../../runner/log.js";
import { stderrIsTerminal, writeToStderr } from "../../../runner/standard-streams.js";
import { refuseRun } from "../../../runner/supervise.js";

vi.mock("../../../runner/standard-streams.js");
beforeEach(() => void vi.resetAllMocks());

const UNSAFE = /[^\P{Cc}\t\n]|\p{Bidi_Control}/u;
const HOSTILE = "a\x1b[2J\x1b]0;title\x07\x9b31m\x07\x7f\u202eb";
const written = () => vi.mocked(writeToStderr).mock.calls.join("");

test.each([true, false])("no escape code gets out when stderr is a terminal: %s", (isTerminal) => {
  vi.mocked(stderrIsTerminal).mockReturnValue(isTerminal);
  log("error", HOSTILE, { [HOSTILE]: HOSTILE, error: new Error(HOSTILE) });
  refuseRun({ exitCode: 0, lockHeldBy: HOSTILE });
  refuseRun({ exitCode: 2, error: HOSTILE });
  expect(written()).not.toMatch(UNSAFE);
  expect(written()).toContain("run-job: ab\n");
});

test("a JSON line keeps the value", () => {
  log("info", HOSTILE);
  expect(JSON.parse(written()).msg).toBe(HOSTILE);
});

test("plain text drops exactly Unicode's control characters and reordering marks", () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((one) => plainText(one) !== one)).toEqual(characters.filter((one) => UNSAFE.test(one)));
});

test("plain text keeps what lies between escape codes", () => {
  const code = fc.constantFrom(
    "\x1b[1;31m",
    "\x1b[?25l",
    "\x9b0m",
    "\x1b(B",
    "\x1b]8;;http://a/b\x1b\\",
    "\x1b]0;é\x07",
  );
  const keepsText = fc.property(fc.array(fc.tuple(code, fc.string())), (parts) => {
    expect(plainText(parts.flat().join(""))).toBe(parts.map(([, text]) => text).join(""));
  });
  fc.assert(keepsText, { seed: 1 });
});
