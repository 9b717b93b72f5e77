// Of all that the phases ask for, the one thing to do now.
import { SECOND } from "../time.js";
import type { Upkeep } from "./cronjob/keep.js";
import type { Effects } from "./effects.js";
import type { Plan, Write } from "./plan.js";
import { likelyRefusalOf, mayTry, refusalOf } from "./refusals.js";
import type { Report } from "./report/report.js";
import { changeBetween } from "./report/status-change.js";
import type { Situation } from "./situation.js";

/** How long a small change of the status waits for a write that it could join. */
const POSTPONEMENT = 5 * SECOND;

type Input = Pick<Situation, "scheduledJob" | "stored" | "refusals" | "postponedSince" | "now">;

/**
 * A write to the CronJob goes before all else. But it may overwrite the CronJob's era or its last tick, so if the ledger
 * has only just copied those, the status is stored first.
 */
export function stepBeforeAccounting({ stored }: Input, { lookups, write, ledger }: Upkeep): Plan | undefined {
  if (lookups?.[0]) return { lookup: lookups[0] };
  if (!write || ledger.eras !== stored.ledger.eras) return undefined;
  return losesLastFired(write, ledger.lastFired, stored) ? undefined : { write };
}

/** Look-ups come first, then the status, and only then the writes that rest on it. */
export function nextStep(input: Input, { status, verdicts }: Report, effects: Required<Effects>): Plan {
  const { scheduledJob, stored, refusals, now, postponedSince = now } = input;
  if (effects.lookups[0]) return { lookup: effects.lookups[0] };

  const writeStatus: Write = { kind: "writeStatus", status, events: effects.events, verdicts };
  const refusal = refusalOf(writeStatus, refusals);
  const writes = effects.writes.filter((write) => mayTry(write, refusals, now));
  const change = changeBetween(scheduledJob, status);
  const isStatusDue =
    change === "major" ||
    (change === "minor" && now >= postponedSince + POSTPONEMENT) ||
    losesLastFired(writes[0], status.ledger?.lastFired, stored);
  // A refused status is tried again even with nothing new, since only that shows that the refusal has ended.
  // An altered one is still stored in part, so a change to it does not wait for the retry.
  const shouldWriteStatus = refusal
    ? now >= refusal.retryAt || (isStatusDue && refusal.cause === "altered")
    : isStatusDue;
  if (shouldWriteStatus) return { write: writeStatus };

  // While the status is refused, all that we may do is get out of other jobs' way.
  const write = isStatusDue ? writes.find(({ kind }) => kind === "deleteLease") : writes[0];
  if (write) return { write };

  const wanted = [...effects.writes, writeStatus];
  const standing = [...new Set(wanted.flatMap((write) => likelyRefusalOf(write, refusals) ?? []))];
  const isPostponing = change === "minor";
  const wakeTimes = [...effects.wakeTimes, ...standing.map(({ retryAt }) => retryAt)];
  if (isPostponing) wakeTimes.push(postponedSince + POSTPONEMENT);
  const wakeAt = Math.min(...wakeTimes.filter((time) => time > now));
  return { wakeAt: wakeAt < Infinity ? wakeAt : undefined, refusals: standing, isPostponing };
}

function losesLastFired(write: Write | undefined, lastFired: string | undefined, stored: Input["stored"]): boolean {
  return write?.kind === "patchCronJobStatus" && lastFired !== stored.ledger.lastFired;
}
