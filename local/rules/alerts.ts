// What a job's verdicts, and a run that blocks it, owe to whom. The rules are those of the cluster.
import { alertsOf, countVerdict, type Tidings } from "../../core/policy/alerts.js";
import { notificationsFor, type Audience } from "../../core/policy/notifications.js";
import { owe } from "../../core/policy/outbox.js";
import { recipientsOf } from "../../core/policy/recipients.js";
import type { Run } from "../../core/resource/status.js";
import { formatTime, SECOND } from "../../core/time.js";
import type { JobOutline, JobRecord } from "./state.js";

export function tellVerdict(job: JobOutline, record: JobRecord, run: Run, audience: Audience, now: number): void {
  const { streak, tidings } = countVerdict(record.streak ?? {}, run, { spec: job.options, now });
  const { consecutiveFailures, lastAlert } = streak;
  record.streak = consecutiveFailures ? { consecutiveFailures, lastAlert } : undefined;
  if (tidings) tell(job, record, tidings, audience);
}

/** When the run that blocks this job is to be warned of. Infinity once it has been. */
export function overrunTimeOf({ options }: JobOutline, { blocked }: JobRecord): number {
  return blocked && !blocked.warned ? blocked.since + alertsOf(options).overrunAfterSeconds * SECOND : Infinity;
}

/** Returns the warning. */
export function tellOverrun(job: JobOutline, record: JobRecord, audience: Audience): string {
  const blocked = record.blocked!;
  blocked.warned = true;
  const since = formatTime(blocked.since);
  const message = `The run ${blocked.holder} is still going, and has blocked later runs since ${since}.`;
  const run = { scheduledTime: since, trigger: "Schedule", jobName: blocked.holder, message } as const;
  tell(job, record, { run, notice: "Overrun", isAlert: true }, audience);
  return message;
}

function tell({ id, name, options }: JobOutline, record: JobRecord, tidings: Tidings, audience: Audience): void {
  const owed = notificationsFor(recipientsOf(options), { ...audience, uid: `${audience.uid} ${id}` }, tidings);
  if (owed.length === 0) return;
  record.outbox = {
    jobName: name,
    withoutLog: options.alerts?.includeLog === false,
    notifications: owed.reduce(owe, record.outbox?.notifications ?? []),
  };
}
