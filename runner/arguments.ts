import { parseArgs } from "node:util";
import { HTTP_JOB, RUN_ENVIRONMENT } from "../core/runner-contract.js";

export const USAGE = `Usage:
  run-job -- COMMAND [ARGS...]    Run a command, and exit with its code.
  run-job ${HTTP_JOB} [--payload JSON]   Call the payload's url, and fail on an unexpected status.

Options:
  --payload JSON   The job's payload. The default is $${RUN_ENVIRONMENT.payload}.
  -h, --help       Show this help.
`;

export type Request =
  | { kind: "command"; program: string; args: string[] }
  | { kind: "http"; payload: string | undefined }
  | { kind: "help" }
  | { kind: "invalid"; problem: string };

const OPTIONS = { payload: { type: "string" }, help: { type: "boolean", short: "h" } } as const;

export function parseArguments(args: string[]): Request {
  if (args[0] === "--") {
    const [, program, ...rest] = args;
    return program ? { kind: "command", program, args: rest } : invalid('a command must follow "--"');
  }

  let parsed;
  try {
    parsed = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return invalid((error as Error).message);
  }

  const { help, payload = process.env[RUN_ENVIRONMENT.payload] } = parsed.values;
  const [job, ...extra] = parsed.positionals;
  if (help) return { kind: "help" };
  if (job === undefined) return invalid("nothing to run");
  if (job !== HTTP_JOB) return invalid(`there is no job named "${job}"; to run a command, put "--" before it`);
  if (extra.length > 0) return invalid(`the ${HTTP_JOB} job takes a payload, not arguments`);
  return { kind: "http", payload };
}

function invalid(problem: string): Request {
  return { kind: "invalid", problem };
}
