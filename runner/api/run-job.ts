import { execute, type Declined } from "./execute.js";
import type { Job, LogEntry } from "./job.js";
import { optionsOf } from "./options.js";

export interface RunJobOptions<Payload = unknown> {
  /** The default is the registered one, as for `tenant`. */
  payload?: Payload;
  tenant?: string;
  runId?: string;
  scheduledTime?: Date;
  signal?: AbortSignal;
}

export interface JobResult {
  /** What the job set; 1 if it threw and set none. */
  resultCode: number;
  /** What the job threw. */
  error?: unknown;
  /** The reason, if the job called `skip`. The result code is then 0. */
  declined?: string;
  log: LogEntry[];
}

/** Runs a job inside a unit test: in this process, with no lock and no timeout. */
export async function runJob<Payload>(
  job: Job<Payload>,
  options: RunJobOptions<NoInfer<Payload>> = {},
): Promise<JobResult> {
  const registered = optionsOf(job);
  const stop = new AbortController();
  const {
    payload = registered.payload,
    tenant = registered.tenant,
    runId = `${job.name}-test`,
    scheduledTime = new Date(),
    signal = stop.signal,
  } = options;

  const log: LogEntry[] = [];
  const inputs = { payload, tenant, runId, scheduledTime, signal };
  const result = await execute(
    job,
    inputs,
    (entry) => log.push(entry),
    (declined) => stop.abort(declined),
  );
  const declined = stop.signal.reason as Declined | undefined;
  if (!declined) return { ...result, log };
  const threwAnother = "error" in result && result.error !== declined;
  return { resultCode: 0, declined: declined.message, ...(threwAnother && { error: result.error }), log };
}
