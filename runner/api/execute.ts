import type { Job, JobContext, LogEntry, Logger } from "./job.js";

export type RunInputs = Pick<JobContext, "payload" | "tenant" | "runId" | "scheduledTime" | "signal">;

/** What `context.skip()` throws. */
export class Declined extends Error {
  override readonly name = "Declined";
}

/**
 * Calls the job, the same way in a unit test as in a pod. `error` is present if it threw.
 * @param onDecline Hears of it at once, since the job may catch what `skip` throws. Nothing that follows counts.
 */
export async function execute(
  job: Job,
  inputs: RunInputs,
  write: (entry: LogEntry) => void,
  onDecline: (declined: Declined) => void,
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
      skip(reason) {
        const declined = new Declined(reason);
        // A failure that the job has already reported must not be hidden.
        if (resultCode === 0) onDecline(declined);
        throw declined;
      },
    });
    return { resultCode };
  } catch (error) {
    return { resultCode: resultCode || 1, error };
  }
}
