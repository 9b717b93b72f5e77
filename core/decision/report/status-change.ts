// Not every difference in a status is worth a write of its own.
import { versionOf } from "../../archive/owed.js";
import { isSameJson } from "../../json.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Status } from "../../resource/status.js";

/** `major` is stored before anything else is done. `minor` can wait a moment, and `none` for the next write. */
export function changeBetween({ spec, status: before = {} }: ScheduledJob, after: Status): "major" | "minor" | "none" {
  const [was, is] = [before.ledger, after.ledger];
  // With catch-up, runs wait while the lock changes hands. Storing each new holder would cost every waiter a write.
  const isBlockingShown = spec.catchUp === "None" || was?.blocked?.warned || is?.blocked?.warned;
  const isMajor =
    !isSameJson(before, after, ["nextRunTime", "active", "archive", "ledger"]) ||
    owesMore(before.archive, after.archive) ||
    !isSameJson(before.active, after.active, ["waiting"]) ||
    !isSameJson(was, is, ["lastFired", "recorded", "dropped", "blocked", "owed"]) ||
    // The other jobs of a pool give way only to a run that is stored as waiting for it.
    countPoolWaits(before) !== countPoolWaits(after) ||
    // A deleted Job, or a verdict that is no longer owed, need not be forgotten at once.
    is?.recorded?.some((uid) => !was?.recorded?.includes(uid)) ||
    (isBlockingShown && !isSameJson(was?.blocked, is?.blocked));
  if (isMajor) return "major";
  const isSame =
    before.nextRunTime === after.nextRunTime &&
    was?.lastFired === is?.lastFired &&
    isSameJson(before.active, after.active) &&
    before.archive?.owed?.length === after.archive?.owed?.length &&
    // The words of an error may change with each retry.
    !before.archive?.error === !after.archive?.error;
  return isSame ? "none" : "minor";
}

function owesMore(before: Status["archive"], after: Status["archive"]): boolean {
  const known = new Set(before?.owed?.map(versionOf));
  return !before !== !after || (after?.owed?.some((entry) => !known.has(versionOf(entry))) ?? false);
}

function countPoolWaits({ active = [] }: Status): number {
  return active.filter(({ waiting }) => waiting?.reason === "Pool").length;
}
