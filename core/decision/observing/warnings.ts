// Warns of an observed CronJob that is stuck or gone. We would end a stuck run of our own, but these may stay for ever.
import { alertsOf, type Streak } from "../../policy/alerts.js";
import type { Warning } from "../../policy/warnings.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatDuration } from "../../resource/runs.js";
import type { OpenRun } from "../../resource/status.js";
import { truncate } from "../../text.js";
import { formatTime, SECOND } from "../../time.js";
import { causeOf, type Overdue } from "../ledger/overdue.js";
import { cronJobMissing } from "../problems.js";
import type { Situation } from "../situation.js";
import { isEarlierRun } from "./earlier.js";

type Input = Pick<
  Situation,
  "scheduledJob" | "spec" | "stored" | "observedSince" | "jobs" | "isObserving" | "silence" | "now"
>;

export interface Standstills {
  ledger: Ledger;
  streak: Streak;
  active: OpenRun[];
  /** The names of the Jobs that have not been running for pendingTimeoutSeconds. */
  stuck: string[];
  overdue?: Overdue;
}

export interface Noticed {
  warnings: Warning[];
  noted: Pick<Ledger, "stuckWarned" | "goneWarningAt">;
  wakeTimes: number[];
}

export function warnOfStandstills(input: Input, standstills: Standstills): Noticed {
  const { scheduledJob, isObserving, silence, now } = input;
  const { stuckWarned, goneWarningAt } = standstills.ledger;
  if (!isObserving) return { warnings: [], noted: { stuckWarned: undefined, goneWarningAt: undefined }, wakeTimes: [] };
  if (silence) return { warnings: [], noted: { stuckWarned, goneWarningAt }, wakeTimes: [] };

  const goneAt = Date.parse(goneWarningAt ?? "") || Infinity;
  const untold = untoldStandstills(input, standstills);
  const stuck = untold.find(({ dueAt }) => now >= dueAt)?.run;
  const warnings: Warning[] = stuck ? [{ notice: "Stuck", run: stuck }] : [];
  if (now >= goneAt) {
    const { message } = cronJobMissing(scheduledJob);
    warnings.push({ notice: "CronJobGone", run: { scheduledTime: formatTime(goneAt), trigger: "Schedule", message } });
  }
  return {
    warnings,
    noted: {
      stuckWarned: stuck?.scheduledTime ?? stuckWarned,
      goneWarningAt: now >= goneAt ? undefined : goneWarningAt,
    },
    wakeTimes: [goneAt, ...untold.map(({ dueAt }) => dueAt)],
  };
}

interface Standstill {
  /** When it is to be warned of. */
  dueAt: number;
  run: Warning["run"];
}

/** Under `Allow`, each tick may add a stuck Job. One warning does for them, until a run has succeeded again. */
function untoldStandstills(input: Input, standstills: Standstills): Standstill[] {
  const { ledger, streak, active } = standstills;
  const { stuckWarned = "" } = ledger;
  const isStillOpen = active.some(({ scheduledTime }) => scheduledTime === stuckWarned);
  if (isStillOpen && (streak.lastSuccessTime ?? "") <= stuckWarned) return [];
  return [...stuckRuns(input, standstills), ...pileUps(input, standstills), ...longOverdue(input, standstills)].filter(
    ({ run }) => run.scheduledTime > stuckWarned && !isEarlierRun(run, input),
  );
}

function stuckRuns({ spec, now }: Input, { ledger: { blocked }, active, stuck }: Standstills): Standstill[] {
  const span = formatDuration(spec.pendingTimeoutSeconds * SECOND);
  return active
    .filter(({ jobName }) => stuck.includes(jobName) && !(blocked?.warned && blocked.holder === jobName))
    .map(({ scheduledTime, trigger, jobName, waiting }) => {
      const message = truncate(`The Job ${jobName} has been stuck for over ${span}. ${waiting?.message}`);
      return { dueAt: now, run: { scheduledTime, trigger, jobName, message } };
    })
    .reverse();
}

/** Without `Forbid`, a Job that hangs blocks nothing, so it is no overrun. The next ones hang beside it. */
function pileUps({ spec }: Input, { streak, active }: Standstills): Standstill[] {
  const ticks = active.filter(
    ({ trigger, startTime = "" }) => trigger === "Schedule" && startTime > (streak.lastSuccessTime ?? ""),
  );
  const patience = alertsOf(spec).overrunAfterSeconds * SECOND;
  return ticks.slice(0, -1).map(({ scheduledTime, trigger, jobName }, index) => {
    const message =
      `The Job ${jobName} still runs, ${formatDuration(patience)} after the next one started. ` +
      "No run has succeeded since it began.";
    const dueAt = Date.parse(ticks[index + 1]?.startTime ?? "") + patience;
    return { dueAt, run: { scheduledTime, trigger, jobName, message } };
  });
}

function longOverdue({ spec }: Input, { streak, overdue }: Standstills): Standstill[] {
  // Once ticks are being Missed, those verdicts tell of it.
  if (!overdue || (streak.consecutiveFailures && streak.lastFailure?.verdict === "Missed")) return [];
  const patience = spec.pendingTimeoutSeconds * SECOND;
  const message = truncate(`It has had no Job for over ${formatDuration(patience)}. ${causeOf(overdue)}`);
  return [
    { dueAt: overdue.dueAt + patience, run: { scheduledTime: formatTime(overdue.time), trigger: "Schedule", message } },
  ];
}
