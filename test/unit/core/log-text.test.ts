import fc from "fast-check";
import { pino } from "pino";
import { expect, test } from "vitest";
import { Zone } from "../../../core/calendar/zone.js";
import { LogText, LONGEST_RECORD } from "../../../core/log-text.js";

const zone = Zone.named("Europe/Berlin");
const textOf = (log: string) => LogText.of(log, zone);
const record = (fields = {}) =>
  `${JSON.stringify({ level: "info", time: "2027-06-01T21:59:59.123Z", channel: "job", msg: "Hi", ...fields })}\n`;

test("records are shown in the job's zone, with the date whenever it is new", () => {
  const log = [
    record({ channel: "scheduling", msg: "Run started", runId: "a-1" }),
    "a line of its own\n",
    record({ level: "warn", rows: 3, shop: "north east", where: { ids: [1] }, none: null }),
    record({ time: "2027-06-01T22:00:00Z", level: "error", error: "Error: no\n    at run (job.ts:1:1)" }),
  ];
  expect(textOf(log.join(""))).toBe(`2027-06-01T23:59:59+02:00 run-job INFO Run started runId=a-1
a line of its own
23:59:59 WARN Hi rows=3 shop="north east" where={"ids":[1]} none=null
2027-06-02T00:00:00+02:00 ERROR Hi
    error: Error: no
        at run (job.ts:1:1)
`);
});

test("pino's lines keep their fields and stack traces, and name their process once", () => {
  let log = "";
  const options = { base: { pid: 1, hostname: "pod" }, timestamp: () => ',"time":1811851200000' };
  const logger = pino(options, { write: (line) => (log += line) });
  logger.info({ channel: "sales" });
  logger.fatal(Object.assign(new TypeError("no"), { stack: "TypeError: no\n    at run", code: "E1" }));
  expect(textOf(log)).toBe(`2027-06-01T14:00:00+02:00 INFO channel=sales pid=1 hostname=pod
14:00:00 FATAL no err.code=E1
    err.stack: TypeError: no
        at run
`);
});

test.for([
  '{"rows":3}\n',
  '{"level":"info","msg":"no time"}\n',
  '{"level":30,"time":1811851200,"msg":"in seconds"}\n',
  '{"level":30,"time":1811851200000,"msg":"exact","id":9007199254740993}\n',
  '{"level":30,"time":1811851200000,"msg":"exact","amount":-1.000000000000000001}\n',
  '{"level":30,"time":1811851200000,"msg":"exact","in":[1e-400]}\n',
  '{"level":30,"time":1811851200000,"msg":"exact","in":{"a":1E400}}\n',
  '{"level":30,"time":1811851200000,"msg":{"a":1}}\n',
  '{"level":30,"time":1811851200000,"msg":"cut sho',
  `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}\n`,
  "\n\t indented \n",
])("a line that is no record stays as it is: %#", (line) => {
  expect(textOf(line)).toBe(line);
});

test("a number that keeps its value is shown, and digits in a string are no number", () => {
  const line = '{"level":30,"time":1811851200000,"msg":"a\\"9007199254740993","a":1.50,"b":1e-07,"c":0.0,"d":1E3}\n';
  expect(textOf(line)).toContain('INFO a"9007199254740993 a=1.5 b=1e-7 c=0 d=1000\n');
});

test("a record may end in CRLF, or not at all", () => {
  for (const end of ["\r\n", ""]) expect(textOf(record().trimEnd() + end)).toBe(textOf(record()));
});

test("run-job's record gets a line of its own after output that had no line end", () => {
  const runners = record({ channel: "scheduling" });
  for (const output of ["OK", '{"ok":true}']) expect(textOf(output + runners)).toBe(`${output}\n${textOf(runners)}`);
  expect(textOf(`[worker] ${record()}`)).toBe(`[worker] ${record()}`);
});

test("no message or field can forge a record or reach the terminal", () => {
  const parts = fc.constantFrom("\n", "\r", "\u2028", "03:00:00 run-job INFO x", "\x1b[2J", "\x9b", "\u202e", "\b");
  fc.assert(
    fc.property(fc.string({ unit: parts }), (text) => {
      const shown = textOf(record({ msg: text, [text]: text, deep: { [text]: [text] } }));
      expect(shown).not.toMatch(/[^\P{Cc}\n]|\u202e|\u2028/u);
      expect(shown.match(/^\S/gm)).toHaveLength(1);
    }),
    { seed: 1 },
  );
});

test("the text is the same however the log is split", () => {
  const parts = fc.constantFrom(
    record(),
    record({ channel: "scheduling" }),
    "\n",
    "\r\n",
    "\r",
    "{",
    "dots",
    "\x1b[31m",
    "\x1b]0;title\x1b\\",
  );
  fc.assert(
    fc.property(fc.string({ unit: parts }), fc.integer({ min: 1, max: 9 }), (log, size) => {
      const text = new LogText(zone);
      const pieces = log.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];
      expect(pieces.map((piece) => text.add(piece)).join("") + text.end()).toBe(textOf(log));
    }),
    { seed: 1 },
  );
});

test("a line is shown before its end, unless it may be a record, which an endless one is not", () => {
  const text = new LogText(zone);
  expect([text.add("Working"), text.add(".\n{")]).toEqual(["Working", ".\n"]);
  expect(text.add("x".repeat(LONGEST_RECORD))).toHaveLength(LONGEST_RECORD + 1);
  expect(text.add("{more")).toBe("{more");
});
