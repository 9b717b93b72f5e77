import type { Run } from "./status.js";

/** A run that should have succeeded, and is not known to have. */
export function isFailure({ verdict }: Pick<Run, "verdict">): boolean {
  return verdict !== "Succeeded" && verdict !== "Skipped";
}

/** In milliseconds, though Kubernetes records whole seconds. */
export function durationOf({ startTime = "", endTime = "" }: Pick<Run, "startTime" | "endTime">): number | undefined {
  const duration = Date.parse(endTime) - Date.parse(startTime);
  return Number.isNaN(duration) ? undefined : duration;
}
