// Each write that changes how a CronJob ticks also notes the new era on it. From there it is copied to the ledger,
// so an occurrence is always judged by the schedule, the exceptions and the pause of its own time.
import { Calendar, isSameTiming } from "../../calendar/calendar.js";
import { createdAt, type CronJob } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import { inOrder, keyOf } from "../../policy/agenda/note.js";
import { eraSchema, type Era, type Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";
import { lastFiredBy, unlikeATick } from "../cronjob/ticks.js";
import type { Situation } from "../situation.js";
import { agendaOf } from "./legs.js";

export function currentEra({ eras }: Ledger): Era | undefined {
  return eras?.at(-1);
}

/** The current era, unless it was only observed: we never write such an era to a CronJob. */
export function writtenEra(ledger: Ledger): Era | undefined {
  const era = currentEra(ledger);
  return era?.observed ? undefined : era;
}

export function beginOf(era: Era | undefined): number {
  return era ? Date.parse(era.since) : Infinity;
}

export function isSameEra(a: Omit<Era, "since">, b: Omit<Era, "since">): boolean {
  return (
    isSameTiming(a, b) &&
    a.pause === b.pause &&
    a.until === b.until &&
    a.gated === b.gated &&
    !a.observed === !b.observed &&
    a.deadline === b.deadline &&
    keyOf(a.agenda) === keyOf(b.agenda)
  );
}

/** Whether an occurrence of this era fell in a pause. One after the pause's stated end was due, resumed or not. */
export function isPausedAt({ pause, until = "" }: Era, time: number): boolean {
  return pause !== undefined && !(time >= Date.parse(until));
}

export function eraNote({ since, schedule, timeZone, pause, until, gated, deadline, agenda }: Era): string {
  return JSON.stringify({
    since,
    schedule,
    timeZone,
    pause,
    until,
    gated,
    deadline,
    agenda: agenda && inOrder(agenda),
  });
}

/** Copies to the ledger what our next write to the CronJob could overwrite. */
export function copyFromCronJob({ cronJob, now }: Pick<Situation, "cronJob" | "now">, ledger: Ledger): Ledger {
  if (!cronJob) return ledger;
  const { uid } = cronJob.metadata;
  // A deleted CronJob took its status and its Jobs with it, so it may have fired any tick until the new one was made.
  const wasReplaced = ledger.cronJobUid !== undefined && ledger.cronJobUid !== uid;
  const fired = Math.max(lastFiredBy(cronJob) ?? -Infinity, wasReplaced ? unlikeATick(createdAt(cronJob)) : -Infinity);
  const era = newEraOn(cronJob, currentEra(ledger));
  const copied = withFired(ledger.cronJobUid === uid ? ledger : { ...ledger, cronJobUid: uid }, fired);
  return era ? withEra(copied, { ...era, since: formatTime(Math.min(now, Date.parse(era.since))) }) : copied;
}

/** Whether a tick is no occurrence, and came only because someone forces another zone on the CronJob. */
export function isShiftedTick(tick: number, cronJob: CronJob | undefined, { eras = [] }: Ledger): boolean {
  const isShiftedIn = (era: Era): boolean => {
    if (era.observed) return false;
    const calendar = Calendar.of(era);
    const isZoneForced = cronJob !== undefined && cronJob.spec.timeZone !== (calendar.native ?? era).timeZone;
    return isZoneForced && !calendar.has(tick);
  };
  return eras.length > 0 && eras.every(isShiftedIn);
}

export function withEra(ledger: Ledger, era: Era): Ledger {
  return { ...ledger, eras: [...(ledger.eras ?? []), era] };
}

export function withFired(ledger: Ledger, tick: number): Ledger {
  return tick > (Date.parse(ledger.lastFired ?? "") || -Infinity) ? { ...ledger, lastFired: formatTime(tick) } : ledger;
}

/** A note that is older than the ledger's era was left by a write that has been refused since. */
function newEraOn({ metadata }: CronJob, known: Era | undefined): Era | undefined {
  const note = metadata.annotations?.[ANNOTATIONS.era] ?? "";
  if (known && note === eraNote(known)) return undefined;
  const era = readNote(note);
  return era && !(known && (isSameEra(era, known) || era.since < known.since)) ? era : undefined;
}

const noteSchema = eraSchema.omit({ observed: true });

/** Anyone who may edit the CronJob can write anything there. A bad note is written anew. */
function readNote(note: string): Era | undefined {
  try {
    const era = noteSchema.parse(JSON.parse(note));
    // This throws for a schedule, a zone or exceptions that cannot be read.
    agendaOf(era);
    return Date.parse(era.since) && Date.parse(era.until ?? era.since) ? era : undefined;
  } catch {
    return undefined;
  }
}
