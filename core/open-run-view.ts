// A run that has no verdict yet, as the commands and the dashboard show it.
import { byWhom } from "./authors.js";
import { isRunning } from "./resource/runs.js";
import type { OpenRun, Wait } from "./resource/status.js";

type Identity = Pick<OpenRun, "jobName" | "scheduledTime" | "trigger" | "by" | "movedFrom" | "origin">;

export interface OpenRunView
  extends Identity, Pick<OpenRun, "startTime" | "isSlow" | "stopping" | "waiting" | "withdrawn"> {
  state: "Running" | "Waiting" | "Stopping";
  /** For a wait for a lock: the runs that hold it, if any is known. */
  heldBy?: string[];
  /** For a wait for a pool: its place in the line, from 1, if that is known. */
  position?: number;
}

export function openRunView(
  run: OpenRun,
  { heldBy, position }: Pick<OpenRunView, "heldBy" | "position"> = {},
): OpenRunView {
  const { scheduledTime, trigger, movedFrom, origin, jobName, by, startTime, isSlow, stopping, waiting, withdrawn } =
    run;
  const state = stopping ? "Stopping" : isRunning(run) ? "Running" : "Waiting";
  const identity = { scheduledTime, movedFrom, trigger, origin, jobName };
  return { ...identity, state, by, startTime, isSlow, stopping, waiting, withdrawn, heldBy, position };
}

export function describeWait({
  reason,
  message,
  heldBy,
  position,
}: Wait & Pick<OpenRunView, "heldBy" | "position">): string {
  const place = position ? ` It is number ${position} in line.` : "";
  return `Waiting (${reason}): ${message}${heldBy ? ` It is held by ${heldBy.join(", ")}.` : ""}${place}`;
}

/** Why it is not simply running. */
export function describeHoldUp({ stopping, withdrawn, waiting, heldBy, position }: OpenRunView): string | undefined {
  if (stopping?.replacedBy) return "It is being stopped, since a later occurrence replaces it.";
  if (stopping) return `It is being stopped${byWhom(stopping.by)}.`;
  if (withdrawn) return `It will not start. ${withdrawn}`;
  return waiting && describeWait({ ...waiting, heldBy, position });
}
