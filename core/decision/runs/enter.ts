// A Job that is new to us: which run it belongs to, or that it is to have none.
import { isAtGate, isFinished, scheduledTimeOf, tickOf } from "../../cronjob/jobs.js";
import { createdAt, type Job } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Ledger } from "../../resource/ledger.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import { runSchema, type Run } from "../../resource/status.js";
import { formatTime } from "../../time.js";
import { isShiftedTick, withFired } from "../ledger/eras.js";
import { judgeTick, withoutOccurrences } from "../ledger/unwanted.js";
import { isAccountedFor, withAccounted } from "../ledger/watermark.js";
import { endedBeforeWatch, isEarlierJob } from "../observing/earlier.js";
import type { Situation } from "../situation.js";
import { withRecorded, withoutRecord } from "./recorded.js";
import { transition, type RunState, type UnendedRun } from "./run.js";

type Input = Pick<Situation, "scheduledJob" | "spec" | "stored" | "cronJob">;

export interface Tracking {
  ledger: Ledger;
  runs: RunState[];
  /** The runs that were thought not to have started, and have. */
  retracted: UnendedRun[];
}

export function enter({ scheduledJob, spec, stored, cronJob }: Input, tracking: Tracking, job: Job): Tracking {
  const { ledger, runs } = tracking;
  const { name: jobName, uid: jobUid } = job.metadata;
  const expected = runs.find((run) => run.state === "queued" && run.jobName === jobName);
  if (expected)
    return { ...tracking, runs: runs.with(runs.indexOf(expected), transition(expected, { type: "jobMade", jobUid })) };

  const tick = tickOf(job);
  const ours = runNotedOn(job);
  const scheduledTime = formatTime(scheduledTimeOf(job));
  const { unwanted, movedFrom } = tick === undefined ? {} : judgeTick(ledger, tick);
  const run: RunState = {
    state: "atGate",
    scheduledTime,
    trigger: tick ? "Schedule" : "Manual",
    jobName,
    jobUid,
    movedFrom: movedFrom ?? (tick ? originalOf(scheduledTime, runs, stored.runs) : undefined),
    ...ours,
  };
  const open = (ledger: Ledger): Tracking => ({
    ...tracking,
    ledger: withoutRecord(ledger, jobUid),
    runs: [...runs, run],
  });
  const ignore = (ledger: Ledger): Tracking => ({ ...tracking, ledger: withRecorded(ledger, jobUid, isAtGate(job)) });

  // It is from before this job, or its watch, began. It is followed if it was still running then.
  if (isFromBefore(scheduledJob, ledger, job, ours !== undefined)) {
    const hadEnded = job.isObserved ? endedBeforeWatch(job, ledger) : isFinished(job);
    return hadEnded ? ignore(ledger) : open(ledger);
  }
  if (tick === undefined) {
    // Someone made it by hand.
    if (!ours) return open(ledger);
    // We made it, for a run that no longer waits for it. That matters only if it has started.
    return isAtGate(job) ? ignore(ledger) : overrule(open(ledger), run);
  }
  // A tick in a forced zone stands in for an occurrence that is caught up as well, which would then run twice.
  const isShifted = !run.movedFrom && isShiftedTick(tick, cronJob, ledger);
  if (isShifted && isAtGate(job) && spec.catchUp !== "None") return ignore(ledger);

  const fired = withFired(ledger, tick);
  const isNew = !isAccountedFor(ledger, tick);
  // Its run has been dropped, has another Job, or is not to be.
  if (isAtGate(job) && (unwanted || !isNew)) return ignore(fired);
  if (!isNew) return overrule(open(withoutOccurrences(fired, [tick])), run);
  return open(withAccounted(unwanted ? withoutOccurrences(fired, unwanted) : fired, tick));
}

function isFromBefore(scheduledJob: ScheduledJob, ledger: Ledger, job: Job, isMadeByUs: boolean): boolean {
  if (ledger.dropped?.includes(job.metadata.uid)) return false;
  if (job.isObserved) return isEarlierJob(job, ledger);
  // Times are in whole seconds, and we can make a Job in the very second in which its ScheduledJob was created.
  return isMadeByUs ? createdAt(job) < createdAt(scheduledJob) : scheduledTimeOf(job) <= createdAt(scheduledJob);
}

/** Where an occurrence was moved from. The ledger forgets moves behind the watermark, but its run or verdict says. */
function originalOf(time: string, runs: RunState[], history: Run[] = []): string | undefined {
  const known = [...runs.filter((run) => run.state !== "ended"), ...history];
  return known.find(({ scheduledTime }) => scheduledTime === time)?.movedFrom;
}

/** A Job that has started after all outranks what we concluded, and any run that was to catch it up. */
function overrule({ ledger, runs, retracted }: Tracking, run: UnendedRun): Tracking {
  const standIn = runs.find(
    (other) =>
      other !== run &&
      (other.state === "queued" || other.state === "atGate") &&
      other.trigger === "CatchUp" &&
      other.scheduledTime === run.scheduledTime,
  );
  return {
    ledger: standIn?.state === "atGate" ? withRecorded(ledger, standIn.jobUid, true) : ledger,
    runs: runs.filter((other) => other !== standIn),
    retracted: standIn ? retracted : [...retracted, run],
  };
}

/** The run that we made a Job for. */
function runNotedOn(job: Job): Pick<Run, "trigger" | "scheduledTime"> | undefined {
  const { annotations = {} } = job.metadata;
  const trigger = runSchema.shape.trigger.safeParse(annotations[ANNOTATIONS.trigger]).data;
  const time = Date.parse(annotations[ANNOTATIONS.scheduledTime] ?? "") || createdAt(job);
  return trigger && { trigger, scheduledTime: formatTime(time) };
}
