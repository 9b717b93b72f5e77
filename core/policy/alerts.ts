// Which verdicts are told, and which of them are an alert.
import { firstTimeOf, isFailure, isRepeat } from "../resource/runs.js";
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
  /** When the first of the failures came. */
  failingSince?: string;
  /** Set once noSuccessForSeconds has alerted: since when there has been no success. */
  noSuccessSince?: string;
  /** Some alert has gone out since the last success. */
  isAlertOpen?: boolean;
  /** The newest occurrence that has been counted. */
  countedUpTo?: string;
  /** Those of older occurrences that are counted apart. */
  backfillFailures?: Failures;
}

/** What there is to tell about one run. */
export interface Tidings extends Omit<Notification, "id" | "channel" | "to" | "digest"> {
  isAlert: boolean;
  /** It says nothing of how the job is doing now. */
  isOfThePast?: boolean;
  /** It is a failure during a silence. */
  isSilenced?: boolean;
  /** It is the first success after an alert. */
  closesAlert?: boolean;
}

export interface Counted {
  streak: Streak;
  tidings?: Tidings;
}

export interface Circumstances {
  spec: Pick<Spec, "alerts">;
  isSilenced?: boolean;
  now: number;
}

/**
 * The streak follows the newest occurrence. An older one is counted apart if it is a backfill or a rerun, or if it would
 * begin or end the streak, as a late Missed after a newer success would.
 */
export function countVerdict(streak: Streak, run: Run, circumstances: Circumstances): Counted {
  const hasSucceeded = run.verdict === "Succeeded";
  if (!hasSucceeded && !isFailure(run)) return { streak };
  const { isSilenced } = circumstances;
  const isOlder = run.scheduledTime < (streak.countedUpTo ?? "");
  // A catch-up queue goes in order, and is behind only the manual runs that pass it.
  const wouldTurnStreak = run.trigger !== "CatchUp" && hasSucceeded === Boolean(streak.consecutiveFailures);
  if (isOlder && (isRepeat(run) || wouldTurnStreak)) {
    return (hasSucceeded ? countOlderSuccess : countOlderFailure)(streak, run, circumstances);
  }

  const counted = isOlder ? streak : { ...streak, countedUpTo: run.scheduledTime };
  if (hasSucceeded)
    return countSuccess(isOlder ? { ...streak, backfillFailures: undefined } : counted, run, circumstances);
  const { failures, isAlert } = addFailure(streak, run, circumstances);
  const failingSince = streak.consecutiveFailures ? streak.failingSince : (run.endTime ?? firstTimeOf(run));
  const failing = {
    ...counted,
    ...failures,
    failingSince,
    lastFailure: run,
    isAlertOpen: isAlert || streak.isAlertOpen,
  };
  return { streak: failing, tidings: { run, standing: standingOf(failing), isAlert, isSilenced } };
}

function countOlderSuccess(before: Streak, run: Run, { now }: Circumstances): Counted {
  const streak = isRepeat(run)
    ? before
    : { ...before, noSuccessSince: undefined, lastSuccessTime: latestSuccess(before, run, now) };
  const closesAlert = streak.isAlertOpen && !streak.consecutiveFailures && !streak.noSuccessSince;
  return {
    streak: { ...streak, backfillFailures: undefined, isAlertOpen: closesAlert ? undefined : streak.isAlertOpen },
    tidings: { run, isAlert: false, isOfThePast: true, closesAlert: closesAlert || undefined },
  };
}

function countOlderFailure(streak: Streak, run: Run, circumstances: Circumstances): Counted {
  const { failures, isAlert } = addFailure(streak.backfillFailures ?? {}, run, circumstances);
  const lastFailure = isRepeat(run) ? streak.lastFailure : run;
  return {
    streak: { ...streak, lastFailure, backfillFailures: failures, isAlertOpen: isAlert || streak.isAlertOpen },
    // A heartbeat may be all that hears of an occurrence that failed late.
    tidings: { run, isAlert, isSilenced: circumstances.isSilenced, isOfThePast: isRepeat(run) },
  };
}

/** The later of the two, since without a lock runs end in any order. A stored time in the future is dropped as wrong. */
function latestSuccess({ lastSuccessTime: known = "" }: Streak, { endTime }: Run, now: number): string | undefined {
  const isKnownLater = endTime !== undefined && known > endTime && Date.parse(known) <= now;
  return isKnownLater ? known : endTime;
}

/** For a streak that was stored without `countedUpTo`. */
export function newestCounted(history: Run[] = []): string | undefined {
  const counted = history.filter((run) => run.verdict === "Succeeded" || isFailure(run));
  return counted
    .map(({ scheduledTime }) => scheduledTime)
    .sort()
    .at(-1);
}

export function standingOf({ consecutiveFailures = 0, lastSuccessTime }: Streak): Notification["standing"] {
  return { consecutiveFailures, lastSuccessTime };
}

const NO_TROUBLE: Streak = {
  consecutiveFailures: 0,
  failingSince: undefined,
  lastAlert: undefined,
  noSuccessSince: undefined,
  isAlertOpen: undefined,
};

function countSuccess(streak: Streak, run: Run, { spec, now }: Circumstances): Counted {
  const { lastAlert, noSuccessSince, isAlertOpen } = streak;
  const hasRecovered = alertsOf(spec).onRecovery && (lastAlert ?? noSuccessSince) !== undefined;
  return {
    streak: { ...streak, ...NO_TROUBLE, lastSuccessTime: latestSuccess(streak, run, now) },
    tidings: {
      run,
      ...(hasRecovered && { notice: "Recovered", recovery: recoveryFrom(streak) }),
      isAlert: hasRecovered,
      closesAlert: isAlertOpen,
    },
  };
}

function recoveryFrom({
  consecutiveFailures = 0,
  lastFailure,
  failingSince,
  noSuccessSince,
}: Streak): Notification["recovery"] {
  if (consecutiveFailures === 0) return { failures: 0, since: noSuccessSince };
  const { verdict, reason, exitCode } = lastFailure ?? {};
  return { failures: consecutiveFailures, since: failingSince, verdict, reason, exitCode };
}

function addFailure(
  { consecutiveFailures: before = 0, lastAlert }: Failures,
  { count = 1 }: Run,
  { spec, isSilenced, now }: Circumstances,
): { failures: Failures; isAlert: boolean } {
  const { afterFailures, repeatSeconds } = alertsOf(spec);
  const consecutiveFailures = before + count;
  // An alert that a wrong clock dated ahead must not silence the job until then.
  const isTooSoon = lastAlert !== undefined && Math.abs(now - Date.parse(lastAlert)) < repeatSeconds * SECOND;
  const isAlert = consecutiveFailures >= afterFailures && !isTooSoon && !isSilenced;
  return { failures: { consecutiveFailures, lastAlert: isAlert ? formatTime(now) : lastAlert }, isAlert };
}
