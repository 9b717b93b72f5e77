// What a scheduler logs of a step.
import { zoneOf } from "../core/calendar/zone.js";
import { describeEnd, isFailure } from "../core/resource/runs.js";
import type { Run } from "../core/resource/status.js";
import { log } from "../runner/log.js";
import { complaintsIn, describeDisabled, type LocalPause } from "./rules/marks.js";
import type { JobOutline } from "./rules/state.js";

export function announcePauses(pauses: LocalPause[]): void {
  for (const pause of pauses) log("info", describeDisabled(pause, zoneOf({})));
  for (const complaint of complaintsIn(pauses)) log("warn", complaint);
}

export function announceVerdict({ name }: JobOutline, run: Run): void {
  const { verdict, reason, scheduledTime, count, jobName: runId, by } = run;
  const what = count ? `${count} runs up to ${scheduledTime}` : `run of ${scheduledTime}`;
  const fields = { job: name, verdict, reason, scheduledTime, count, runId, by };
  log(isFailure(run) ? "error" : "info", `${name}, ${what}: ${describeEnd(run)}`, fields);
}
