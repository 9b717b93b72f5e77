import { writeFileSync } from "node:fs";
import { TERMINATION_MESSAGE_BYTES, TERMINATION_MESSAGE_PATH, type RunSummary } from "../core/runner-contract.js";
import { log } from "./log.js";

export function writeTerminationMessage(summary: RunSummary): void {
  try {
    writeFileSync(TERMINATION_MESSAGE_PATH, encodeSummary(summary));
  } catch (error) {
    log("warn", "Could not write the termination message", { error: (error as Error).message });
  }
}

/** The kubelet would cut a longer message into invalid JSON, so shorten the one field that has no bound. */
export function encodeSummary(summary: RunSummary): string {
  const json = JSON.stringify(summary);
  if (!summary.error || Buffer.byteLength(json) <= TERMINATION_MESSAGE_BYTES) return json;
  const characters = [...summary.error];
  return encodeSummary({ ...summary, error: `${characters.slice(0, characters.length / 2).join("")}…` });
}
