// What `stop` and `silence` say when they are done, on a cluster and in local mode alike.
import { plainLine } from "../core/plain-text.js";
import { describeEnd } from "../core/resource/runs.js";
import type { Run } from "../core/resource/status.js";

/** @param run Its verdict, if the job still keeps that. */
export function describeStop(runName: string, run: Run | undefined): string {
  if (!run || run.reason === "Stopped") return `Stopped ${runName}.`;
  return plainLine(`${runName} ended before it was stopped: ${describeEnd(run)}`);
}

export function describeNewSilence(jobs: string, end: string): string {
  return `Alerts are silenced for ${jobs} until ${end}. Runs go on, and are recorded.`;
}

export function describeClearedSilence(jobs: string, wasSilenced: boolean): string {
  return wasSilenced ? `Alerts are sent again for ${jobs}.` : `There was no silence for ${jobs}.`;
}
