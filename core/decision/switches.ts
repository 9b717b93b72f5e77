// The parts of a CronJob that change without its pod: when it ticks, whether it is suspended, and the gate.
// They are set by a patch, so they work while the ScheduledJob is invalid.
import { isSameTiming, type Timing } from "../calendar/calendar.js";
import { isGated, WAITING } from "../cronjob/gate.js";
import { createdAt, type CronJob } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import type { Era } from "../resource/ledger.js";
import { formatTime } from "../time.js";
import type { Draft } from "./draft.js";
import { isSameEra } from "./eras.js";
import { generationNote, isUnedited } from "./generation.js";
import { needsGate } from "./lock.js";
import { aim, type Aim } from "./pin.js";
import type { SpecWrite, Write } from "./plan.js";
import { skipRevivedTicks } from "./ticks.js";

export interface Switches extends Aim {
  era: Era;
}

export function pauseOf({ spec, observation }: Draft): Era["pause"] {
  return spec.suspend ? "Suspended" : observation.disabled && "SchedulingDisabled";
}

export function switchesFor(draft: Draft, { schedule, timeZone }: Timing, lockId: string | undefined): Switches {
  const { scheduledJob, ledger, now } = draft;
  const wanted = { schedule, timeZone, pause: pauseOf(draft), gated: needsGate(draft, lockId) || undefined };
  const current = ledger.eras?.at(-1);
  // A job that was created while we were away has been due since then.
  const since = scheduledJob.status?.ledger || draft.cronJob ? now : createdAt(scheduledJob);
  const era = current && isSameEra(current, wanted) ? current : { since: formatTime(since), ...wanted };
  return { era, ...aim(draft, era) };
}

export function eraNote({ since, schedule, timeZone, pause, gated }: Era): Record<string, string> {
  return { [ANNOTATIONS.era]: JSON.stringify({ since, schedule, timeZone, pause, gated }) };
}

/** The next write towards these switches, if the CronJob is not there yet. */
export function flipSwitches(cronJob: CronJob, switches: Switches, now: number): Write | undefined {
  const { era, ticking } = switches;
  const annotations = eraNote(era);
  const isSet =
    isSameTiming({ timeZone: "", ...cronJob.spec }, ticking) &&
    (cronJob.spec.suspend ?? false) === ticking.suspend &&
    isGated(cronJob) === (era.gated ?? false) &&
    cronJob.metadata.annotations?.[ANNOTATIONS.era] === annotations[ANNOTATIONS.era];
  if (isSet) return undefined;

  const notes = { ...(isUnedited(cronJob) && generationNote(cronJob)), [ANNOTATIONS.gate]: era.gated ? WAITING : null };
  const jobTemplate = { metadata: { annotations: notes }, spec: { suspend: era.gated ?? null } };
  const patch = { metadata: { annotations }, spec: { ...ticking, jobTemplate } };
  return withoutSurprise({ kind: "patchCronJob", cronJob, patch }, { ...cronJob.spec, ...ticking }, switches, now);
}

/** The write, or first the skip that keeps it from firing a tick from the past. */
export function withoutSurprise(write: SpecWrite, next: CronJob["spec"], { due }: Aim, now: number): Write {
  const skip = skipRevivedTicks(write.cronJob, next, now, due);
  // Skipping for an edit that is then refused would cost the running CronJob a tick.
  return skip ? { ...skip, before: write.cronJob.spec.suspend ? undefined : write } : write;
}
