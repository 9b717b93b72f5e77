import { StringDecoder } from "node:string_decoder";
import { zoneOf } from "../core/calendar/zone.js";
import { LogText } from "../core/log-text.js";

/** Gives what to write to standard output for each piece of one log, and at its end. */
export interface LogOutput {
  add(bytes: Buffer): Buffer | string;
  end(): string;
}

/** A terminal gets text, with times in the job's zone. Anything else gets the bytes as they are. */
export function logOutputFor(timing: { timeZone?: string }): LogOutput {
  if (!process.stdout.isTTY) return { add: (bytes) => bytes, end: () => "" };
  const decoder = new StringDecoder();
  const text = new LogText(zoneOf(timing));
  return { add: (bytes) => text.add(decoder.write(bytes)), end: () => text.add(decoder.end()) + text.end() };
}
