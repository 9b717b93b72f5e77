import { existsSync } from "node:fs";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT, TERMINATION_MESSAGE_PATH } from "../core/runner-contract.js";

/** The kubelet mounts the file. The variables tell a job's pod from any other, such as one that runs local mode. */
export function runsInPod(): boolean {
  const { [RUN_ENVIRONMENT.runId]: runId, [LOCAL_ENVIRONMENT.summaryFile]: summaryFile } = process.env;
  return runId !== undefined && summaryFile === undefined && existsSync(TERMINATION_MESSAGE_PATH);
}
