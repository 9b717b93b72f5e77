// The verdicts of runs that did not start, or whose end nobody saw.
import { byWhom } from "../authors.js";
import type { Run } from "../resource/status.js";
import type { PauseReason } from "./state.js";

/** A verdict with all that is known of its run, but for which run it is. */
export type Outcome = Omit<Run, "scheduledTime" | "trigger">;

export function missed(message: string): Outcome {
  return { verdict: "Missed", reason: "DeadlinePassed", message };
}

/** @param cause What is known of why, in sentences. */
export function noJobInTime(cause = ""): Outcome {
  return missed(`Kubernetes made no Job for it in time. ${cause}`.trim());
}

export function neverStarted(message: string): Outcome {
  return { verdict: "Failed", reason: "NeverStarted", message };
}

export function stopped(by: string | undefined, hasStarted: boolean): Outcome {
  const message = `It was stopped${byWhom(by)}${hasStarted ? "" : " before it started"}.`;
  return { verdict: "Failed", reason: "Stopped", message, by };
}

/** @param by The scheduled time of the occurrence that takes its place. */
export function replaced(by: string): Outcome {
  return { verdict: "Failed", reason: "Replaced", message: `It was stopped, so that the run of ${by} could start.` };
}

export function lockHeld(holder: string): Outcome {
  return { verdict: "Skipped", reason: "LockHeld", message: `The lock was held by ${holder}.` };
}

export function paused(reason: PauseReason): Outcome {
  const message = reason === "Suspended" ? "The job was suspended." : "Scheduling was disabled.";
  return { verdict: "Skipped", reason, message };
}

export const COALESCED: Outcome = {
  verdict: "Skipped",
  reason: "Coalesced",
  message: "A later occurrence runs in its place.",
};

/** It may have done its work, so it has not failed, and it is never run again. */
export function lostResult(message: string): Outcome {
  return { verdict: "Unknown", reason: "JobGone", message };
}

export const REMOVED_UNSEEN = lostResult("Kubernetes made a Job for it, which was removed before the operator saw it.");

export const UNWATCHED = lostResult(
  "It has no Job. Either none was made, or it was removed while the operator was not watching.",
);

export const SCHEDULE_CHANGED: Outcome = {
  verdict: "Skipped",
  reason: "ScheduleChanged",
  message: "The schedule was edited before it started.",
};
