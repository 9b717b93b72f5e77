import { Writable } from "node:stream";
import { afterEach, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { print, printData, printObjects, printTable, tell } from "../../../cli/output.js";
import { cronward } from "../../support/cli.js";

const WILD = "a\x1b[2J\x1b]0;title\x07\x9b1m\x90\b\u202Eb";
const OBEYED = /[^\P{Cc}\t\n]|\p{Bidi_Control}/u;

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function outputOf(work: () => void, terminal = {}): string {
  let output = "";
  const stream = Object.assign(new Writable(), { write: (text) => (output += text) }, terminal);
  for (const name of ["stdout", "stderr"]) vi.spyOn(process, name, "get").mockReturnValue(stream);
  work();
  vi.restoreAllMocks();
  return output;
}

describe("escape codes", () => {
  test("are taken out of text", () => {
    expect(outputOf(() => [print(WILD), tell(WILD), printTable(["A"], [[WILD]])])).toBe("ab\nab\nA\nab\n");
  });

  test.for(["json", "yaml"])("are kept in %s, as escapes", (format) => {
    const data = { [WILD]: [WILD, `line\n${WILD}\n`] };
    for (const output of [outputOf(() => printData(data, format)), outputOf(() => printObjects([data], format))]) {
      expect(output).not.toMatch(OBEYED);
      expect(parse(output)).toEqual(data);
    }
  });

  test("of our own colours stay", () => {
    vi.stubEnv("FORCE_COLOR", "1");
    const output = outputOf(() => print({ text: WILD, color: "red" }, WILD), { isTTY: true, hasColors: () => true });
    expect(output).toBe("\x1b[31mab\x1b[39mab\n");
  });

  test.concurrent.for([[["render", "-f", WILD]], [["next", `--${WILD}`, "@daily"]]])(
    "are taken out of error %#",
    async ([args]) => {
      const { stderr } = await cronward(args);
      expect(stderr).toContain("ab");
      expect(stderr).not.toMatch(OBEYED);
    },
  );
});

test("on a narrow terminal, a table's sentences go below their rows", () => {
  vi.stubEnv("TERM", "xterm");
  const why = "It waits for a lock that another run has held for hours.";
  const shownIn = (columns: number) =>
    outputOf(
      () =>
        printTable(
          ["NAME", "WHY"],
          [
            ["a", why],
            ["b", undefined],
          ],
        ),
      { isTTY: true, columns },
    );
  expect(shownIn(60)).toBe(`NAME\na\n  ${why}\nb\n`);
  expect(shownIn(80)).toBe(`NAME   WHY\na      ${why}\nb      -\n`);
});
