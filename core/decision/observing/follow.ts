// In place of keeping a CronJob: notes in the ledger how an observed one is set.
import { Calendar } from "../../calendar/calendar.js";
import { timingOfCronJob } from "../../calendar/ticks.js";
import { attempt, InputError } from "../../errors.js";
import type { CronJob } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Status } from "../../resource/status.js";
import { formatTime } from "../../time.js";
import type { Upkeep } from "../cronjob/keep.js";
import { lookUpJobs } from "../effects.js";
import { currentEra, withFired } from "../ledger/eras.js";
import type { Lookup } from "../plan.js";
import { cronJobMissing, cronJobUnreadable, invalidSpec, type Problem } from "../problems.js";
import { checkChannels } from "../report/notifications.js";
import type { Situation } from "../situation.js";
import { withObservedEra, type ErasInput } from "./eras.js";

type Input = ErasInput & Pick<Situation, "scheduledJob" | "installation" | "blindness" | "observedSince" | "lookedUp">;

export function followCronJob(input: Input, before: Ledger): Upkeep {
  const { scheduledJob, installation, blindness, observedSince, now } = input;
  if (blindness) return { ledger: withoutWatch(before, now), problem: blindness };

  const cronJob = input.cronJob?.metadata.deletionTimestamp ? undefined : input.cronJob;
  const fired = Date.parse(cronJob?.status?.lastScheduleTime ?? "");
  const ledger = withObservedEra({ ...input, cronJob }, withFired({ ...before, observedSince }, fired));
  const badChannel = attempt(() => checkChannels(scheduledJob, installation));
  const ofSpec = badChannel instanceof InputError ? invalidSpec(badChannel.message) : undefined;
  if (!cronJob) {
    const goneWarningAt = before.goneWarningAt ?? nextTickOf(before, now);
    return { ledger: { ...ledger, goneWarningAt }, problem: cronJobMissing(scheduledJob) };
  }
  const problem = unreadabilityOf(cronJob);
  return {
    ledger: { ...ledger, goneWarningAt: undefined },
    problem: problem ?? ofSpec,
    observed: problem ? undefined : settingsOf(cronJob, ledger),
    lookups: lookUpActiveJobs(input, cronJob),
  };
}

/** If it can be observed again, that is a new watch, and nothing is said of the time between. */
function withoutWatch(ledger: Ledger, now: number): Ledger {
  if (!ledger.observedSince && !ledger.eras) return ledger;
  const forgotten = { observedSince: undefined, goneWarningAt: undefined, eras: undefined, ahead: undefined };
  return { ...ledger, ...forgotten, watermark: formatTime(now) };
}

function nextTickOf(ledger: Ledger, now: number): string | undefined {
  const era = currentEra(ledger);
  const tick = era?.observed && !era.pause ? Calendar.of(era).next(now) : Infinity;
  return tick < Infinity ? formatTime(tick) : undefined;
}

function unreadabilityOf({ spec }: CronJob): Problem | undefined {
  const calendar = attempt(() => Calendar.of(timingOfCronJob(spec)));
  return calendar instanceof InputError ? cronJobUnreadable(calendar.message) : undefined;
}

function settingsOf({ spec }: CronJob, ledger: Ledger): Status["observed"] {
  const { schedule, concurrencyPolicy = "Allow", startingDeadlineSeconds } = spec;
  const timeZone = Calendar.of(timingOfCronJob(spec)).zone.name;
  const anchor = currentEra(ledger)?.observed?.anchor;
  return { schedule, timeZone, anchor, concurrencyPolicy, startingDeadlineSeconds };
}

/** The cache passes over the Jobs that nobody observes, so it lacks those that ran when this watch began. */
function lookUpActiveJobs({ jobs, lookedUp }: Pick<Situation, "jobs" | "lookedUp">, { status }: CronJob): Lookup[] {
  const unseen = (status?.active ?? []).filter(({ uid }) => !jobs.some(({ metadata }) => metadata.uid === uid));
  return lookUpJobs(
    unseen.flatMap(({ name }) => name ?? []),
    lookedUp,
  );
}
