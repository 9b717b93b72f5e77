// Keeps the runs in step with the Jobs: each Job is some run's, and a run ends with its Job.
import {
  hasBypassedGate,
  isAtGate,
  isBeingDeleted,
  isFinished,
  isLeftRunning,
  podsOf,
  releasedAt,
  scheduledTimeOf,
  tickOf,
} from "../../cronjob/jobs.js";
import { createdAt, type Job } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import { missed } from "../../policy/outcomes.js";
import type { Ledger } from "../../resource/ledger.js";
import { runSchema, type Run } from "../../resource/status.js";
import { formatTime } from "../../time.js";
import { combine, lookUpJobs, type Effects } from "../effects.js";
import { isShiftedTick, withFired } from "../ledger/eras.js";
import { judgeTick, unlessExceptedSince, withoutOccurrences } from "../ledger/unwanted.js";
import { isAccountedFor, withAccounted } from "../ledger/watermark.js";
import { announceAbandonment, isNoLongerObserved } from "../observing/abandoned.js";
import { endedBeforeWatch, isEarlierJob } from "../observing/earlier.js";
import { observedVerdictOf } from "../observing/verdict.js";
import { gateBypassed, tooManyRuns } from "../problems.js";
import type { Situation } from "../situation.js";
import { isRecorded, withRecorded, withoutRecord } from "./recorded.js";
import { hasJob, jobOf, transition, type RunState, type UnendedRun } from "./run.js";
import { fromStatus } from "./stored.js";
import { verdictDueAt, verdictOf } from "./verdict.js";

/** Keeps the status small. A further Job gets its run when another has ended. */
export const OPEN_RUNS_LIMIT = 300;

const NOW_OBSERVED = missed("The job is now only observed, so it starts no run.");

type Input = Pick<
  Situation,
  | "scheduledJob"
  | "spec"
  | "stored"
  | "cronJob"
  | "isObserving"
  | "blindness"
  | "labelledJobs"
  | "jobs"
  | "pods"
  | "lookedUp"
  | "findCalendar"
  | "now"
>;

interface Tracking {
  ledger: Ledger;
  runs: RunState[];
  /** The runs that were thought not to have started, and have. */
  retracted: UnendedRun[];
}

export interface Tracked extends Tracking, Effects {
  /** The time of the first Job that there was no room for, or Infinity. */
  unrecordedFrom: number;
}

type Followed = Effects & { run: RunState };

export function trackJobs(input: Input, ledger: Ledger): Tracked {
  const { stored, jobs } = input;
  const abandoned = stored.active?.filter((run) => isNoLongerObserved(input, run)) ?? [];
  const known = stored.active?.filter((run) => !abandoned.includes(run)) ?? [];
  const untracked = jobs
    .filter((job) => !isRecorded(ledger, job) && !known.some(({ jobUid }) => jobUid === job.metadata.uid))
    // A tick whose Job is deleted before the controller has listed it gets a second one.
    .sort((a, b) => scheduledTimeOf(a) - scheduledTimeOf(b) || Number(isBeingDeleted(b)) - Number(isBeingDeleted(a)));
  const crowdedOut = untracked.filter((job) => !isFinished(job)).slice(Math.max(0, OPEN_RUNS_LIMIT - known.length));

  const tracking = untracked
    .filter((job) => !crowdedOut.includes(job))
    .reduce((tracking: Tracking, job) => enter(input, tracking, job), {
      ledger,
      runs: known.map((run) => fromStatus(run, jobs)),
      retracted: [],
    });
  const followed = tracking.runs.map((run) => follow(input, run));
  const [first] = crowdedOut;
  return {
    ...tracking,
    ...combine(
      ...followed,
      { events: abandoned.map(announceAbandonment) },
      first ? { problems: [tooManyRuns(OPEN_RUNS_LIMIT)] } : {},
    ),
    runs: followed.map(({ run }) => unlessExceptedSince(input, ledger, run)),
    unrecordedFrom: first ? scheduledTimeOf(first) : Infinity,
  };
}

