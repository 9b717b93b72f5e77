// Each write that changes how a CronJob ticks also notes the new era on it. From there it is copied to the ledger,
// so an occurrence is always judged by the schedule and the pause of its own time.
import { Calendar, isSameTiming } from "../calendar/calendar.js";
import { createdAt, type CronJob } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import { eraSchema, type Era, type Ledger } from "../resource/ledger.js";
import { formatTime } from "../time.js";
import type { Draft } from "./draft.js";
import { controllerMark } from "./ticks.js";

export function isSameEra(a: Omit<Era, "since">, b: Omit<Era, "since">): boolean {
  return isSameTiming(a, b) && a.pause === b.pause && a.gated === b.gated;
}

function eraOn({ metadata }: CronJob): Era | undefined {
  try {
    const era = eraSchema.parse(JSON.parse(metadata.annotations?.[ANNOTATIONS.era] ?? ""));
    return Calendar.tryOf(era) && Date.parse(era.since) ? era : undefined;
  } catch {
    return undefined;
  }
}

export function noteFired(ledger: Ledger, time: number): void {
  if (!ledger.lastFired || time > Date.parse(ledger.lastFired)) ledger.lastFired = formatTime(time);
}

/** Copies to the ledger what our next write to the CronJob could overwrite. */
export function noteCronJob({ cronJob, ledger, now }: Draft): void {
  if (!cronJob) return;
  const [era, known] = [eraOn(cronJob), ledger.eras?.at(-1)];
  if (era && !(known && isSameEra(era, known))) {
    const since = Math.min(now, Math.max(Date.parse(era.since), Date.parse(known?.since ?? era.since)));
    ledger.eras = [...(ledger.eras ?? []), { ...era, since: formatTime(since) }];
  }
  const mark = controllerMark(cronJob);
  if (mark !== undefined) noteFired(ledger, mark);
  // A deleted CronJob took its mark and its Jobs with it.
  if (ledger.cronJobUid && ledger.cronJobUid !== cronJob.metadata.uid) noteFired(ledger, createdAt(cronJob));
  ledger.cronJobUid = cronJob.metadata.uid;
}

export interface Occurrence {
  time: number;
  era: Era;
  /** The era that followed. */
  nextEra?: Era;
}

/** The occurrences after the watermark up to `until`, oldest first. Those of a pause come only once it has ended. */
export function* openOccurrences({ watermark, eras = [] }: Ledger, until: number): Generator<Occurrence> {
  for (const [index, era] of eras.entries()) {
    const nextEra = eras[index + 1];
    if (era.pause && !nextEra) return;
    const calendar = Calendar.of(era);
    const after = Math.max(Date.parse(watermark), Date.parse(era.since));
    const end = Math.min(until, nextEra ? Date.parse(nextEra.since) : Infinity);
    if (calendar.next(after) > end) continue;
    for (const time of calendar.occurrences(after, end)) yield { time, era, nextEra };
  }
}

/** The first occurrence up to `until` that has neither a Job nor a verdict. */
export function firstUnaccounted(ledger: Ledger, until: number): number | undefined {
  for (const { time } of openOccurrences(ledger, until)) if (!ledger.ahead?.includes(formatTime(time))) return time;
  return undefined;
}

/** Moves the watermark, and forgets what lies behind it. */
export function advanceWatermark(ledger: Ledger, to: number): void {
  ledger.watermark = formatTime(to);
  const ahead = ledger.ahead?.filter((time) => Date.parse(time) > to);
  ledger.ahead = ahead?.length ? ahead : undefined;
  const firstOpen = ledger.eras?.findIndex((era, index, eras) => {
    const next = eras[index + 1];
    return !next || Calendar.of(era).next(Math.max(to, Date.parse(era.since))) <= Date.parse(next.since);
  });
  ledger.eras = ledger.eras?.slice(firstOpen);
}
