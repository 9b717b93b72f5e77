// When a run that still goes on is slow.
import { durationOf, formatDuration } from "../resource/runs.js";
import type { Spec } from "../resource/spec.js";
import type { Run } from "../resource/status.js";
import { SECOND } from "../time.js";
import { alertsOf } from "./alerts.js";

export interface Slowness {
  /** How long a run may take before it is slow. */
  after: number;
  /** What is said of a run that has. */
  message: string;
}

/** The sooner of the two limits. slowFactor has none until the history holds a success. */
export function slownessOf(spec: Pick<Spec, "alerts">, history: Run[]): Slowness | undefined {
  const { slowAfterSeconds = Infinity, slowFactor } = alertsOf(spec);
  const usual = slowFactor === undefined ? undefined : medianOfSuccesses(history);
  const fixed = slowAfterSeconds * SECOND;
  if (slowFactor === undefined || usual === undefined || fixed <= slowFactor * usual) {
    return fixed < Infinity
      ? { after: fixed, message: `It is still running after ${formatDuration(fixed)}.` }
      : undefined;
  }
  const after = Math.ceil((slowFactor * usual) / SECOND) * SECOND;
  return {
    after,
    message: `It is still running after ${formatDuration(after)}, which is ${slowFactor} times its usual ${formatDuration(usual)}.`,
  };
}

/** How long a run usually takes. */
export function medianOfSuccesses(history: Run[]): number | undefined {
  const durations = history
    .flatMap((run) => (run.verdict === "Succeeded" ? (durationOf(run) ?? []) : []))
    .sort((a, b) => a - b);
  const [low, high] = [durations[Math.floor((durations.length - 1) / 2)], durations[Math.floor(durations.length / 2)]];
  // Times are recorded in whole seconds, so a quick run shows as none.
  return low === undefined || high === undefined ? undefined : Math.max((low + high) / 2, SECOND);
}
