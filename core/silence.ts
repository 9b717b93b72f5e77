import { reasonAndAuthor, type Annotated } from "./authors.js";
import { ANNOTATIONS } from "./names.js";
import type { Silence } from "./resource/status.js";
import { readUntil, type Reading } from "./until.js";

/** A silence with no readable end is none: it could drop alerts for ever. */
export function findSilence(job: Annotated, reading: Reading): { silence?: Silence; complaints: string[] } {
  const { until, complaint, ...details } = readUntil(job, ANNOTATIONS.silencedUntil, reading) ?? {};
  return {
    silence: until ? { until, ...details } : undefined,
    complaints: complaint ? [`${complaint} Until then, alerts are sent.`] : [],
  };
}

/** @param showTime Writes a time for the reader. */
export function describeSilence({ until, by, reason }: Silence, showTime = (time: string): string => time): string {
  return `Alerts are silenced until ${showTime(until)}${reasonAndAuthor(reason, by)}`;
}
