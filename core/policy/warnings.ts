// The alerts that no verdict brings. While a job is silenced its mode asks for none of them, so each comes at the end
// of the silence if it still holds.
import { describeEnd, formatDuration } from "../resource/runs.js";
import type { Spec } from "../resource/spec.js";
import type { Notification, OpenRun, Run } from "../resource/status.js";
import { truncate } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import type { Terms } from "./agenda/terms.js";
import { alertsOf, standingOf, type Counted, type Streak } from "./alerts.js";

export type Warning = Pick<Notification, "run"> & {
  notice: "Overrun" | "Slow" | "NoSuccess" | "StillFailing" | "Stuck" | "CronJobGone";
};

export function warn(streak: Streak, warning: Warning): Required<Counted> {
  return {
    streak: { ...streak, isAlertOpen: true },
    tidings: { ...warning, standing: standingOf(streak), isAlert: true },
  };
}

/**
 * For when a silence has ended, and no alert of a failure is going out just now.
 * @param until Its stated end, which is still to come if it was cleared.
 */
export function warnIfStillFailing(streak: Streak, spec: Pick<Spec, "alerts">, now: number, until = now): Counted {
  const { consecutiveFailures = 0, lastFailure } = streak;
  if (!lastFailure || consecutiveFailures < alertsOf(spec).afterFailures) return { streak };
  const warned = warn({ ...streak, lastAlert: formatTime(now) }, { run: lastFailure, notice: "StillFailing" });
  return { ...warned, tidings: { ...warned.tidings, silenceEndTime: formatTime(Math.min(until, now)) } };
}

/** When the lack of a success is to be alerted. Infinity once it has been. Only time within the job's bounds counts. */
export function noSuccessTimeOf(
  streak: Streak,
  spec: Pick<Spec, "alerts">,
  createdAt: number,
  { notBefore = -Infinity, notAfter = Infinity }: Partial<Pick<Terms, "notBefore" | "notAfter">> = {},
): number {
  const { noSuccessForSeconds } = alertsOf(spec);
  if (noSuccessForSeconds === undefined || streak.noSuccessSince) return Infinity;
  const time = Math.max(withoutSuccessSince(streak, createdAt), notBefore) + noSuccessForSeconds * SECOND;
  return time > notAfter ? Infinity : time;
}

/** @param cause What is known of why, in a sentence. */
export function warnOfNoSuccess(streak: Streak, createdAt: number, now: number, cause = ""): Required<Counted> {
  const since = withoutSuccessSince(streak, createdAt);
  const span = formatDuration(Math.floor((now - since) / SECOND) * SECOND);
  const lack = streak.lastSuccessTime
    ? `No run has succeeded for ${span}.`
    : `No run has succeeded in the job's first ${span}.`;
  const run = { scheduledTime: formatTime(since), trigger: "Schedule", message: `${lack} ${cause}`.trim() } as const;
  return warn({ ...streak, noSuccessSince: run.scheduledTime }, { run, notice: "NoSuccess" });
}

interface Suspects {
  isSuspended: boolean;
  /** Both in words. */
  pause?: string;
  problem?: string;
  open?: Pick<OpenRun, "jobName" | "waiting">;
  last?: Run;
}

/** The likeliest cause. */
export function explainNoSuccess({ isSuspended, pause, problem, open, last }: Suspects): string {
  if (isSuspended) return "The job is suspended.";
  if (pause) return pause;
  if (problem) return `The job is not Ready. ${truncate(problem, 400)}`;
  if (open) return `The run ${open.jobName} ${open.waiting ? `waits. ${open.waiting.message}` : "is still going."}`;
  return last && last.verdict !== "Succeeded"
    ? truncate(`The last verdict is ${describeEnd(last)}`, 400)
    : "No run has been due.";
}

function withoutSuccessSince({ lastSuccessTime = "" }: Streak, createdAt: number): number {
  return Date.parse(lastSuccessTime) || createdAt;
}
