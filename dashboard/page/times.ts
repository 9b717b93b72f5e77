// Every time on the page is in the browser's zone, and says so.
import prettyMilliseconds from "pretty-ms";
import { DAY, HOUR, MINUTE } from "../../core/time.js";
import { HEARTBEAT_MS } from "../views.js";

const OF_DAY = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const OF_YEAR = { ...OF_DAY, month: "short", day: "numeric", timeZoneName: "short" } as const;

const THIS_YEAR = new Intl.DateTimeFormat(undefined, OF_YEAR);
const OTHER_YEAR = new Intl.DateTimeFormat(undefined, { ...OF_YEAR, year: "numeric" });

/** It has no label, so a view that uses it names BROWSER_ZONE. */
export const CLOCK = new Intl.DateTimeFormat(undefined, OF_DAY);
export const BROWSER_ZONE = CLOCK.resolvedOptions().timeZone;

export function showTime(time: string | number): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

/** For core/times-in-text.ts, which rewrites the times in a status's messages. */
export const LOCAL = { show: showTime };

/** The sentence about a pause or a silence. Its reason is somebody's own words, and stays as it is. */
export function withLocalEnd({ inWords, until }: { inWords: string; until?: string }): string {
  return until ? inWords.replace(until, showTime(until)) : inWords;
}

/** Such as `1d 23h`. With one unit, that would be out by half. */
export function roughly(milliseconds: number): string {
  if (milliseconds < MINUTE) return "<1m";
  const unit = milliseconds < DAY ? MINUTE : milliseconds < 10 * DAY ? HOUR : DAY;
  return prettyMilliseconds(Math.round(milliseconds / unit) * unit, { hideYear: true });
}

export function distanceTo(time: string, now: number): string {
  const offset = Date.parse(time) - now;
  // The page's clock is up to a heartbeat behind, and what has just happened is not to come.
  if (Math.abs(offset) <= HEARTBEAT_MS) return "now";
  return offset > 0 ? `in ${roughly(offset)}` : `${roughly(-offset)} ago`;
}
