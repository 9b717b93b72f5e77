// Which word a job gets when several things hold at once.
import type { Era } from "../resource/ledger.js";
import type { Status } from "../resource/status.js";

export type PauseReason = NonNullable<Era["pause"]>;

/** `suspend` outranks the toggle, since its occurrences are never caught up. */
export function pauseOf(isSuspended: boolean, isDisabled: boolean): PauseReason | undefined {
  if (isSuspended) return "Suspended";
  return isDisabled ? "SchedulingDisabled" : undefined;
}

export function stateOf(
  pause: PauseReason | undefined,
  isReady = true,
  hasEnded = false,
): NonNullable<Status["state"]> {
  if (!isReady) return "NotReady";
  if (hasEnded) return "Ended";
  if (!pause) return "Active";
  return pause === "Suspended" ? "Suspended" : "Disabled";
}
