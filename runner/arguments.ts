import { parseArgs } from "node:util";
import { HTTP_JOB, LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../core/runner-contract.js";

export const USAGE = `Usage:
  run-job NAME [OPTIONS]          Run a job of the jobs file.
  run-job -- COMMAND [ARGS...]    Run a command, and exit with its code.
  run-job ${HTTP_JOB} [--payload JSON]   Call the payload's url, and fail on an unexpected status.

Options:
  --jobs FILE             The jobs file or its bundle. The default is $${RUN_ENVIRONMENT.jobsFile}, or jobs.ts.
  --payload JSON          The job's payload. The default is $${RUN_ENVIRONMENT.payload}, or the registered one.
  --scheduled-time TIME   When the run was due, such as 2030-01-31T08:00:00Z. The default is
                          $${RUN_ENVIRONMENT.scheduledTime}, the time in the run ID, or now.
                          For a command, put it before the "--".
  --state-dir DIR         Where the locks are. The default is $${LOCAL_ENVIRONMENT.stateDirectory}, or var.
  -h, --help              Show this help.
`;

/** The first arguments with which run-job is started as a helper process. They are not for users. */
export const HELPER_FLAG = {
  describe: "--internal-describe",
  execute: "--internal-execute",
  sweep: "--internal-sweep",
} as const;

export interface JobRequest {
  name: string;
  jobsFile: string;
  payload: string | undefined;
  stateDirectory: string;
}

export type RunRequest = { scheduledTime?: string } & (
  | { kind: "job"; job: JobRequest }
  | { kind: "command"; program: string; args: string[] }
  | { kind: "http"; payload: string | undefined }
);

export type Request =
  | RunRequest
  | { kind: "execute"; job: JobRequest }
  | { kind: "describe"; jobsFile: string }
  | { kind: "sweep"; mark: string; session: number }
  | { kind: "help" }
  | { kind: "invalid"; problem: string };

const OPTIONS = {
  jobs: { type: "string" },
  payload: { type: "string" },
  "scheduled-time": { type: "string" },
  "state-dir": { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

export function parseArguments(args: string[]): Request {
  if (args[0] === HELPER_FLAG.describe) return { kind: "describe", jobsFile: args[1]! };
  if (args[0] === HELPER_FLAG.execute) return { kind: "execute", job: JSON.parse(args[1]!) as JobRequest };
  if (args[0] === HELPER_FLAG.sweep) return { kind: "sweep", mark: args[1]!, session: Number(args[2]) };
  if (args[0] === "--") return commandOf(args.slice(1));

  let parsed: Parsed;
  try {
    parsed = parsePlainForm(args) ?? parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return invalid((error as Error).message);
  }

  const { help, "scheduled-time": scheduledTime, payload = process.env[RUN_ENVIRONMENT.payload] } = parsed.values;
  const [job, ...extra] = parsed.positionals;
  if (help) return { kind: "help" };
  const followsDashes = args.indexOf("--") === args.length - parsed.positionals.length - 1;
  const hasOnlyTime = scheduledTime !== undefined && Object.keys(parsed.values).length === 1;
  if (followsDashes && hasOnlyTime) return commandOf(parsed.positionals, scheduledTime);
  if (job === undefined) return invalid("nothing to run");
  if (extra.length > 0) return invalid('a job takes a payload, not arguments; to run a command, put "--" before it');
  if (job === HTTP_JOB) return { kind: "http", payload, scheduledTime };

  const jobsFile = parsed.values.jobs ?? (process.env[RUN_ENVIRONMENT.jobsFile] || "jobs.ts");
  const stateDirectory = parsed.values["state-dir"] ?? (process.env[LOCAL_ENVIRONMENT.stateDirectory] || "var");
  return { kind: "job", job: { name: job, jobsFile, payload, stateDirectory }, scheduledTime };
}

/** Reads `NAME --option VALUE…`, as programs write it: loading parseArgs takes a twentieth of the start. */
function parsePlainForm([name, ...rest]: string[]): Parsed | undefined {
  const isValue = (arg: string | undefined): arg is string => arg !== undefined && !arg.startsWith("-");
  if (!isValue(name)) return undefined;
  const values: Record<string, string> = {};
  for (let index = 0; index < rest.length; index += 2) {
    const option = Object.entries(OPTIONS).find(([option]) => rest[index] === `--${option}`);
    const value = rest[index + 1];
    if (option?.[1].type !== "string" || !isValue(value)) return undefined;
    values[option[0]] = value;
  }
  return { values, positionals: [name] };
}

function commandOf([program, ...args]: string[], scheduledTime?: string): Request {
  return program ? { kind: "command", program, args, scheduledTime } : invalid('a command must follow "--"');
}

function invalid(problem: string): Request {
  return { kind: "invalid", problem };
}
