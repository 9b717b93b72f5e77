// Which verdicts are told, and which of them are an alert.
import { alertsSchema, type Spec } from "../resource/spec.js";
import type { Notification, Run } from "../resource/status.js";
import { formatTime, SECOND } from "../time.js";

const DEFAULT_ALERTS = alertsSchema.parse({});

export function alertsOf({ alerts }: Pick<Spec, "alerts">): NonNullable<Spec["alerts"]> {
  return alerts ?? DEFAULT_ALERTS;
}

/** Failures in a row. */
interface Failures {
  consecutiveFailures?: number;
  /** When they were last alerted. */
  lastAlert?: string;
}

/** How a job is doing. */
export interface Streak extends Failures {
  lastFailure?: Run;
  lastSuccessTime?: string;
  /** The newest occurrence that has been counted. */
  countedUpTo?: string;
  /** Those among the backfills of older occurrences. */
  backfillFailures?: Failures;
}

/** What there is to tell about one run. */
export interface Tidings extends Pick<Notification, "run" | "notice"> {
  isAlert: boolean;
  /** It says nothing of how the job is doing now. */
  isOfThePast?: boolean;
}

/** Backfills of older occurrences are counted apart, so that they neither end the job's streak nor add to it. */
export function countVerdict(
  streak: Streak,
  run: Run,
  spec: Pick<Spec, "alerts">,
  now: number,
): { streak: Streak; tidings?: Tidings } {
  if (run.verdict === "Skipped") return { streak };
  const isOlder = run.scheduledTime < (streak.countedUpTo ?? "");
  const hasSucceeded = run.verdict === "Succeeded";
  if (isOlder && run.trigger === "Backfill") {
    const { failures, isAlert = false } = hasSucceeded ? {} : addFailure(streak.backfillFailures ?? {}, run, spec, now);
    return { streak: { ...streak, backfillFailures: failures }, tidings: { run, isAlert, isOfThePast: true } };
  }

  const counted = isOlder ? streak : { ...streak, countedUpTo: run.scheduledTime };
  if (hasSucceeded) {
    const hasRecovered = alertsOf(spec).onRecovery && streak.lastAlert !== undefined;
    return {
      streak: { ...counted, consecutiveFailures: 0, lastSuccessTime: run.endTime, lastAlert: undefined },
      tidings: { run, notice: hasRecovered ? "Recovered" : undefined, isAlert: hasRecovered },
    };
  }
  const { failures, isAlert } = addFailure(streak, run, spec, now);
  return { streak: { ...counted, ...failures, lastFailure: run }, tidings: { run, isAlert } };
}

function addFailure(
  { consecutiveFailures: before = 0, lastAlert }: Failures,
  { count = 1 }: Run,
  spec: Pick<Spec, "alerts">,
  now: number,
): { failures: Failures; isAlert: boolean } {
  const { afterFailures, repeatSeconds } = alertsOf(spec);
  const consecutiveFailures = before + count;
  // An alert that a wrong clock dated ahead must not silence the job until then.
  const isTooSoon = lastAlert !== undefined && Math.abs(now - Date.parse(lastAlert)) < repeatSeconds * SECOND;
  const isAlert = consecutiveFailures >= afterFailures && !isTooSoon;
  return { failures: { consecutiveFailures, lastAlert: isAlert ? formatTime(now) : lastAlert }, isAlert };
}
