import type { ScheduledJob } from "../resource/scheduled-job.js";
import { RUN_HISTORY_LIMIT, type Run, type Status } from "../resource/status.js";
import { shortHash } from "../text.js";
import { owe, recipientsOf } from "./outbox.js";
import type { Announcement } from "./plan.js";

/** Enters a verdict and the notification that it owes together, so that one write stores both or neither. */
export function recordRun(status: Status, run: Run, { metadata, spec }: ScheduledJob): Status {
  const runs = [run, ...(status.runs ?? [])].sort((a, b) => b.scheduledTime.localeCompare(a.scheduledTime));
  const succeeded = run.verdict === "Succeeded";
  const to = recipientsOf(spec, run);
  const id = shortHash([metadata.uid, run], 32);
  return {
    ...status,
    runs: runs.slice(0, RUN_HISTORY_LIMIT),
    lastSuccessTime: succeeded ? run.endTime : status.lastSuccessTime,
    consecutiveFailures: succeeded ? 0 : (status.consecutiveFailures ?? 0) + 1,
    outbox: to.length > 0 ? owe(status.outbox ?? [], { id, to, run }) : status.outbox,
  };
}

export function announceRun({ verdict, reason, message, scheduledTime, jobName }: Run): Announcement {
  const cause = reason ? ` (${reason}). ${message}` : ".";
  return {
    type: verdict === "Succeeded" ? "Normal" : "Warning",
    reason: verdict,
    message: `Run ${scheduledTime}, Job ${jobName}: ${verdict}${cause}`,
  };
}
