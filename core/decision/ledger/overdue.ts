// A tick that should have its Job by now. The CronJob controller tells why it has none only in an event.
import { STALLED_AFTER } from "../../cronjob/lag.js";
import type { Ledger } from "../../resource/ledger.js";
import { isObstacle } from "../../resource/runs.js";
import type { Status } from "../../resource/status.js";
import { formatTime, SECOND } from "../../time.js";
import type { Effects } from "../effects.js";
import { jobRefused, type Problem } from "../problems.js";
import type { Situation } from "../situation.js";
import { isPausedAt } from "./eras.js";
import { holdAt, type Hold } from "./holds.js";
import { firstUnaccounted } from "./watermark.js";

/** From then on we look for a cause, and again this often. */
const SUSPICIOUS_AFTER = 15 * SECOND;

export interface Overdue {
  time: number;
  /** Since when nothing has held it back. */
  dueAt: number;
  /** What keeps the controller from making the Job, where that is known. */
  obstacle?: string;
}

/** @param problem What is wrong with the CronJob. */
export function findOverdue(
  { stored, cronJob, lookedUp, now }: Pick<Situation, "stored" | "cronJob" | "lookedUp" | "now">,
  ledger: Ledger,
  holds: Hold[],
  problem: Problem | undefined,
): Effects & { overdue?: Overdue } {
  const missing = firstUnaccounted(ledger, now);
  if (!missing || isPausedAt(missing.era, missing.time)) return {};
  const { time, era, later } = missing;
  // A tick of an observed CronJob waits through a pause for its verdict, since a resume would still fire it.
  if (era.observed && cronJob?.spec.suspend) return {};
  // Forbid starts a tick that it has held back as soon as the holder ends. After a pause, it comes with the resumption.
  const dueAt = Math.max(holdAt(time, holds)?.to ?? time, era.pause && later[0] ? Date.parse(later[0].since) : time);
  if (now < dueAt + SUSPICIOUS_AFTER) return { wakeTimes: [dueAt + SUSPICIOUS_AFTER] };
  if (cronJob && !lookedUp.warnings) return { lookups: [{ kind: "warnings" }] };

  // Kubernetes thins out events that repeat, so any since the last Job may still hold.
  const warning = cronJob && lookedUp.warnings?.get(cronJob.metadata.uid);
  const isRefused = warning?.reason === "FailedCreate" && !(warning.time <= Date.parse(ledger.lastFired ?? ""));
  const problems = isRefused ? [jobRefused(warning.message, era.observed !== undefined)] : [];
  // Under a spec that is invalid or rejected, the last good CronJob goes on.
  const isCronJobAtFault = !cronJob || cronJob.spec.suspend || problem?.reason === "WriteAltered";
  const obstacle =
    (problems[0] ?? (isCronJobAtFault ? problem : undefined))?.message ??
    obstacleOfEarlierTick({ stored, cronJob }, holds);
  const wasHindered = stored.overdue?.scheduledTime === formatTime(time) ? lastObstacle(stored) : undefined;
  // With no deadline, a tick of an observed CronJob can be overdue for as long as it is the newest.
  const recheck = era.observed ? Math.max(SUSPICIOUS_AFTER, (now - dueAt) / 10) : SUSPICIOUS_AFTER;
  return {
    overdue:
      obstacle || wasHindered || now >= dueAt + STALLED_AFTER
        ? { time, dueAt, obstacle: obstacle ?? wasHindered }
        : undefined,
    problems,
    wakeTimes: [dueAt + STALLED_AFTER, now + recheck],
  };
}

/** Under Forbid, a tick's Job that cannot run holds the next tick back. */
export function obstacleOfEarlierTick(
  { stored, cronJob }: Pick<Situation, "stored" | "cronJob">,
  holds: Hold[],
): string | undefined {
  if (cronJob?.spec.concurrencyPolicy !== "Forbid" && holds.length === 0) return undefined;
  const stuck = stored.active?.find(({ trigger, waiting }) => trigger === "Schedule" && waiting && isObstacle(waiting));
  return stuck?.waiting?.message;
}

const NO_CAUSE = "Kubernetes has made no Job for it, and gives no reason. Its CronJob controller may be busy or down.";

export function causeOf({ obstacle }: Overdue): string {
  return obstacle ?? NO_CAUSE;
}

export function overdueInStatus(overdue: Overdue): Status["overdue"] {
  return { scheduledTime: formatTime(overdue.time), message: causeOf(overdue) };
}

/** The obstacle that the status shows. It may be gone by the time that the ticks which it blocked get their verdict. */
function lastObstacle({ overdue }: Status): string | undefined {
  return overdue?.message === NO_CAUSE ? undefined : overdue?.message;
}
