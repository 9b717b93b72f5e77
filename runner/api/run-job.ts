import { execute } from "./execute.js";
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
  log: LogEntry[];
}

/** Runs a job inside a unit test: in this process, with no lock and no timeout. */
export async function runJob<Payload>(
  job: Job<Payload>,
  options: RunJobOptions<NoInfer<Payload>> = {},
): Promise<JobResult> {
  const registered = optionsOf(job);
  const {
    payload = registered.payload,
    tenant = registered.tenant,
    runId = `${job.name}-test`,
    scheduledTime = new Date(),
    signal = new AbortController().signal,
  } = options;

  const log: LogEntry[] = [];
  const result = await execute(job, { payload, tenant, runId, scheduledTime, signal }, (entry) => log.push(entry));
  return { ...result, log };
}