/** Gives a Job that is new to us its run, or else notes that it is to have none. */
function enter({ scheduledJob, spec, stored, cronJob }: Input, tracking: Tracking, job: Job): Tracking {
  const { ledger, runs } = tracking;
  const { name: jobName, uid: jobUid } = job.metadata;
  const expected = runs.find((run) => run.state === "queued" && run.jobName === jobName);
  if (expected)
    return { ...tracking, runs: runs.with(runs.indexOf(expected), transition(expected, { type: "jobMade", jobUid })) };

  const [tick, ours] = [tickOf(job), runNotedOn(job)];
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

  // Times are in whole seconds, and we can make a Job within the job's first.
  const isOlder = ours ? createdAt(job) < createdAt(scheduledJob) : scheduledTimeOf(job) <= createdAt(scheduledJob);
  const isInherited = (job.isObserved ? isEarlierJob(job, ledger) : isOlder) && !ledger.dropped?.includes(jobUid);
  if (isInherited && (job.isObserved ? endedBeforeWatch(job, ledger) : isFinished(job))) return ignore(ledger);
  if (isInherited || (tick === undefined && !ours)) return open(ledger);
  // The occurrence that such a tick displaces is caught up, so it would run twice.
  const isShifted = tick !== undefined && !run.movedFrom && isShiftedTick(tick, cronJob, ledger);
  if (isShifted && isAtGate(job) && spec.catchUp !== "None") return ignore(ledger);
  if (tick === undefined) return isAtGate(job) ? ignore(ledger) : overrule(open(ledger), run);
  const [fired, isNew] = [withFired(ledger, tick), !isAccountedFor(ledger, tick)];
  // Its run has been dropped, has another Job, or is not to be.
  if (isAtGate(job) && (unwanted || !isNew)) return ignore(fired);
  if (!isNew) return overrule(open(withoutOccurrences(fired, [tick])), run);
  return open(withAccounted(unwanted ? withoutOccurrences(fired, unwanted) : fired, tick));
}

/** Behind the watermark, only what we made of an occurrence tells whether it had been moved. */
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

/** Brings a run up to date with its Job. */
function follow(input: Input, before: RunState): Followed {
  if (before.state === "ended") return { run: before };
  if (!hasJob(before))
    return { run: input.isObserving ? transition(before, { type: "drop", outcome: NOW_OBSERVED }) : before };
  const job = jobOf(before, input.jobs);
  // A list that was under way when the watch began has passed the Job over.
  const lookups = !job && input.isObserving ? lookUpJobs([before.jobName], input.lookedUp) : [];
  if (lookups.length > 0) return { run: before, lookups };
  if (!job) return { run: transition(before, { type: "jobLost" }) };
  const start = { type: "jobStarted", time: releasedAt(job) } as const;
  if (!hasBypassedGate(job)) return endWithJob(input, isAtGate(job) ? before : transition(before, start), job);

  const problem = gateBypassed(before.jobName);
  const followed = endWithJob(input, transition({ ...before, bypassedGate: true }, start), job);
  return {
    ...followed,
    problems: followed.run.state === "ended" ? [] : [problem],
    events: before.bypassedGate ? [] : [{ type: "Warning", ...problem }],
  };
}

function endWithJob(input: Input, run: RunState, job: Job): Followed {
  const { pods, lookedUp, now } = input;
  if (run.state === "withdrawn" && isBeingDeleted(job)) return { run: transition(run, { type: "jobLost" }) };
  const attempts = podsOf(job, pods);
  const dueAt = verdictDueAt(job, attempts);
  if (now < dueAt) return { run, wakeTimes: [dueAt] };
  if (dueAt > 0 && !lookedUp.podsOf.has(job.metadata.uid)) return { run, lookups: [{ kind: "pods", job }] };
  const survivor = pods.find((pod) => isLeftRunning(pod, job) && !lookedUp.vanishedPods.has(pod.metadata.uid));
  const wait = run.state === "ended" ? undefined : run.waiting;
  const outcome = job.isObserved
    ? observedVerdictOf(input, job, { attempts, survivor, wait })
    : verdictOf(job, attempts, survivor);
  const podRunsOn = survivor !== undefined && !survivor.metadata.annotations?.[ANNOTATIONS.stopped];
  return { run: transition(run, { type: "jobEnded", outcome, podRunsOn }) };
}
