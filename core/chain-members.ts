import { MANUAL } from "./calendar/calendar.js";
import { createdAt } from "./kubernetes.js";
import { settledUpTo, type Member } from "./policy/chain/member.js";
import type { Era } from "./resource/ledger.js";
import { ownStatusOf, type ScheduledJob } from "./resource/scheduled-job.js";

export function hasSchedule({ schedule }: Era): boolean {
  return schedule.trim().toLowerCase() !== MANUAL;
}

/** A ScheduledJob as the rules of chains see it. */
export function memberOf(scheduledJob: ScheduledJob): Member & { scheduledJob: ScheduledJob } {
  const { metadata, spec, status } = scheduledJob;
  const { ledger, active = [] } = ownStatusOf(scheduledJob) ?? {};
  return {
    scheduledJob,
    name: metadata.name,
    spec,
    createdAt: createdAt(scheduledJob),
    open: active,
    // The operator keeps the history packed, and seldom needs another job's.
    get runs() {
      return status?.runs ?? [];
    },
    owed: ledger?.owed ?? [],
    watermark: ledger ? settledUpTo(Date.parse(ledger.watermark), ledger.moves) : createdAt(scheduledJob),
    isLeavingSchedule: spec.after && ledger && (ledger.moves !== undefined || ledger.eras?.some(hasSchedule)),
    seen: ledger?.waves,
  };
}
