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
