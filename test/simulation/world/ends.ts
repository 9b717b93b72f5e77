import { MINUTE, minuteAfter, SECOND, stamp } from "../time.js";

/** The end of a pause or a silence: in so many seconds, on the nth whole minute from now, or a text that is no time. */
export type End = { seconds: number } | { minute: number } | { text: string };

/** The annotation's value, and the time that it stands for, if any. */
export function writeEnd(end: End, now: number): { text?: string; until?: number } {
  if ("text" in end) return end;
  const text = stamp("seconds" in end ? now + end.seconds * SECOND : minuteAfter(now) + (end.minute - 1) * MINUTE);
  return { text, until: Date.parse(text) };
}
