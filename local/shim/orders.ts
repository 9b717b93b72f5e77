/** All that a shim needs for one run. It comes on standard input, since the environment in it may hold secrets. */
export interface Orders {
  name: string;
  runId: string;
  runFolder: string;
  logFolder: string;
  /** Absent when the job's runs may overlap. */
  lock?: string;
  /** Node's arguments, from the path of run-job on. */
  args: string[];
  env: NodeJS.ProcessEnv;
  retries: number;
  skipExitCodes?: number[];
  timeoutSeconds?: number;
  /** The job's output goes to its log alone. */
  isQuiet: boolean;
}
