// What the operator and run-job agree on. It imports nothing, so run-job starts fast.

/** The environment variables that a job's container is given. */
export const RUN_ENVIRONMENT = {
  /** The ScheduledJob's name. */
  name: "CRONWARD_NAME",
  /** The Kubernetes Job's name, the same for every attempt. A scheduled Job's ends in its time, as epoch minutes. */
  runId: "CRONWARD_RUN_ID",
  /** `spec.payload`, as JSON. */
  payload: "CRONWARD_PAYLOAD",
  tenant: "CRONWARD_TENANT",
  /** RFC 3339. Where it is unset or empty, run-job fills it in from the run ID. */
  scheduledTime: "CRONWARD_SCHEDULED_TIME",
  /** The path of the jobs file or the bundle, in place of `--jobs`. */
  jobsFile: "CRONWARD_JOBS",
} as const;

/** The further variables that run-job reads outside a pod. */
export const LOCAL_ENVIRONMENT = {
  /** Where the locks are, in place of `--state-dir`. */
  stateDirectory: "CRONWARD_STATE_DIR",
  /** Where to write the `RunSummary`. */
  summaryFile: "CRONWARD_SUMMARY_FILE",
  /** The resource name of the job whose lock local mode holds for this run. */
  lockedJob: "CRONWARD_LOCKED_JOB",
  /** Set by run-job on the processes that a job starts, to find them again. */
  processMark: "CRONWARD_PROCESS_MARK",
} as const;

/** Where a pod finds its bundle's ConfigMap, and the one key in that: JavaScript, compressed with Brotli. */
export const BUNDLE_DIRECTORY = "/var/run/cronward";
export const BUNDLE_KEY = "jobs.js.br";

/** The one job that needs no code. */
export const HTTP_JOB = "http";

export const TERMINATION_MESSAGE_PATH = "/dev/termination-log";
export const TERMINATION_MESSAGE_BYTES = 4096;

/** The summary's `error` for a code that the job set itself. Images of every version word it so. */
export const resultCodeError = (code: number): string => `The job's result code is ${code}`;

/** The JSON that run-job leaves as its termination message. */
export interface RunSummary {
  exitCode: number;
  durationMs: number;
  /** A signal told run-job to stop before the work had ended. It is always written, but older images lack it. */
  stopped?: boolean;
  peakMemoryBytes?: number;
  /** The signal that ended the command. */
  signal?: string;
  /** The kernel killed a process of the run for memory. The container runtime sees that only some of the time. */
  outOfMemory?: boolean;
  /** How many processes a command left behind, which were then ended. */
  leftovers?: number;
  /** Why the run failed, where run-job knows more than the exit code. */
  error?: string;
  /** The job called `context.skip()` with this reason, which may be empty or cut short. The exit code is 0. */
  declined?: string;
  /** Outside a pod: run-job ended the run after its `timeoutSeconds`. */
  timedOut?: true;
  /** Outside a pod: the job did not run, because this other run holds its lock. The exit code is 0. */
  lockHeldBy?: string;
}
