// Times are epoch milliseconds in the rules, and RFC 3339 strings in resources.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function formatTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, -".000Z".length)}Z`;
}

export function floorTo(unit: number, time: number): number {
  return Math.floor(time / unit) * unit;
}

/** In milliseconds. Beyond 24 days a timer would fire at once, so it gets no more than that. */
export function timerDelayOf(seconds: number): number {
  return Math.min(seconds * SECOND, 2 ** 31 - 1);
}
