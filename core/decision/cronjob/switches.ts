// The parts of a CronJob that change without its pod: when it ticks, whether it is suspended, and the gate.
// They are set by a patch, so they work while the ScheduledJob is invalid.
import { isSameTiming, type Timing } from "../../calendar/calendar.js";
import { isGated, WAITING } from "../../cronjob/gate.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import { createdAt, type CronJob } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";
import { currentEra, eraNote, isSameEra } from "../ledger/eras.js";
import type { SpecWrite } from "../plan.js";
import type { Situation } from "../situation.js";
import { generationNote, isUnedited } from "./generation.js";
import { aim, type Aim } from "./pin.js";
import { allowedDelayOf } from "./ticks.js";

/** The part of an era that comes from the spec. */
export type Rhythm = Pick<Era, "schedule" | "timeZone" | "deadline" | "agenda">;

export interface Switches extends Aim {
  era: Era;
}

export function switchesFor(
  {
    scheduledJob,
    spec,
    cronJob,
    pause,
    pauseEnd,
    now,
  }: Pick<Situation, "scheduledJob" | "spec" | "cronJob" | "pause" | "pauseEnd" | "now">,
  ledger: Ledger,
  { schedule, timeZone, deadline, agenda }: Rhythm,
  gated: boolean,
): Switches {
  const present = cronJob?.spec.startingDeadlineSeconds;
  const wanted = {
    schedule,
    timeZone,
    agenda,
    deadline: deadline ?? present,
    pause,
    until: pauseEnd,
    gated: gated || undefined,
  };
  const current = currentEra(ledger);
  const begin = beginOfNewEra({ scheduledJob, cronJob, now });
  // An earlier leader's clock may have been ahead of ours.
  const since = formatTime(Math.max(begin, current ? Date.parse(current.since) : begin));
  // An era from an earlier release has no deadline, which alone is not worth a write.
  const goesOn = current && isSameEra({ ...current, deadline: current.deadline ?? present }, wanted);
  const era = goesOn ? current : { since, ...wanted };
  const isSetTo = (timing: Timing): boolean => cronJob !== undefined && hasTiming(cronJob, timing);
  const aimed = aim(era, ledger, allowedDelayOf(cronJob?.spec ?? spec), isSetTo, now);
  // After a change of schedule the controller sleeps until the next tick, and after any other change it looks at once.
  // So a pin for an occurrence that has come takes two writes: one sets it, and the next resumes the CronJob.
  const isLatePin =
    aimed.isPinned && aimed.due <= now + CONTROLLER_LAG && cronJob && !hasTiming(cronJob, aimed.ticking);
  return { era, ...aimed, ticking: isLatePin ? { ...aimed.ticking, suspend: true } : aimed.ticking };
}

/** Now, except for a job's very first era: a job that was created while we were away has been due since then. */
export function beginOfNewEra({
  scheduledJob,
  cronJob,
  now,
}: Pick<Situation, "scheduledJob" | "cronJob" | "now">): number {
  return scheduledJob.status?.ledger || cronJob ? now : createdAt(scheduledJob);
}

function hasTiming({ spec }: CronJob, timing: Timing): boolean {
  return isSameTiming({ timeZone: "", ...spec }, timing);
}

/** The patch that sets these switches, if the CronJob does not have them yet. */
export function flipSwitches(cronJob: CronJob, { era, ticking }: Switches): SpecWrite | undefined {
  const annotations = { [ANNOTATIONS.era]: eraNote(era) };
  const isSet =
    hasTiming(cronJob, ticking) &&
    (cronJob.spec.suspend ?? false) === ticking.suspend &&
    isGated(cronJob) === (era.gated ?? false) &&
    cronJob.metadata.annotations?.[ANNOTATIONS.era] === annotations[ANNOTATIONS.era];
  if (isSet) return undefined;

  const notes = { ...(isUnedited(cronJob) && generationNote(cronJob)), [ANNOTATIONS.gate]: era.gated ? WAITING : null };
  const jobTemplate = { metadata: { annotations: notes }, spec: { suspend: era.gated ?? null } };
  return { kind: "patchCronJob", cronJob, patch: { metadata: { annotations }, spec: { ...ticking, jobTemplate } } };
}
