import { inspect } from "node:util";
import { plainJson, plainText } from "../core/plain-text.js";
import type { LogEntry } from "./api/job.js";
import { stderrIsTerminal, writeToStderr } from "./standard-streams.js";

type Level = LogEntry["level"];

/** Writes to standard error, which leaves standard output to the job: text on a terminal, and else a JSON line. */
export function log(level: Level, msg: string, fields: object = {}, channel = "scheduling"): void {
  const details = fields instanceof Error ? { error: fields } : fields;
  const line = stderrIsTerminal()
    ? plainText(asText(level, msg, details))
    : plainJson(asJson(level, msg, details, channel));
  writeToStderr(`${line}\n`);
}

function asText(level: Level, msg: string, fields: object): string {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${inspect(value, { breakLength: Infinity })}`);
  return [new Date().toTimeString().slice(0, 8), level.toUpperCase().padEnd(5), msg, ...pairs].join(" ");
}

function asJson(level: Level, msg: string, fields: object, channel: string): string {
  const entry = { level, time: new Date().toISOString(), channel, msg };
  try {
    // The entry's own fields come first, and a job's cannot replace them.
    return JSON.stringify({ ...entry, ...fields, ...entry }, (_name, value: unknown) => {
      if (value instanceof Error) return inspect(value);
      return typeof value === "bigint" ? String(value) : value;
    });
  } catch {
    // A cycle in what is logged must not fail the job.
    return JSON.stringify({ ...entry, fields: inspect(fields) });
  }
}
