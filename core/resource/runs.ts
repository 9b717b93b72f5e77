import prettyMilliseconds from "pretty-ms";
import type { OpenRun, Run, Status, Wait } from "./status.js";

/** A run that should have succeeded, and is not known to have. One that somebody stopped was no longer meant to. */
export function isFailure({ verdict, reason }: Pick<Run, "verdict" | "reason">): boolean {
  return verdict !== "Succeeded" && verdict !== "Skipped" && reason !== "Stopped";
}

/** A verdict that a rerun with no time picks. An Unknown run may have done its work, so it has to be named. */
export function needsRerun({ verdict }: Pick<Run, "verdict">): boolean {
  return verdict === "Failed" || verdict === "Missed";
}

/** A run of an occurrence, on time or caught up, as opposed to one that a user has asked for. */
export function isScheduled({ trigger }: Pick<Run, "trigger">): boolean {
  return trigger === "Schedule" || trigger === "CatchUp";
}

/** The first of the occurrences that an entry stands for. Its `scheduledTime` is the last. */
export function firstTimeOf(run: Pick<Run, "scheduledTime" | "firstScheduledTime">): string {
  return run.firstScheduledTime ?? run.scheduledTime;
}

/** A run that a user has asked for with the time of an earlier one. */
export function isRepeat({ trigger }: Pick<Run, "trigger">): boolean {
  return trigger === "Backfill" || trigger === "Rerun";
}

/** A single run that a user has asked for, and is probably waiting for. */
export function isAwaited({ trigger }: Pick<Run, "trigger">): boolean {
  return trigger === "Manual" || trigger === "Rerun";
}

/** It has started or is cleared to, and nothing is known to hold it up. */
export function isRunning({ admitted, waiting, withdrawn }: OpenRun): boolean {
  return admitted === true && !waiting && withdrawn === undefined;
}

/** When the oldest of the runs that go on started. */
export function runningSince({ active = [] }: Pick<Status, "active">): string | undefined {
  return active
    .filter(isRunning)
    .flatMap(({ startTime }) => startTime ?? [])
    .sort()[0];
}

/** A wait that somebody has to mend. Any other is the run's ordinary way to its start. */
export function isObstacle({ reason }: Wait): boolean {
  return !["Lock", "Pool", "Upstream", "Replacing", "Queue", "Paused", "Starting"].includes(reason);
}

/** A wait that does not count towards the starting deadline. */
export function haltsDeadline(wait: Wait | undefined): boolean {
  return wait?.reason === "Pool" || wait?.reason === "Replacing";
}

export function describeEnd({ verdict, reason, message }: Pick<Run, "verdict" | "reason" | "message">): string {
  return reason ? `${verdict} (${reason}). ${message}` : `${verdict}.`;
}

/** In milliseconds, though Kubernetes records whole seconds. */
export function durationOf({ startTime = "", endTime = "" }: Pick<Run, "startTime" | "endTime">): number | undefined {
  const duration = Date.parse(endTime) - Date.parse(startTime);
  return Number.isNaN(duration) ? undefined : duration;
}

export function formatDuration(milliseconds: number): string {
  // "0ms" would claim more than we know.
  return milliseconds < 1000 ? "under 1s" : prettyMilliseconds(milliseconds);
}

export function describeDuration(run: Pick<Run, "startTime" | "endTime">): string | undefined {
  const duration = durationOf(run);
  return duration === undefined ? undefined : formatDuration(duration);
}
