import type { JobConfiguration } from "./configuration.js";

export interface Job<Payload = unknown> {
  /** Lower-case letters, digits, `_`, `-` and `.`. Underscores become hyphens in Kubernetes. */
  readonly name: string;
  /** Sets the schedule and the options. It is called wherever the jobs file is loaded, so it should do nothing else. */
  configure(job: JobConfiguration<Payload>): void;
  /** Does the work. A throw, a rejection or a result code other than 0 fails the run. */
  execute(context: JobContext<Payload>): unknown;
}

export interface JobContext<Payload = unknown> {
  readonly logger: Logger;
  readonly payload: Payload;
  readonly tenant: string | undefined;
  /** The same for every attempt at one occurrence, so it serves as an idempotency key. */
  readonly runId: string;
  /** When the run was due, which may be well before it started. */
  readonly scheduledTime: Date;
  /** Aborted when the run has timed out or is asked to stop, and by `skip`. */
  readonly signal: AbortSignal;
  readonly resultCode: number;
  /** Any code but 0 fails the run once `execute` has returned. */
  readonly setResultCode: (code: number) => void;
  /**
   * Declines the run, which is then Skipped and not tried again. It throws, so that no work follows, and aborts `signal`.
   * The run stays declined even if the job catches that.
   */
  readonly skip: (reason: string) => never;
}

export type Logger = Record<LogEntry["level"], (message: string, fields?: object) => void>;

export interface LogEntry {
  level: "debug" | "info" | "warn" | "error";
  message: string;
  fields?: object;
}

/** Types an object literal as a job: `defineJob<{ warehouse: string }>({ … })`. */
export function defineJob<Payload = unknown>(job: Job<Payload>): Job<Payload> {
  return job;
}
