import { InputError } from "../../core/errors.js";
import { resourceNameOf, type JobDescription } from "../../core/job-options.js";
import { RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import type { RunInputs } from "../api/execute.js";

/** What the run is given: by the command line, else by the environment, else by the jobs file. */
export function inputsOf({ name, options }: JobDescription, payload: string | undefined): Omit<RunInputs, "signal"> {
  const runId = process.env[RUN_ENVIRONMENT.runId] || `${resourceNameOf(name)}-local-${Date.now()}.${process.pid}`;
  return {
    runId,
    payload: payload === undefined ? options.payload : parsePayload(payload),
    tenant: process.env[RUN_ENVIRONMENT.tenant] || options.tenant,
    scheduledTime: new Date(process.env[RUN_ENVIRONMENT.scheduledTime]!),
  };
}

function parsePayload(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's own message quotes the text.
    throw new InputError(`the payload is not valid JSON; write it as in --payload '{"key": "value"}'`);
  }
}
