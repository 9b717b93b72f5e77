export interface Backoff {
  firstMs: number;
  longestMs: number;
}

/** Doubles with each failure, with jitter so that many callers do not return at once. */
export function delayAfter(failures: number, { firstMs, longestMs }: Backoff): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (0.75 + Math.random() / 4);
}
