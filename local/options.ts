export interface LocalOptions {
  jobs?: string;
  stateDir: string;
}

export interface TickerOptions extends LocalOptions {
  maxJobs?: number;
  maxRuntime?: number;
  workers?: number;
  stopTimeout: number;
}

export interface SchedulerOptions {
  jobsFile: string;
  /** It stays, so manual runs can be left to it. */
  isTicker?: boolean;
  /** While this says that the file has just been edited, nothing starts. */
  isOutdated?: () => boolean;
  workers?: number;
  maxJobs?: number;
  /** Where runs start, if not in our own working directory. */
  folder?: string;
  /** For `local trigger` and `local rerun`: it starts only these runs and the steps that follow from them, and leaves showing their logs and verdicts to the caller. */
  triggeredRunIds?: string[];
}
