// For how long a run has been going, and whether that is unusual.
import prettyMilliseconds from "pretty-ms";
import type { OpenRunView } from "../../core/open-run-view.js";
import { medianOfSuccesses } from "../../core/policy/slow.js";
import type { Run } from "../../core/resource/status.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";

/** A run stands out from this many times its usual duration on, also where no alert is set for it. */
const UNUSUAL_FACTOR = 3;
/** The usual duration leaves out the time that a pod takes to start. */
const START_ALLOWANCE = MINUTE;

/** Such as 3h 12m. This machine's clock may be behind the one that gave the time. */
export function timeSince(time: string, now: number): string {
  return roughly(now - Date.parse(time));
}

function roughly(duration: number): string {
  return duration < SECOND ? "0s" : prettyMilliseconds(floorTo(SECOND, duration), { unitCount: 2 });
}

/** For how long it has run, if it has begun to. */
export function runningTime({ state, startTime }: OpenRunView, now: number): string | undefined {
  return state !== "Waiting" && startTime ? timeSince(startTime, now) : undefined;
}

/** Why a run may be hung, in a word or two. */
export function signOfHanging(run: OpenRunView, history: Run[], now: number): string | undefined {
  if (run.state !== "Running" || !run.startTime) return undefined;
  const usual = medianOfSuccesses(history);
  const isUnusual = usual !== undefined && now - Date.parse(run.startTime) > UNUSUAL_FACTOR * usual + START_ALLOWANCE;
  if (isUnusual) return `usually ${roughly(usual)}`;
  return run.isSlow ? "slow" : undefined;
}
