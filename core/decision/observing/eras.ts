// An observed CronJob carries no note of ours, so its eras are read from its spec.
import { Calendar, MANUAL } from "../../calendar/calendar.js";
import { readCronJobSchedule, timingOfCronJob } from "../../calendar/ticks.js";
import { tickOf } from "../../cronjob/jobs.js";
import { createdAt, isOwnedBy, type CronJob } from "../../kubernetes.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { formatTime, MINUTE } from "../../time.js";
import { lastScheduled } from "../cronjob/ticks.js";
import { currentEra, isSameEra, withEra } from "../ledger/eras.js";
import type { Situation } from "../situation.js";

export type ErasInput = Pick<Situation, "cronJob" | "jobs" | "watchingSince" | "now">;

/** The time in which there is no CronJob, or none whose schedule we can read. */
const NO_TICKS = { schedule: MANUAL, timeZone: "UTC", observed: {} };

/** We hear of an edit within this time of it, or of the end of an outage. */
const NEWS_LAG = 5 * MINUTE;

export function withObservedEra(input: ErasInput, ledger: Ledger): Ledger {
  const { cronJob, now } = input;
  const current = currentEra(ledger);
  const isReadable = cronJob && Calendar.tryOf(timingOfCronJob(cronJob.spec));
  if (!isReadable) return !current || isSameEra(current, NO_TICKS) ? ledger : begin(ledger, NO_TICKS, now);

  const { interval } = readCronJobSchedule(cronJob.spec.schedule);
  const anchor = interval ? anchorOf(input, cronJob) : undefined;
  const forbids = cronJob.spec.concurrencyPolicy === "Forbid" || undefined;
  const era: Omit<Era, "since"> = {
    ...timingOfCronJob(cronJob.spec),
    observed: { anchor: anchor === undefined ? undefined : formatTime(anchor), forbids },
    pause: cronJob.spec.suspend ? "Suspended" : undefined,
  };
  if (!current) return begin(ledger, era, Math.max(createdAt(cronJob), Date.parse(ledger.observedSince ?? "")));
  const isUnedited = isSameEra(current, era) && current.observed?.forbids === forbids;
  if (!isUnedited) return begin(ledger, era, timeOfEdit(input, cronJob, current));
  if (!interval || anchor === undefined || Calendar.of(current).has(anchor)) return ledger;
  // A late start can shift `@every`. Its tick then takes the place of the one before it, and is no further occurrence.
  return begin(ledger, era, Math.max(anchor - interval, createdAt(cronJob)));
}

/** A job that is no longer to observe has its CronJob's ticks until it has written that CronJob, or given it up. */
export function untilAdopted(input: ErasInput, ledger: Ledger): Ledger {
  return currentEra(ledger)?.observed ? withObservedEra(input, ledger) : ledger;
}

function begin(ledger: Ledger, era: Omit<Era, "since">, since: number): Ledger {
  const earliest = Date.parse(currentEra(ledger)?.since ?? "") || -Infinity;
  return withEra(ledger, { since: formatTime(Math.max(since, earliest)), ...era });
}

/** A Job can come before the status that lists it. */
function anchorOf({ jobs }: ErasInput, cronJob: CronJob): number {
  const ticks = jobs.filter((job) => isOwnedBy(job, cronJob)).flatMap((job) => tickOf(job) ?? []);
  return Math.max(lastScheduled(cronJob), ...ticks);
}

/** The API server notes when each tool last changed an object, but not always when one removed a field. */
function timeOfEdit({ watchingSince, now }: ErasInput, cronJob: CronJob, current: Era): number {
  const noted = lastEditOf(cronJob);
  const isOfThisEdit = noted >= Date.parse(current.since) && now - Math.max(noted, watchingSince) < NEWS_LAG;
  return isOfThisEdit ? Math.min(noted, now) : now;
}

/** -Infinity if nothing is noted. */
export function lastEditOf({ metadata: { managedFields = [] } }: CronJob): number {
  return Math.max(...managedFields.flatMap(({ time, subresource }) => (time && !subresource ? Date.parse(time) : [])));
}
