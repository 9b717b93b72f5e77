// One JSON line of run-job or of pino, as people read it.
import type { Zone } from "./calendar/zone.js";
import { plainJson, plainLine, plainText } from "./plain-text.js";
import { truncate } from "./text.js";

export interface LogRecord {
  time: number;
  level: string;
  /** It is run-job's own, and not the job's. */
  isRunners: boolean;
  message: string;
  fields: Record<string, unknown>;
}

type Field = [name: string, value: unknown];

/** pino numbers them 10, 20 and so on. */
const LEVELS = ["trace", "debug", "info", "warn", "error", "fatal"];
const LATEST_TIME = Date.parse("9999-01-01T00:00:00Z");
/** How deep in a field a stack trace is looked for. */
const DEPTH = 4;
/** A nested field's name is repeated for each thing in it. */
const NAME_LENGTH = 100;
const INDENT = "    ";
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|\d[\d.e+-]*/gi;

/** `undefined` for any line that is not a JSON object with a known level and a time. */
export function readRecord(line: string): LogRecord | undefined {
  const { level: givenLevel, time: givenTime, msg = "", channel, ...fields } = exactObjectIn(line) ?? {};
  const level = LEVELS.find((name, index) => givenLevel === name || givenLevel === 10 * (index + 1));
  const time = instantOf(givenTime);
  if (!level || !(time >= 0 && time < LATEST_TIME) || typeof msg !== "string") return undefined;
  const isRunners = channel === "scheduling";
  return {
    time,
    level,
    isRunners,
    message: msg,
    fields: isRunners || channel === "job" ? fields : { channel, ...fields },
  };
}

/** A number that JavaScript would round, such as a 64-bit ID or a long decimal, must be shown as it was written. */
function exactObjectIn(line: string): Record<string, unknown> | undefined {
  if (!line.startsWith("{")) return undefined;
  try {
    // With a reviver, parsing refuses what is nested too deeply to be shown.
    const object = JSON.parse(line, (_name, value: unknown) => value) as Record<string, unknown>;
    return line.match(STRING_OR_NUMBER)?.some(isRoundedNumber) ? undefined : object;
  } catch {
    return undefined;
  }
}

function isRoundedNumber(token: string): boolean {
  const digitsOf = (number: string): string => /[1-9](?:\d*[1-9])?/.exec(number.replace(/\.|e.*/gi, ""))?.[0] ?? "";
  return !token.startsWith('"') && digitsOf(token) !== digitsOf(String(Number(token)));
}

/** Epoch milliseconds, or RFC 3339. A number of fewer than twelve digits is in some other unit. */
function instantOf(time: unknown): number {
  if (typeof time === "number") return time >= 1e11 ? time : NaN;
  return typeof time === "string" && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(time) ? Date.parse(time) : NaN;
}

/**
 * Only the first line is not indented, so no message or field can pass for another record.
 * @param previous What the record shown before it has said already is left out: the date, and pino's process.
 */
export function showRecord(record: LogRecord, zone: Zone, previous?: LogRecord): string {
  const time = zone.show(record.time);
  const isSameDay = previous && zone.show(previous.time).slice(0, 10) === time.slice(0, 10);
  const isRepeated = ([name, value]: Field): boolean =>
    (name === "pid" || name === "hostname") && value === previous?.fields[name];
  const fields = Object.entries(record.fields)
    .filter((field) => field[1] !== undefined && !isRepeated(field))
    .flatMap((field) => unfold(field, DEPTH));

  const [headline, ...more] = linesOf(record.message);
  const head = [
    isSameDay ? time.slice(11, 19) : time,
    record.isRunners && "run-job",
    record.level.toUpperCase(),
    headline,
    ...fields.filter(([, value]) => !isBlock(value)).map(([name, value]) => `${plainLine(name)}=${showValue(value)}`),
  ];
  const blocks = fields.flatMap(([name, value]) => (isBlock(value) ? linesOf(`${plainLine(name)}: ${value}`) : []));
  return [head.filter(Boolean).join(" "), ...[...more, ...blocks].map((line) => INDENT + line)].join("\n");
}

/** Takes apart an object that holds text of several lines, as pino's `err` does. */
function unfold([name, value]: Field, depth: number): Field[] {
  if (depth === 0 || typeof value !== "object" || !value || !JSON.stringify(value).includes("\\n"))
    return [[name, value]];
  const { stack } = value as { stack?: unknown };
  const isInStack = ([key, part]: Field): boolean =>
    (key === "type" || key === "message") && typeof part === "string" && isBlock(stack) && stack.includes(part);
  return Object.entries(value)
    .filter((field) => !isInStack(field))
    .flatMap(([key, part]) => unfold([`${truncate(name, NAME_LENGTH)}.${key}`, part], depth - 1));
}

function isBlock(value: unknown): value is string {
  return typeof value === "string" && value.includes("\n");
}

function linesOf(text: string): string[] {
  return plainText(text)
    .trimEnd()
    .split(/[\n\u2028\u2029]/);
}

function showValue(value: unknown): string {
  return typeof value === "string" && /^[\w./:@+-]+$/.test(value) ? value : plainJson(JSON.stringify(value));
}
