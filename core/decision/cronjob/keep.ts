// Keeps the CronJob as the ScheduledJob describes it.
import type { PodSetting } from "../../cronjob/pod.js";
import { timingOf } from "../../calendar/spread.js";
import { lockIdOn } from "../../cronjob/labels.js";
import { attempt, InputError } from "../../errors.js";
import { Agenda, hasTerms } from "../../policy/agenda/agenda.js";
import type { Era, Ledger } from "../../resource/ledger.js";
import type { Status } from "../../resource/status.js";
import { truncate } from "../../text.js";
import { formatTime, SECOND } from "../../time.js";
import { combine, type Effects } from "../effects.js";
import { currentEra, isSameEra, withEra, writtenEra } from "../ledger/eras.js";
import { presentAgenda } from "../ledger/legs.js";
import type { Write } from "../plan.js";
import {
  alreadyManaged,
  BEING_DELETED,
  calendarMissing,
  invalidSpec,
  nameConflict,
  rejection,
  type Problem,
} from "../problems.js";
import { describeRefusal, mayTry, refusalOf, type Refusal } from "../refusals.js";
import { checkChannels } from "../report/notifications.js";
import type { Situation } from "../situation.js";
import { inheritStrayJob } from "./adoption.js";
import { approach, type Approach, type ApproachInput } from "./approach.js";
import { fingerprintOf, isAsWritten, manifestFor, type Fingerprint } from "./manifest.js";
import { relistJobs } from "./relist.js";
import { beginOfNewEra, flipSwitches } from "./switches.js";

/** We do not watch foreign CronJobs, so nothing tells us when one makes way. */
const CONFLICT_RECHECK = 30 * SECOND;

type Input = ApproachInput & Pick<Situation, "isNameTaken" | "installation" | "accountPullSecrets" | "findCalendar">;

export interface Upkeep extends Effects {
  ledger: Ledger;
  /** The one of `writes` that is to be made before anything else is decided. */
  write?: Write;
  /** Why the CronJob is not as the spec says. */
  problem?: Problem;
  isPinned?: boolean;
  observed?: Status["observed"];
}

export function keepCronJob(input: Input, ledger: Ledger): Upkeep {
  const { refusals, now } = input;
  const upkeep = keepSpec(input, ledger);
  if (upkeep.write) return { ...upkeep, writes: [upkeep.write, ...(upkeep.writes ?? [])] };

  const stray = inheritStrayJob(input);
  const { write: relisting, lookups, dueAt = Infinity } = relistJobs(input) ?? {};
  const listing = relisting && now >= dueAt ? { writes: [relisting], lookups } : { wakeTimes: [dueAt] };
  return {
    ...upkeep,
    ...combine({ writes: stray && [stray] }, listing, upkeep),
    write: stray && mayTry(stray, refusals, now) ? stray : undefined,
  };
}

function keepSpec(input: Input, { rejected, ...ledger }: Ledger): Upkeep {
  const { scheduledJob, cronJob, now } = input;
  if (input.isNameTaken) {
    const upkeep = withoutCronJob(input, ledger, nameConflict(scheduledJob.metadata.name));
    return { ...upkeep, wakeTimes: [now + CONFLICT_RECHECK, ...(upkeep.wakeTimes ?? [])] };
  }
  if (cronJob?.metadata.deletionTimestamp) return withoutCronJob(input, ledger, BEING_DELETED);
  if (scheduledJob.spec.observe)
    return keepLastGood(input, ledger, alreadyManaged(scheduledJob, scheduledJob.metadata.name));

  const fingerprint = attempt(() => checkSpec(input));
  if (fingerprint instanceof InputError) return keepLastGood(input, ledger, invalidSpec(fingerprint.message));
  const { hash, lockId } = fingerprint;
  const isCurrent = cronJob && isAsWritten(cronJob, scheduledJob, fingerprint);
  if (rejected?.hash === hash && !isCurrent)
    return keepLastGood(input, { ...ledger, rejected }, rejection(rejected.message));

  const timing = timingOf(scheduledJob);
  const agenda = presentAgenda(input, timing);
  const way = approach(input, ledger, {
    rhythm: {
      deadline: scheduledJob.spec.startingDeadlineSeconds,
      ...timing,
      agenda: agenda?.note(beginOfNewEra(input)),
    },
    lockId,
    writeFor: (switches) => {
      if (isCurrent) return flipSwitches(cronJob, switches);
      const manifest = manifestFor(scheduledJob, podSettingOf(input), cronJob, switches);
      return cronJob ? { kind: "replaceCronJob", cronJob, manifest } : { kind: "createCronJob", manifest };
    },
  });
  const { refusal, ...step } = upkeepBy(input, ledger, way);
  if (!refusal)
    return agenda?.missing && !agenda.hasEnded(now) ? { ...step, problem: calendarMissing(agenda.missing) } : step;

  const isInvalid = refusal.cause === "invalid" && !isCurrent;
  const kept = isInvalid ? { ...ledger, rejected: { hash, message: truncate(refusal.message) } } : ledger;
  const problem = problemOf(refusal);
  if (!cronJob && !isInvalid) return { ...step, problem, ledger: beginEraAnyway(input, kept, way.switches.era) };
  const lastGood = keepLastGood(input, kept, problem);
  return { ...lastGood, ...combine(lastGood, { writes: step.writes }) };
}

