// What would end in a verdict, were the CronJob ours, and here may go on for ever.
import type { Warning } from "../../policy/warnings.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatDuration } from "../../resource/runs.js";
import type { OpenRun } from "../../resource/status.js";
import { truncate } from "../../text.js";
import { formatTime, SECOND } from "../../time.js";
import type { Streak } from "../../policy/alerts.js";
import { causeOf, type Overdue } from "../ledger/overdue.js";
import { cronJobMissing } from "../problems.js";
import type { Situation } from "../situation.js";
import { isEarlierRun } from "./earlier.js";

type Input = Pick<Situation, "scheduledJob" | "spec" | "stored" | "jobs" | "isObserving" | "silence" | "now">;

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
  const { scheduledJob, spec, isObserving, silence, now } = input;
  const { stuckWarned, goneWarningAt } = standstills.ledger;
  if (!isObserving) return { warnings: [], noted: { stuckWarned: undefined, goneWarningAt: undefined }, wakeTimes: [] };
  if (silence) return { warnings: [], noted: { stuckWarned, goneWarningAt }, wakeTimes: [] };

  const goneAt = Date.parse(goneWarningAt ?? "") || Infinity;
  const overdueAt = (standstills.overdue?.dueAt ?? Infinity) + spec.pendingTimeoutSeconds * SECOND;
  const stuck = newlyStuck(input, standstills, now >= overdueAt);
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
    wakeTimes: [goneAt, overdueAt],
  };
}

/** Under `Allow`, each tick may add a stuck Job. One warning does for them, until a run has succeeded again. */
function newlyStuck(
  { spec, jobs, stored }: Input,
  { ledger, streak, active, stuck, overdue }: Standstills,
  isLongOverdue: boolean,
): Warning["run"] | undefined {
  const { stuckWarned = "", blocked } = ledger;
  const hasSucceededSince = (time: string): boolean => (streak.lastSuccessTime ?? "") > time;
  if (active.some(({ scheduledTime }) => scheduledTime === stuckWarned) && !hasSucceededSince(stuckWarned))
    return undefined;

  const span = formatDuration(spec.pendingTimeoutSeconds * SECOND);
  const run = active
    .filter(({ jobName }) => stuck.includes(jobName) && !(blocked?.warned && blocked.holder === jobName))
    .findLast((run) => run.scheduledTime > stuckWarned && !isEarlierRun(run, { jobs, stored: { ...stored, ledger } }));
  if (run) {
    const { scheduledTime, trigger, jobName, waiting } = run;
    const message = truncate(`The Job ${jobName} has been stuck for over ${span}. ${waiting?.message}`);
    return { scheduledTime, trigger, jobName, message };
  }
  // Once ticks are being Missed, those verdicts tell of it.
  const isMissing = streak.consecutiveFailures && streak.lastFailure?.verdict === "Missed";
  if (!overdue || !isLongOverdue || isMissing || formatTime(overdue.time) <= stuckWarned) return undefined;
  const message = truncate(`It has had no Job for over ${span}. ${causeOf(overdue)}`);
  return { scheduledTime: formatTime(overdue.time), trigger: "Schedule", message };
}
