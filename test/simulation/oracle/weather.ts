import type { Journal, Trouble } from "../journal.js";
import { MINUTE, SECOND } from "../time.js";

/** Time for an operator that nothing troubles to act. */
export const REACTION_MS = 5 * SECOND;

export const isNotOfMail = ({ kind }: Trouble) => kind !== "mail";

/** When the world was troubled, and when it was calm. */
export class Weather {
  constructor(readonly journal: Journal) {}

  /** Whether such a trouble stood at any time in the span. */
  wasTroubled(from: number, to: number, isMeant: (trouble: Trouble) => boolean = () => true): boolean {
    return this.journal.troubles.some((trouble) => trouble.from <= to && trouble.to >= from && isMeant(trouble));
  }

  /** Whether nothing troubled the operator or Kubernetes in the span, nor so shortly before that a backoff lasts. */
  wasCalm(from: number, to: number): boolean {
    return !this.wasTroubled(from - MINUTE, to, isNotOfMail);
  }

  /** By when the operator has had the time and the peace to act on something. */
  settledAfter(time: number): number {
    const ends = this.journal.troubles.map(({ to }) => to + MINUTE + 1).filter((end) => end > time);
    const calm = [time, ...ends.sort((a, b) => a - b)].find((from) => this.wasCalm(from, from + REACTION_MS));
    return (calm ?? Infinity) + REACTION_MS;
  }
}
