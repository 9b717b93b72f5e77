// The run that a stop or a rerun is for, among those of a ScheduledJob. The CLI and the dashboard ask before they write
// a request, and the operator again when it takes one.
import { Calendar } from "./calendar/calendar.js";
import { timingOf } from "./calendar/spread.js";
import { memberOf } from "./chain-members.js";
import { InputError } from "./errors.js";
import { createdAt } from "./kubernetes.js";
import { cronJobName } from "./names.js";
import { checkRerunInChain } from "./policy/chain/rerun.js";
import { occurrenceToRerun } from "./policy/rerun.js";
import { runToStop } from "./policy/stop.js";
import type { Relatives } from "./relatives.js";
import { refusalOfTrigger, subjectOf } from "./requests.js";
import { isAwaited } from "./resource/runs.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import type { OpenRun, Status } from "./resource/status.js";
import { readTime, type WrittenTime } from "./written-time.js";

export function findRunToStop({ metadata }: ScheduledJob, active: OpenRun[] = [], jobName?: string): OpenRun {
  const open = active.map((run) => ({ run, jobName: run.jobName, isRunning: run.admitted ?? false }));
  return runToStop(metadata.name, open, jobName).run;
}

/** The Job that a stop's annotation names. Any other value leaves the choice to us. */
export function jobNamedIn({ metadata, status }: ScheduledJob, value: string): string | undefined {
  const subject = subjectOf(value);
  const isKnown = [...(status?.active ?? []), ...(status?.runs ?? [])].some(({ jobName }) => jobName === subject);
  // A request with an ID always names its Job, which may be one that was made by hand.
  const isNamed = isKnown || value.startsWith(`${subject}/`) || subject.startsWith(`${cronJobName(metadata.name)}-`);
  return isNamed ? subject : undefined;
}

/**
 * Returns the scheduled time.
 * @param head For a job with parents, the one whose occurrences it has.
 */
export function findOccurrenceToRerun(
  scheduledJob: ScheduledJob,
  status: Status = {},
  at?: WrittenTime,
  head = scheduledJob,
): string {
  const { runs = [], active = [], lastFailure, consecutiveFailures, ledger } = status;
  const calendar = Calendar.of(timingOf(head));
  const accountedFor: [number, number] = [
    createdAt(scheduledJob),
    Date.parse((ledger?.waves ?? ledger)?.watermark ?? "") || 0,
  ];
  const past = {
    name: scheduledJob.metadata.name,
    calendar,
    runs,
    lastFailure,
    consecutiveFailures,
    open: active,
    accountedFor,
  };
  return occurrenceToRerun(past, at);
}

/** The time that a rerun's annotation names. Any value that does not begin like one leaves the choice to us. */
export function timeNamedIn(value: string): WrittenTime | undefined {
  const subject = subjectOf(value);
  return /^\d{4}-\d\d-/.test(subject) ? readTime(subject) : undefined;
}

/** What a rerun goes by, beside the job itself. */
export interface RerunSetting {
  head: ScheduledJob;
  /** Without the right to list them, the operator's own check has to do. */
  relatives?: Relatives;
  only?: boolean;
}

/** Throws what the operator would refuse it with. */
export function checkRerun(job: ScheduledJob, scheduledTime: string, { head, relatives, only }: RerunSetting): void {
  findOccurrenceToRerun(job, job.status, readTime(scheduledTime), job.spec.after ? head : job);
  if (relatives) checkRerunInChain(memberOf(job), scheduledTime, only ? [] : relatives.below(job), relatives.find);
  checkRoomForRun(job);
}

/** For a trigger or a rerun. */
export function checkRoomForRun({ status }: ScheduledJob): void {
  const refusal = refusalOfTrigger(status?.active?.filter((run) => isAwaited(run) && !run.admitted).length ?? 0);
  if (refusal) throw new InputError(refusal);
}
