import type { CatchUp } from "../job-options.js";
import type { Run } from "../resource/status.js";

/** With `All`, occurrences beyond this many are missed. */
export const CATCH_UP_LIMIT = 100;

export type Fate = Pick<Run, "verdict" | "reason">;

const MISSED: Fate = { verdict: "Missed", reason: "DeadlinePassed" };
const COALESCED: Fate = { verdict: "Skipped", reason: "Coalesced" };

/**
 * What becomes of occurrences that were kept from starting: the newest `runs` of them run, oldest first, and the
 * others get the fate of `rest`.
 *
 * @param withoutCatchUp Their fate under `None`, which depends on what kept them.
 */
export function catchUpRule(policy: CatchUp, withoutCatchUp: Fate = MISSED): { runs: number; rest: Fate } {
  switch (policy) {
    case "None":
      return { runs: 0, rest: withoutCatchUp };
    case "Latest":
      return { runs: 1, rest: COALESCED };
    case "All":
      return { runs: CATCH_UP_LIMIT, rest: MISSED };
  }
}

/** Whether `catchUp` applies to an occurrence that did not start. What may have run, or was not wanted, stays as it is. */
export function mayCatchUp({ reason }: Fate): boolean {
  return reason === "DeadlinePassed" || reason === "LockHeld" || reason === "SchedulingDisabled";
}
