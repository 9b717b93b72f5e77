import type { Job, JobContext, LogEntry, Logger } from "./job.js";

export type RunInputs = Pick<JobContext, "payload" | "tenant" | "runId" | "scheduledTime" | "signal">;

/** Calls the job, the same way in a unit test as in a pod. `error` is present if it threw. */
export async function execute(
  job: Job,
  inputs: RunInputs,
  write: (entry: LogEntry) => void,
): Promise<{ resultCode: number; error?: unknown }> {
  let resultCode = 0;
  const writerAt =
    (level: LogEntry["level"]): Logger["info"] =>
    (message, fields) =>
      write({ level, message, ...(fields && { fields }) });

  try {
    await job.execute({
      ...inputs,
      logger: { debug: writerAt("debug"), info: writerAt("info"), warn: writerAt("warn"), error: writerAt("error") },
      get resultCode() {
        return resultCode;
      },
      setResultCode(code) {
        if (!Number.isInteger(code)) throw new TypeError(`A result code must be an integer, not ${String(code)}`);
        resultCode = code;
      },
    });
    return { resultCode };
  } catch (error) {
    return { resultCode: resultCode || 1, error };
  }
}