function checkSpec(input: Input): Fingerprint {
  const { scheduledJob, spec, installation, findCalendar, now } = input;
  if (scheduledJob.refusal) throw new InputError(scheduledJob.refusal);
  checkChannels(scheduledJob, installation);
  if (hasTerms(spec)) Agenda.of(timingOf(scheduledJob), spec, findCalendar).check(now);
  return fingerprintOf(scheduledJob, podSettingOf(input));
}

function podSettingOf({ installation, accountPullSecrets }: Input): PodSetting {
  return { runner: installation.runner, accountPullSecrets };
}

/** Whatever is wrong with the spec, the last good CronJob goes on, and obeys the toggle, the gate and the exceptions. */
function keepLastGood(input: Input, ledger: Ledger, problem: Problem): Upkeep {
  const { cronJob } = input;
  const current = writtenEra(ledger);
  if (!cronJob || !current) return withoutCronJob(input, ledger, problem);
  const way = approach(input, ledger, {
    rhythm: withPresentAgenda(input, current),
    lockId: lockIdOn(cronJob),
    writeFor: (switches) => flipSwitches(cronJob, switches),
  });
  const { refusal, ...step } = upkeepBy(input, ledger, way);
  const staysSuspended = refusal && cronJob.spec.suspend;
  return { ...step, problem, ledger: staysSuspended ? beginEraAnyway(input, ledger, way.switches.era) : ledger };
}

/** Exceptions that cannot be read stay as they were. */
function withPresentAgenda(input: Input, era: Era): Era {
  const present = presentAgenda(input, era);
  const isUnreadable = input.scheduledJob.refusal !== undefined || (!present && hasTerms(input.spec));
  return isUnreadable ? era : { ...era, agenda: present?.note(input.now) };
}

/** With no CronJob to note it on, a pause begins and ends in the ledger alone. */
function withoutCronJob(input: Input, ledger: Ledger, problem: Problem): Upkeep {
  const { pause, pauseEnd, now } = input;
  const current = writtenEra(ledger);
  const wanted = current && { ...withPresentAgenda(input, current), since: formatTime(now), pause, until: pauseEnd };
  if (!wanted || isSameEra(current, wanted)) return { ledger, problem };
  const begun = beginEraAnyway(input, ledger, wanted);
  return { ledger: begun, problem, wakeTimes: begun === ledger ? [now + SECOND] : [] };
}

/** The next step, unless it or the write that it prepares for was refused a moment ago. */
function upkeepBy({ refusals, now }: Input, ledger: Ledger, way: Approach): Upkeep & { refusal?: Refusal } {
  const { steps, switches, lookups, wakeTimes } = way;
  const upkeep = { ledger, isPinned: switches.isPinned, lookups, wakeTimes };
  const refused = steps.find((step) => !mayTry(step, refusals, now));
  return refused
    ? { ...upkeep, writes: [refused], refusal: refusalOf(refused, refusals) }
    : { ...upkeep, write: steps[0] };
}

function problemOf(refusal: Refusal): Problem {
  const isAboutSpec = refusal.cause !== "altered" && refusal.kind !== "patchCronJobStatus";
  return isAboutSpec ? rejection(refusal.message) : describeRefusal(refusal);
}

/** While the CronJob cannot be made or resumed, the job is due all the same: its occurrences are missed, not paused. */
function beginEraAnyway({ now }: Input, ledger: Ledger, era: Era): Ledger {
  const current = currentEra(ledger);
  // Eras are ordered by `since`, in whole seconds, so a second one does not begin within the same second.
  return current && (isSameEra(current, era) || current.since >= formatTime(now)) ? ledger : withEra(ledger, era);
}
