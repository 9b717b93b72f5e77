// The alerts that no verdict brings, each once: an overrun, a slow run, a silence that ends on a failing job, too long a
// time with no success, and a Calendar that runs out. A silence puts each off until its end.
import { zoneOf } from "../../core/calendar/zone.js";
import type { Agenda } from "../../core/policy/agenda/agenda.js";
import { warnOfEndings } from "../../core/policy/agenda/endings.js";
import { alertsOf, type Counted } from "../../core/policy/alerts.js";
import { slownessOf } from "../../core/policy/slow.js";
import {
  explainNoSuccess,
  noSuccessTimeOf,
  warn,
  warnIfStillFailing,
  warnOfNoSuccess,
} from "../../core/policy/warnings.js";
import { formatTime, SECOND } from "../../core/time.js";
import type { Teller } from "./alerts.js";
import { runIdOf } from "./run-id.js";
import type { JobOutline, JobRecord, State } from "./state.js";
import { identityOf } from "./verdicts.js";

export interface Watched {
  job: JobOutline;
  record: JobRecord;
  teller: Teller;
  now: number;
  /** Nobody need be warned of a run that is being stopped. */
  isStopping: (runId: string) => boolean;
}

/** Why a job may have had no success. */
interface Cause {
  isSuspended: boolean;
  pause?: string;
  problem?: string;
}

/** A warning that is to come, unless its cause goes first. */
export interface Pending {
  time: number;
  raise: () => Counted | undefined;
}

/** For a job whose alerts are not silenced. */
export function warningsAboutRuns(watched: Watched): Pending[] {
  return [...overrun(watched), ...slowRuns(watched)];
}

/**
 * For a job that is still in the file, and whose alerts are not silenced.
 * @param agenda That of its chain's head.
 */
export function warningsAboutJob(watched: Watched, cause: Cause, agenda: Agenda): Pending[] {
  return [...stillFailing(watched), ...noSuccess(watched, cause, agenda)];
}

/** Of the Calendars that run out, for a job whose alerts are not silenced. */
export function warningsAboutCalendars({ record, teller, now }: Watched, agenda: Agenda): Pending[] {
  const { tidings, warned, wakeTime } = warnOfEndings(agenda, record.endingsWarned, now);
  record.endingsWarned = warned;
  const due = tidings.map((each) => ({ time: now, raise: (): Counted => ({ streak: teller.streak, tidings: each }) }));
  return [...due, { time: wakeTime, raise: () => undefined }];
}

/** Whether any of `warningsAboutJob` may be due. It takes no jobs file to tell. */
export function mayOweWarning({ jobs }: State, now: number): boolean {
  return Object.values(jobs).some(
    ({ silencedUntil, noSuccessAt }) => (silencedUntil ?? noSuccessAt ?? Infinity) <= now,
  );
}

function overrun({ job, record: { blocked }, teller, isStopping }: Watched): Pending[] {
  if (!blocked || blocked.warned) return [];
  const { holder: jobName, since } = blocked;
  const raise = (): Counted | undefined => {
    if (isStopping(jobName)) return undefined;
    blocked.warned = true;
    const message = `The run ${jobName} is still going, and has blocked later runs since ${zoneOf(job.options).show(since)}.`;
    const run = { scheduledTime: formatTime(since), trigger: "Schedule", jobName, message } as const;
    return warn(teller.streak, { run, notice: "Overrun" });
  };
  return [{ time: since + alertsOf(job.options).overrunAfterSeconds * SECOND, raise }];
}

function slowRuns({ job, record, teller, isStopping }: Watched): Pending[] {
  const unwarned = record.running.filter(({ isSlow }) => !isSlow);
  const slowness = unwarned.length > 0 && slownessOf(job.options, record.runs);
  if (!slowness) return [];
  return unwarned.map((run) => ({
    time: run.startTime + slowness.after,
    raise() {
      if (isStopping(runIdOf(job.id, run))) return undefined;
      run.isSlow = true;
      const slow = { ...identityOf(job.id, run), startTime: formatTime(run.startTime), message: slowness.message };
      return warn(teller.streak, { run: slow, notice: "Slow" });
    },
  }));
}

function stillFailing({ job, record, teller, now }: Watched): Pending[] {
  const { silencedUntil } = record;
  if (silencedUntil === undefined) return [];
  const raise = (): Counted => {
    record.silencedUntil = undefined;
    return warnIfStillFailing(teller.streak, job.options, now, silencedUntil);
  };
  return [{ time: now, raise }];
}

function noSuccess({ job, record, teller, now }: Watched, cause: Cause, agenda: Agenda): Pending[] {
  record.noSuccessAt = undefined;
  if (alertsOf(job.options).noSuccessForSeconds === undefined || agenda.hasEnded(now)) return [];
  // A record of an earlier release has no firstSeenAt, and one from when the clock was ahead has a wrong one.
  const { firstSeenAt = Infinity, watchedSince = now } = record;
  if (firstSeenAt > now) record.watchedSince = Math.min(watchedSince, now);
  const since = record.watchedSince ?? firstSeenAt;
  const time = noSuccessTimeOf(teller.streak, job.options, since, agenda.terms);
  if (now < time && time < Infinity) record.noSuccessAt = time;
  const raise = (): Counted => {
    const [running] = record.running;
    const open = running && { jobName: runIdOf(job.id, running) };
    return warnOfNoSuccess(teller.streak, since, now, explainNoSuccess({ ...cause, open, last: record.runs[0] }));
  };
  return [{ time, raise }];
}
