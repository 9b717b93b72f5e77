import type { Outgoing } from "../../core/decision/report/test-alert.js";
import { formatTime } from "../../core/time.js";
import type { Delivery } from "../../notify/delivery.js";

const OUTAGE_MS = 2000;

/** While a server is down, or has asked us to wait, one attempt answers for the others, and no log is read in vain. */
export class Outage {
  private current?: { error?: string; until: number; isAskedFor: boolean };

  /** A wait that was asked for holds, whatever comes of the attempts that were under way. */
  note({ outage, retryAfterMs, error }: Delivery): void {
    const until = performance.now() + (outage ? (retryAfterMs ?? OUTAGE_MS) : 0);
    if (this.current?.isAskedFor && this.current.until > until) return;
    this.current = outage ? { error, until, isAskedFor: retryAfterMs !== undefined } : undefined;
  }

  /** What stands in for an attempt, unless one is to be made. A sample is to show the server's own answer. */
  answerFor({ isSample }: Outgoing): Delivery | undefined {
    const { error, until = 0, isAskedFor } = this.current ?? {};
    const leftMs = until - performance.now();
    if (leftMs <= 0) return undefined;
    if (!isAskedFor) return isSample ? undefined : { delivered: [], refused: [], error };
    const why = `Not sent: the channel has asked us to wait until ${formatTime(Date.now() + leftMs)}. ${error}`;
    return { delivered: [], refused: [], error: why, retryAfterMs: leftMs };
  }
}
